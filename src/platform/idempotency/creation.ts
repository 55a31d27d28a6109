import { createParamDecorator } from '@nestjs/common';
import type { Request } from 'express';
import { Failure } from '../../core/model/errors.js';
import { callerOf, type Principal } from '../access/principal.js';

/** The parts of a creating request that are needed to tell a repeat from a new request. */
export interface CreationRequest {
  readonly caller: Principal;
  readonly key: string | undefined;
  /** What a repeat must match: the route, its parameters and the body. */
  readonly content: unknown;
}

export const Creation = createParamDecorator((_: unknown, context): CreationRequest => {
  const request = context.switchToHttp().getRequest<Request>();
  const key = request.get('Idempotency-Key');
  if (key !== undefined && (key === '' || key.length > 255)) {
    throw new Failure('invalid', 'Idempotency-Key must have 1 to 255 characters.');
  }
  const { path } = request.route as { path: string };
  return { caller: callerOf(context), key, content: [request.method, path, request.params, request.body] };
});
