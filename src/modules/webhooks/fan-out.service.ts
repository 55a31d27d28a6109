import { LockMode } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import type { RaisedEvent } from '../../core/model/events.js';
import { Database } from '../../platform/database/database.js';
import { lockUntilCommit } from '../../platform/database/locks.js';
import { Events } from '../../platform/outbox/events.js';
import { startDelivery } from './delivery-task.js';
import { WebhookDelivery } from './delivery.entity.js';
import { Webhook } from './webhook.entity.js';

/** Turns each event into one delivery for every webhook that was subscribed when it happened. */
@Injectable()
export class FanOutService {
  constructor(
    private readonly database: Database,
    events: Events,
  ) {
    events.subscribe((event, organizationId) => this.run(event, organizationId));
  }

  private async run(event: RaisedEvent, organizationId: string): Promise<void> {
    const subscribed = { events: { $contains: [event.event] }, createdAt: { $lte: new Date(event.timestamp) } };
    await this.database.forOrganization(organizationId).transactional(async (em) => {
      const webhooks = await em.find(Webhook, subscribed, { lockMode: LockMode.PESSIMISTIC_READ });
      if (webhooks.length === 0) return;
      await lockUntilCommit(em, `event ${event.id}`);
      const webhookId = { $in: webhooks.map(({ id }) => id) };
      if ((await em.count(WebhookDelivery, { webhookId, eventId: event.id })) > 0) return;
      for (const webhook of webhooks) startDelivery(em, webhook, event);
    });
  }
}
