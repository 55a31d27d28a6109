import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { EVENT_NAMES, type EventName } from '../../core/model/events.js';
import { WEBHOOK_TYPES, type WebhookType } from '../../core/webhooks/payloads.js';
import { ChoiceField, TEXT_OR_NULL, TextField, TIME_OR_NULL, UuidField } from '../../platform/http/fields.js';
import { DELIVERY_STATUSES, type Attempt, type DeliveryStatus, type WebhookDelivery } from './delivery.entity.js';
import type { WebhookStatus } from './delivery.queries.js';
import type { Webhook } from './webhook.entity.js';

export class CreateWebhookDto {
  @TextField({ optional: true, example: 'Security channel' })
  name?: string;

  @TextField({ max: 2048, example: 'https://ci.example/hooks/lockwarden' })
  url!: string;

  @ChoiceField(WEBHOOK_TYPES)
  type!: WebhookType;

  @ChoiceField(EVENT_NAMES, { list: { min: 1, max: 20 } })
  events!: EventName[];
}

export class ChangeWebhookDto {
  @TextField({ nullable: true, description: 'Null removes the name.' })
  name?: string | null;

  @ChoiceField(EVENT_NAMES, { optional: true, list: { min: 1, max: 20 } })
  events?: EventName[];
}

export class TestWebhookDto {
  @UuidField()
  webhookId!: string;

  @ChoiceField(EVENT_NAMES, { description: 'It need not be one that the webhook subscribes to.' })
  event!: EventName;
}

const STATUS_CODE = { type: 'integer', nullable: true, description: 'Null when no answer came.' } as const;

class AttemptDto implements Attempt {
  @ApiProperty({ format: 'date-time' }) at!: string;
  @ApiProperty(STATUS_CODE) statusCode!: number | null;
  @ApiProperty({ type: 'integer' }) durationMs!: number;
  @ApiProperty({ type: String, nullable: true }) error!: string | null;
}

export class WebhookDto {
  @ApiProperty({ format: 'uuid' }) id!: string;
  @ApiProperty(TEXT_OR_NULL) name!: string | null;
  @ApiProperty({ description: "Of a chat service's URL, only the origin." }) url!: string;
  @ApiProperty({ enum: WEBHOOK_TYPES }) type!: WebhookType;
  @ApiProperty({ enum: EVENT_NAMES, isArray: true }) events!: EventName[];
  @ApiProperty({ type: AttemptDto, nullable: true, description: 'The latest attempt at any of its deliveries.' })
  lastAttempt!: Attempt | null;
  @ApiProperty({ ...TIME_OR_NULL, description: 'The earliest of its pending deliveries.' }) nextAttemptAt!:
    | string
    | null;
  @ApiProperty({ format: 'date-time' }) createdAt!: string;
}

export class CreatedWebhookDto extends WebhookDto {
  @ApiPropertyOptional({ description: 'Signs every delivery. Shown once: a replay leaves it out.' }) secret?: string;
}

export class QueuedDeliveryDto {
  @ApiProperty({ format: 'uuid' }) deliveryId!: string;
}

export class DeliveryDto {
  @ApiProperty({ format: 'uuid' }) id!: string;
  @ApiProperty({ enum: EVENT_NAMES }) event!: EventName;
  @ApiProperty({ format: 'uuid', description: "The payload's `id`." }) eventId!: string;
  @ApiProperty({ enum: DELIVERY_STATUSES }) status!: DeliveryStatus;
  @ApiProperty({ ...STATUS_CODE, description: 'Of the last attempt.' }) statusCode!: number | null;
  @ApiProperty({ type: [AttemptDto] }) attempts!: Attempt[];
  @ApiProperty({ ...TIME_OR_NULL, description: 'When it is due, if it is pending.' }) nextAttemptAt!: string | null;
  @ApiProperty({ format: 'date-time' }) createdAt!: string;
}

export function viewOfWebhook(
  { id, name, shownUrl, type, events, createdAt }: Webhook,
  status: WebhookStatus = { lastAttempt: null, nextAttemptAt: null },
): WebhookDto {
  return { id, name, url: shownUrl, type, events, ...status, createdAt: createdAt.toISOString() };
}

export function viewOfDelivery(delivery: WebhookDelivery): DeliveryDto {
  const { id, event, eventId, status, attempts, createdAt } = delivery;
  const nextAttemptAt = delivery.nextAttemptAt?.toISOString() ?? null;
  const statusCode = attempts.at(-1)?.statusCode ?? null;
  return { id, event, eventId, status, statusCode, attempts, nextAttemptAt, createdAt: createdAt.toISOString() };
}
