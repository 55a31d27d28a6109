import type { EntityManager } from '@mikro-orm/postgresql';
import type { RaisedEvent } from '../../core/model/events.js';
import { bodyOf } from '../../core/webhooks/payloads.js';
import { MAX_RETRIES } from '../../core/webhooks/retry-wait.js';
import { Task } from '../../platform/outbox/task.js';
import { WebhookDelivery } from './delivery.entity.js';
import type { Webhook } from './webhook.entity.js';

export interface PlannedAttempt {
  readonly webhookId: string;
  readonly deliveryId: string;
  /** The number of attempts made before this one. A repeat of the task finds more attempts, and does nothing. */
  readonly attemptsMade: number;
  readonly retriesLeft: number;
}

export const DELIVERY_TASK = new Task<PlannedAttempt>('deliveries');

export function planAttempt(em: EntityManager, delivery: WebhookDelivery, retriesLeft: number, delayMs = 0): void {
  const { id: deliveryId, webhookId, organizationId, attempts } = delivery;
  delivery.nextAttemptAt = new Date(Date.now() + delayMs);
  DELIVERY_TASK.add(em, organizationId, { webhookId, deliveryId, attemptsMade: attempts.length, retriesLeft }, delayMs);
}

export function startDelivery(em: EntityManager, webhook: Webhook, event: RaisedEvent): WebhookDelivery {
  const delivery = em.create(WebhookDelivery, {
    organizationId: webhook.organizationId,
    webhookId: webhook.id,
    eventId: event.id,
    event: event.event,
    body: bodyOf(webhook.type, event),
  });
  planAttempt(em, delivery, MAX_RETRIES);
  return delivery;
}
