import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { EVENT_NAMES, type EventName } from '../../core/model/events.js';
import { WEBHOOK_TYPES, type WebhookType } from '../../core/webhooks/payloads.js';
import { ChoiceField, TextField, UuidField } from '../../platform/http/fields.js';
import { DELIVERY_STATUSES, type Attempt, type DeliveryStatus, type WebhookDelivery } from './delivery.entity.js';
import type { Webhook } from './webhook.entity.js';

export class CreateWebhookDto {
  @TextField({ max: 2048, example: 'https://ci.example/hooks/lockwarden' })
  url!: string;

  @ChoiceField(WEBHOOK_TYPES)
  type!: WebhookType;

  @ChoiceField(EVENT_NAMES, { list: { min: 1, max: 20 } })
  events!: EventName[];
}

export class TestWebhookDto {
  @UuidField()
  webhookId!: string;

  @ChoiceField(EVENT_NAMES, { description: 'It need not be one that the webhook subscribes to.' })
  event!: EventName;
}

export class WebhookDto {
  @ApiProperty({ format: 'uuid' }) id!: string;
  @ApiProperty({ description: "Of a chat service's URL, only the origin." }) url!: string;
  @ApiProperty({ enum: WEBHOOK_TYPES }) type!: WebhookType;
  @ApiProperty({ enum: EVENT_NAMES, isArray: true }) events!: EventName[];
  @ApiProperty({ format: 'date-time' }) createdAt!: string;
}

export class CreatedWebhookDto extends WebhookDto {
  @ApiPropertyOptional({ description: 'Signs every delivery. Shown once: a replay leaves it out.' }) secret?: string;
}

export class QueuedDeliveryDto {
  @ApiProperty({ format: 'uuid' }) deliveryId!: string;
}

const STATUS_CODE = { type: 'integer', nullable: true, description: 'Null when no answer came.' } as const;

class AttemptDto implements Attempt {
  @ApiProperty({ format: 'date-time' }) at!: string;
  @ApiProperty(STATUS_CODE) statusCode!: number | null;
  @ApiProperty({ type: 'integer' }) durationMs!: number;
  @ApiProperty({ type: String, nullable: true }) error!: string | null;
}

export class DeliveryDto {
  @ApiProperty({ format: 'uuid' }) id!: string;
  @ApiProperty({ enum: EVENT_NAMES }) event!: EventName;
  @ApiProperty({ format: 'uuid', description: "The payload's `id`." }) eventId!: string;
  @ApiProperty({ enum: DELIVERY_STATUSES }) status!: DeliveryStatus;
  @ApiProperty({ ...STATUS_CODE, description: 'Of the last attempt.' }) statusCode!: number | null;
  @ApiProperty({ type: [AttemptDto] }) attempts!: Attempt[];
  @ApiProperty({ format: 'date-time' }) createdAt!: string;
}

export function viewOfWebhook({ id, shownUrl, type, events, createdAt }: Webhook): WebhookDto {
  return { id, url: shownUrl, type, events, createdAt: createdAt.toISOString() };
}

export function viewOfDelivery({ id, event, eventId, status, attempts, createdAt }: WebhookDelivery): DeliveryDto {
  const statusCode = attempts.at(-1)?.statusCode ?? null;
  return { id, event, eventId, status, statusCode, attempts, createdAt: createdAt.toISOString() };
}
