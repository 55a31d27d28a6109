import type { NestExpressApplication } from '@nestjs/platform-express';
import { SwaggerModule } from '@nestjs/swagger';
import { Router, type NextFunction, type Request, type Response } from 'express';
import helmet, { contentSecurityPolicy } from 'helmet';
import { Failure } from '../../core/model/errors.js';
import { Settings } from '../config/settings.js';
import { Log } from '../logging/log.js';
import { Metrics } from '../metrics/metrics.js';
import { dashboard } from './dashboard.js';
import { describeApi } from './openapi.js';
import { pathOf, requestLog, requestMetrics } from './request-log.js';

export function configureHttp(app: NestExpressApplication): void {
  const settings = app.get(Settings);
  app.set('trust proxy', settings.trustProxy);
  app.set('etag', false);
  app.use(requestLog(app.get(Log)));
  app.use(requestMetrics(app.get(Metrics)));
  app.use(securityHeaders());
  if (settings.role !== 'worker') app.use(dashboard());
  app.use('/api', (request: Request, response: Response, next: NextFunction) => {
    response.setHeader('Cache-Control', 'no-store');
    const served = settings.role !== 'worker' || /^\/api\/(health|metrics)/.test(pathOf(request));
    next(
      served
        ? undefined
        : new Failure('not-found', 'This process is a worker and serves only /api/health and /api/metrics.'),
    );
  });

  SwaggerModule.setup('api/docs', app, () => describeApi(app), {
    jsonDocumentUrl: 'api/openapi.json',
    raw: ['json'],
    customSiteTitle: 'Lockwarden API',
    swaggerOptions: { validatorUrl: null },
  });
}

const SELF = "'self'";
const NONE = "'none'";

// There is no upgrade-insecure-requests: it would break the pages wherever the service is reached over plain HTTP.
const STRICT = {
  defaultSrc: [NONE],
  scriptSrc: [SELF],
  styleSrc: [SELF],
  imgSrc: [SELF],
  connectSrc: [SELF],
  objectSrc: [NONE],
  baseUri: [NONE],
  formAction: [SELF],
  frameAncestors: [NONE],
};

export function securityHeaders(): Router {
  const swaggerUi = { ...STRICT, imgSrc: [SELF, 'data:'], styleSrc: [SELF, "'unsafe-inline'"] };
  return Router()
    .use(
      helmet({ contentSecurityPolicy: { useDefaults: false, directives: STRICT }, xFrameOptions: { action: 'deny' } }),
      (_request, response, next) => {
        response.setHeader('Permissions-Policy', 'camera=(), geolocation=(), microphone=(), payment=(), usb=()');
        next();
      },
    )
    .use('/api/docs', contentSecurityPolicy({ useDefaults: false, directives: swaggerUi }));
}
