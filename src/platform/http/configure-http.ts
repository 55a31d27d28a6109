import type { NestExpressApplication } from '@nestjs/platform-express';
import { SwaggerModule } from '@nestjs/swagger';
import type { NextFunction, Request, Response } from 'express';
import { Failure } from '../../core/model/errors.js';
import { Settings } from '../config/settings.js';
import { Log } from '../logging/log.js';
import { Metrics } from '../metrics/metrics.js';
import { dashboard } from './dashboard.js';
import { describeApi } from './openapi.js';
import { pathOf, requestLog, requestMetrics } from './request-log.js';
import { securityHeaders } from './security-headers.js';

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
