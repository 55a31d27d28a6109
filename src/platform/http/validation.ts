import { Param, ValidationPipe, type ValidationError } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { Failure } from '../../core/model/errors.js';

/** Marks a constraint whose breach is answered with 413. */
export const TOO_LARGE = { tooLarge: true };

export function validationPipe(): ValidationPipe {
  return new ValidationPipe({
    transform: true,
    whitelist: true,
    forbidNonWhitelisted: true,
    stopAtFirstError: true,
    exceptionFactory: (errors) => failureOf(errors, ''),
  });
}

/** Constraints' messages complete a sentence that starts with the field's path. */
function failureOf([error]: ValidationError[], parent: string): Failure {
  if (!error?.property) return new Failure('invalid', `${parent || 'The request'} is not valid.`);
  const name = error.property.slice(0, 100);
  const path = !parent ? name : /^\d+$/.test(name) ? `${parent}[${name}]` : `${parent}.${name}`;
  const [broken] = Object.entries(error.constraints ?? {});
  if (!broken) return failureOf(error.children ?? [], path);

  const [constraint, message] = broken;
  if (constraint === 'whitelistValidation') return new Failure('invalid', `${path} is not a known field.`);
  const context = error.contexts?.[constraint] as Partial<typeof TOO_LARGE> | undefined;
  return new Failure(context?.tooLarge ? 'too-large' : 'invalid', `${path} ${message}.`);
}

export function notFound(what: string): Failure {
  return new Failure('not-found', `There is no such ${what}.`);
}

/** A UUID in the path. A malformed id gets the same 404 as an unknown one. */
export function IdParam(what: string, name = 'id'): ParameterDecorator {
  return Param(name, {
    transform(value: string): string {
      if (!isUUID(value, 'loose')) throw notFound(what);
      return value.toLowerCase();
    },
  });
}
