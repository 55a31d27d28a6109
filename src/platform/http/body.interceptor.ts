import { Injectable, type CallHandler, type ExecutionContext, type NestInterceptor } from '@nestjs/common';
import type { Request, Response } from 'express';
import { defer, finalize, mergeMap, type Observable } from 'rxjs';
import { LIMITS } from '../../core/model/limits.js';
import { BodyAdmission } from '../load/body-admission.js';
import { endpointOf } from './endpoint.js';
import { parseJsonBody } from './json-body.js';
import { BodyReader, closeWhenStalled } from './transfer.js';

/**
 * Reads the JSON body. It is an interceptor, not middleware, so that it knows the route's limit and runs after the
 * guards: a caller who is refused costs no buffering and no parsing.
 */
@Injectable()
export class BodyInterceptor implements NestInterceptor {
  private readonly bodies = new BodyAdmission();

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const request = context.switchToHttp().getRequest<Request>();
    const response = context.switchToHttp().getResponse<Response>();
    const endpoint = endpointOf(context);
    const hasBody = request.method !== 'GET' && request.method !== 'HEAD';
    const limit = hasBody ? (endpoint?.bodyLimit ?? LIMITS.bodyBytes) : 0;
    const admission = this.bodies.admit(endpoint?.access === 'public', limit);
    closeWhenStalled(response);

    const readBody = async (): Promise<void> => {
      if (!hasBody) return;
      const body = new BodyReader(request, limit);
      const bytes = await admission.read(body).finally(() => body.discard());
      request.body = parseJsonBody(bytes);
    };
    // The handler runs to its end even when the caller hangs up, so the memory is released only after it.
    const release = (): void => {
      request.body = undefined;
      // Nest writes the answer just after this, and `release` needs to know its size.
      setImmediate(() => void admission.release(request, response));
    };
    return defer(readBody).pipe(
      mergeMap(() => next.handle()),
      finalize(release),
    );
  }
}
