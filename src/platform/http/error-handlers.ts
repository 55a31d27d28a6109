import {
  Catch,
  Injectable,
  type ArgumentsHost,
  type CallHandler,
  type ExceptionFilter,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { catchError, throwError, type Observable } from 'rxjs';
import { ErrorMapper } from './error-mapper.js';

/** Maps what handlers throw. */
@Injectable()
export class ErrorInterceptor implements NestInterceptor {
  constructor(private readonly mapper: ErrorMapper) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const request = context.switchToHttp().getRequest<Request>();
    return next.handle().pipe(catchError((error: unknown) => throwError(() => this.mapper.map(error, request))));
  }
}

/** Maps what fails before a handler, such as guards and unknown routes, and sends every error. */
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
      // Ending normally would pass a cut-off answer as whole.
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
