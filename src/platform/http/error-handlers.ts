import {
  Catch,
  HttpException,
  Injectable,
  type ArgumentsHost,
  type CallHandler,
  type ExceptionFilter,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { catchError, throwError, type Observable } from 'rxjs';
import { Failure, type FailureKind } from '../../core/model/errors.js';
import { isDatabaseOutage } from '../database/outage.js';
import { Log } from '../logging/log.js';
import type { CodedErrorDto, ErrorDto } from './error.dto.js';
import { pathOf, requestIdOf } from './request-log.js';

const ANSWERS: Record<FailureKind, readonly [status: number, code: string]> = {
  invalid: [400, 'invalid_request'],
  unauthorized: [401, 'unauthorized'],
  forbidden: [403, 'forbidden'],
  'not-found': [404, 'not_found'],
  'too-slow': [408, 'too_slow'],
  conflict: [409, 'conflict'],
  'too-large': [413, 'too_large'],
  'rate-limited': [429, 'rate_limited'],
  'bad-upstream': [502, 'bad_upstream'],
  unavailable: [503, 'unavailable'],
};

const CODED_ENVELOPE = /^\/api\/registry(\/|$)/i;

/** An error in the form in which it is sent. */
export class ErrorResponse extends Error {
  constructor(
    readonly status: number,
    readonly body: ErrorDto | CodedErrorDto,
  ) {
    super(`HTTP ${status}`);
  }
}

/** The one place where errors become statuses and envelopes. */
@Injectable()
export class ErrorMapper {
  constructor(private readonly log: Log) {}

  map(error: unknown, request: Request): ErrorResponse {
    if (error instanceof ErrorResponse) return error;
    const requestId = requestIdOf(request);
    const failure = asFailure(error, request);
    if (!failure || isDatabaseOutage(error)) this.log.error({ err: error, requestId }, 'Request failed');

    const [status, usualCode] = failure ? ANSWERS[failure.kind] : [500, 'internal_error'];
    const message = failure?.message ?? `Something went wrong in the service; its log has request ${requestId}.`;
    const coded = CODED_ENVELOPE.test(pathOf(request));
    return new ErrorResponse(
      status,
      coded ? { error: { code: failure?.code ?? usualCode, message } } : { error: message },
    );
  }
}

function asFailure(error: unknown, request: Request): Failure | undefined {
  if (error instanceof Failure) return error;
  if (isDatabaseOutage(error)) return new Failure('unavailable', 'The database cannot be reached; try again shortly.');
  // Nest and Express raise these before any handler runs.
  const status = error instanceof HttpException ? error.getStatus() : (error as { status?: unknown } | null)?.status;
  if (status === 404) return new Failure('not-found', `There is no route ${request.method} ${pathOf(request)}.`);
  if (error instanceof Error && typeof status === 'number' && status >= 400 && status < 500) {
    return new Failure('invalid', `The request cannot be read: ${error.message}.`);
  }
  return undefined;
}

/** Maps the errors that handlers throw. */
@Injectable()
export class ErrorInterceptor implements NestInterceptor {
  constructor(private readonly mapper: ErrorMapper) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const request = context.switchToHttp().getRequest<Request>();
    return next.handle().pipe(catchError((error: unknown) => throwError(() => this.mapper.map(error, request))));
  }
}

/** Sends every error, and maps those that occur before a handler runs, such as in a guard or on an unknown route. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly mapper: ErrorMapper) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const http = host.switchToHttp();
    this.send(error, http.getRequest<Request>(), http.getResponse<Response>());
  }

  send(error: unknown, request: Request, response: Response): void {
    const { status, body } = this.mapper.map(error, request);
    if (response.headersSent) {
      // If the response ended normally, the caller would take the truncated answer for a complete one.
      response.destroy();
      return;
    }
    if (status === 401) response.setHeader('WWW-Authenticate', 'Bearer');
    if (status === 408) response.setHeader('Connection', 'close');
    if (status === 503) response.setHeader('Retry-After', '1');
    response.removeHeader('Content-Disposition');
    response.status(status).type('json').json(body);
  }
}
