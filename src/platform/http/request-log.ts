import { randomUUID } from 'node:crypto';
import type { Request, RequestHandler } from 'express';
import { principalOf } from '../access/principal.js';
import type { Log } from '../logging/log.js';
import type { Metrics } from '../metrics/metrics.js';

const HEADER = 'X-Request-Id';

/** Returns the path without the query, which is the caller's text and may hold a secret. */
export function pathOf(request: Request): string {
  return request.originalUrl.split('?', 1)[0] ?? '';
}

export function requestIdOf(request: Request): string {
  return String(request.res?.getHeader(HEADER));
}

/** Gives each request an id, and logs one line when it ends. A well-formed id from the caller is kept. */
export function requestLog(log: Log): RequestHandler {
  return (request, response, next) => {
    const started = performance.now();
    const given = request.get(HEADER);
    const requestId = given && /^[\w.:-]{1,100}$/.test(given) ? given : randomUUID();
    const { method, ip } = request;
    response.setHeader(HEADER, requestId);
    response.once('close', () => {
      const path = pathOf(request);
      const status = response.statusCode;
      const durationMs = Math.round(performance.now() - started);
      const level = status === 200 && path.startsWith('/api/health') ? 'debug' : 'info';
      log[level](
        { requestId, method, path, status, durationMs, ip, caller: principalOf(request)?.id },
        response.writableFinished ? 'Request answered' : 'Request abandoned',
      );
    });
    next();
  };
}

/** The status that proxies log for a caller who left before the answer. */
const ABANDONED = 499;

export function requestMetrics({ requests }: Metrics): RequestHandler {
  return (request, response, next) => {
    const end = requests.startTimer();
    response.once('close', () => {
      const route = (request.route as { path: string } | undefined)?.path ?? 'other';
      end({ method: request.method, route, status: response.headersSent ? response.statusCode : ABANDONED });
    });
    next();
  };
}
