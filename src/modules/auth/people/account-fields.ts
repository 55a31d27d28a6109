import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import { IsString, Matches } from 'class-validator';
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from '../../../platform/config/settings.js';
import { TextField, type FieldOptions } from '../../../platform/http/fields.js';

export function EmailField(options: FieldOptions = {}): PropertyDecorator {
  return applyDecorators(
    TextField({ ...options, max: 254, example: 'owner@example.com' }),
    Transform(({ value }): unknown => (typeof value === 'string' ? value.trim().toLowerCase() : value)),
    Matches(/^[^\s@]+@[^\s@]+$/, { message: 'must be an email address' }),
  );
}

export function NewPasswordField(options: FieldOptions = {}): PropertyDecorator {
  return TextField({ ...options, min: MIN_PASSWORD_LENGTH, max: MAX_PASSWORD_LENGTH });
}

/** Accepts any text, because the password may have been set under different rules. */
export function GivenPasswordField(): PropertyDecorator {
  return applyDecorators(ApiProperty({ type: String, format: 'password' }), IsString({ message: 'must be text' }));
}
