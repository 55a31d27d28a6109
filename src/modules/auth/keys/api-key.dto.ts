import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { SCOPES, type Scope } from '../../../platform/access/scopes.js';
import { ChoiceField, FutureTimeField, TextField, TIME_OR_NULL, UuidField } from '../../../platform/http/fields.js';
import type { ApiKey } from './api-key.entity.js';

export class CreateApiKeyDto {
  @TextField({ example: 'ci' })
  name!: string;

  @ChoiceField(SCOPES, { list: { min: 1, max: 50 }, description: "At most the caller's own." })
  scopes!: Scope[];

  @FutureTimeField({ optional: true, description: 'Never, unless given or the calling key itself expires.' })
  expiresAt?: Date;

  @UuidField({ optional: true, list: { max: 1000 }, description: "The only projects it reaches; else the caller's." })
  projectIds?: string[];

  @UuidField({ optional: true, list: { max: 1000 }, description: "The only targets it reaches; else the caller's." })
  targetIds?: string[];
}

const IDS = { type: String, isArray: true, format: 'uuid', nullable: true, description: 'Null for all.' };

export class ApiKeyDto {
  @ApiProperty({ format: 'uuid' }) id!: string;
  @ApiProperty() name!: string;
  @ApiProperty({ type: String, nullable: true, description: "The key's first characters." }) prefix!: string | null;
  @ApiProperty({ enum: SCOPES, isArray: true }) scopes!: Scope[];
  @ApiProperty(IDS) projectIds!: string[] | null;
  @ApiProperty(IDS) targetIds!: string[] | null;
  @ApiProperty({ format: 'date-time' }) createdAt!: string;
  @ApiProperty(TIME_OR_NULL) expiresAt!: string | null;
  @ApiProperty({ ...TIME_OR_NULL, description: 'To the minute.' }) lastUsedAt!: string | null;
}

export class CreatedApiKeyDto extends ApiKeyDto {
  @ApiPropertyOptional({ description: 'Shown once: a replay leaves it out.' }) key?: string;
}

export function viewOfKey(key: ApiKey): ApiKeyDto {
  const { id, name, prefix, scopes, projectIds, targetIds, createdAt, expiresAt, lastUsedAt } = key;
  return {
    id,
    name,
    prefix,
    scopes,
    projectIds,
    targetIds,
    createdAt: createdAt.toISOString(),
    expiresAt: expiresAt?.toISOString() ?? null,
    lastUsedAt: lastUsedAt?.toISOString() ?? null,
  };
}
