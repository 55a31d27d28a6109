import { applyDecorators } from '@nestjs/common';
import { ValidateBy, type ValidationArguments } from 'class-validator';
import { parseFramework } from '../../core/ecosystems/nuget/framework.js';
import { TextField, type FieldOptions } from '../../platform/http/fields.js';

/** The other fields of the request have not been validated yet. */
interface Files {
  readonly content?: unknown;
  readonly manifests?: unknown;
  readonly files?: unknown;
  readonly manifest?: Files | null;
}

/** A .NET project may call a framework by an alias of its own. Its parser checks that it really does. */
function mayBeAlias(name: string, request: Files): boolean {
  const { content, manifests, files } = request.manifest ?? request;
  const sent = [{ content }, manifests, files].flat() as (Files | null | undefined)[];
  return sent.some((file) => {
    const text = typeof file?.content === 'string' ? file.content.toLowerCase() : '';
    return /targetframework|targetalias/.test(text) && text.includes(name.trim().toLowerCase());
  });
}

export function TargetFrameworkField(options: FieldOptions): PropertyDecorator {
  const validate = (value: unknown, { object }: ValidationArguments): boolean =>
    typeof value !== 'string' ||
    !value.trim() ||
    parseFramework(value) !== undefined ||
    (value.length <= 200 && mayBeAlias(value, object));
  return applyDecorators(
    TextField({ ...options, example: 'net8.0' }),
    ValidateBy(
      { name: 'framework', validator: { validate } },
      { message: 'must be a .NET framework, such as net8.0, net48 or netstandard2.0' },
    ),
  );
}
