import {
  Injectable,
  StreamableFile,
  UseInterceptors,
  type CallHandler,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { of, type Observable } from 'rxjs';
import { callerOf } from '../../../platform/access/principal.js';
import { parseJsonBody } from '../../../platform/http/json-body.js';
import { ORDINARY_BODY_BYTES } from '../../../platform/load/body-admission.js';
import { Auditor } from '../auditor.js';

/** How much of the event loop callers without a key may have, as bytes of body. */
const ANONYMOUS_BYTES_PER_SECOND = 2 * 1024 * 1024;
const LEAST_CHARGE = 16 * 1024;

/** For a route with `rawBody`. The helper answers a heavy request in the handler's place, from the unparsed body. */
export function Offloaded(kind: 'audit' | 'scan' | 'sbom'): MethodDecorator {
  @Injectable()
  class Offload implements NestInterceptor {
    private second = 0;
    private charged = 0;

    constructor(private readonly auditor: Auditor) {}

    async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
      const request = context.switchToHttp().getRequest<Request>();
      const bytes = request.body as Buffer;
      if (this.isLight(bytes.length)) {
        request.body = parseJsonBody(bytes);
        return next.handle();
      }
      const organizationId = kind === 'scan' ? null : callerOf(context).organizationId;
      const json = await this.auditor.answerInHelper(kind, bytes, { organizationId });
      context.switchToHttp().getResponse<Response>().type('json');
      return of(new StreamableFile(json));
    }

    private isLight(bytes: number): boolean {
      if (kind !== 'scan') return bytes <= ORDINARY_BODY_BYTES;
      const second = Math.floor(performance.now() / 1000);
      if (second !== this.second) [this.second, this.charged] = [second, 0];
      const charged = this.charged + Math.max(bytes, LEAST_CHARGE);
      if (charged > ANONYMOUS_BYTES_PER_SECOND) return false;
      this.charged = charged;
      return true;
    }
  }
  return UseInterceptors(Offload);
}
