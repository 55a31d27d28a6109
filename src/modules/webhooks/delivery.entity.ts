import type { Opt } from '@mikro-orm/core';
import { Entity, Index, ManyToOne, Property, Unique } from '@mikro-orm/decorators/legacy';
import type { EventName } from '../../core/model/events.js';
import { TenantEntity } from '../../platform/tenancy/tenant.entity.js';
import { Webhook } from './webhook.entity.js';

export const DELIVERY_STATUSES = ['pending', 'delivered', 'failed'] as const;
export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];

export interface Attempt {
  readonly at: string;
  /** The status is null when the receiver did not answer. */
  readonly statusCode: number | null;
  readonly durationMs: number;
  /** The error is null when the attempt succeeded. */
  readonly error: string | null;
}

/** The delivery of one event to one webhook. */
@Entity()
@Unique({ properties: ['webhookId', 'eventId'] })
@Index({ properties: ['webhookId', 'createdAt'] })
@Index({ properties: ['webhookId', 'lastAttemptAt'] })
@Index({ properties: ['webhookId', 'nextAttemptAt'] })
export class WebhookDelivery extends TenantEntity {
  @ManyToOne(() => Webhook, { mapToPk: true, fieldName: 'webhook_id', deleteRule: 'cascade' })
  webhookId!: string;

  @Property({ type: 'uuid' })
  eventId!: string;

  @Property({ type: 'text' })
  event!: EventName;

  /** The body is built once, when the delivery is created, so that every attempt sends the same bytes. */
  @Property({ type: 'text', lazy: true })
  body!: string;

  @Property({ type: 'text' })
  status: DeliveryStatus & Opt = 'pending';

  @Property({ type: 'json' })
  attempts: Attempt[] & Opt = [];

  @Property({ type: 'timestamptz', nullable: true })
  lastAttemptAt: Date | null = null;

  /** It is null unless the delivery is pending. */
  @Property({ type: 'timestamptz', nullable: true })
  nextAttemptAt: Date | null = null;
}
