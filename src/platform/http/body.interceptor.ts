import { Injectable, type CallHandler, type ExecutionContext, type NestInterceptor } from '@nestjs/common';
import type { Request, Response } from 'express';
import { finalize, type Observable } from 'rxjs';
import { LIMITS } from '../../core/model/limits.js';
import { BodyAdmission, SMALL_BODY_BYTES } from '../load/body-admission.js';
import { endpointOf } from './endpoint.js';
import { parseJsonBody } from './json-body.js';
import { onceAnswered, readBody, tooLarge } from './read-body.js';

/**
 * Reads the JSON body. It is an interceptor, not middleware, so that it knows the route's limit and runs after the
 * guards: a caller who is refused costs no buffering and no parsing.
 */
@Injectable()
export class BodyInterceptor implements NestInterceptor {
  private readonly admission = new BodyAdmission();

  async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
    const request = context.switchToHttp().getRequest<Request>();
    if (request.method === 'GET' || request.method === 'HEAD') return next.handle();
    const response = context.switchToHttp().getResponse<Response>();
    const endpoint = endpointOf(context);
    const limit = endpoint?.bodyLimit ?? LIMITS.bodyBytes;
    if (Number(request.get('content-length')) > limit) throw tooLarge(limit);

    const share = await this.admission.admit(request, endpoint, limit);
    // The work outlives a caller who hangs up, and the answer outlives the work while it is being sent.
    const release = (): void => {
      request.body = undefined;
      if (share) onceAnswered(request, response, () => share.keep(0));
    };
    try {
      const bytes = await readBody(request, response, limit);
      share?.keep(Math.max(bytes.length, SMALL_BODY_BYTES));
      request.body = endpoint?.rawBody ? bytes : parseJsonBody(bytes);
    } catch (error) {
      release();
      throw error;
    }
    return share ? next.handle().pipe(finalize(release)) : next.handle();
  }
}
