import { randomBytes, randomUUID } from 'node:crypto';
import { LockMode } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { Injectable } from '@nestjs/common';
import { Failure } from '../../core/model/errors.js';
import { shownUrl } from '../../core/webhooks/payloads.js';
import { SECRET_PREFIX } from '../../core/webhooks/signatures.js';
import type { Principal } from '../../platform/access/principal.js';
import { recordActivity } from '../../platform/activity/activity.entity.js';
import { Database } from '../../platform/database/database.js';
import { lockUntilCommit } from '../../platform/database/locks.js';
import { newestFirst, type Page, type PageQuery } from '../../platform/http/paging.js';
import { notFound } from '../../platform/http/validation.js';
import type { CreationRequest } from '../../platform/idempotency/creation.js';
import { Idempotency } from '../../platform/idempotency/idempotency.js';
import { InstanceSecret } from '../../platform/secrets/instance-secret.js';
import { holdSecret } from '../../platform/secrets/stale-secret.js';
import { GuardedClient } from '../../upstream/outbound/guarded-client.js';
import { statusOfWebhooks } from './delivery.queries.js';
import {
  viewOfWebhook,
  type ChangeWebhookDto,
  type CreatedWebhookDto,
  type CreateWebhookDto,
  type WebhookDto,
} from './webhook.dto.js';
import { sealDestination, Webhook } from './webhook.entity.js';

const MAX_WEBHOOKS = 100;

@Injectable()
export class WebhooksService {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly secrets: InstanceSecret,
    private readonly client: GuardedClient,
  ) {}

  async create(creation: CreationRequest, { name, url, type, events }: CreateWebhookDto): Promise<CreatedWebhookDto> {
    const { caller } = creation;
    const { answer } = await this.idempotency.once<CreatedWebhookDto, void>(creation, {
      secrets: ['secret'],
      prepare: () => this.client.checkUrl(url),
      create: async (em) => {
        await lockUntilCommit(em, `webhooks of ${caller.organizationId}`);
        if ((await em.count(Webhook)) >= MAX_WEBHOOKS) {
          throw new Failure('conflict', `An organization can have ${MAX_WEBHOOKS} webhooks; delete one first.`);
        }
        await holdSecret(em, this.secrets);
        const id = randomUUID();
        const secret = SECRET_PREFIX + randomBytes(32).toString('base64');
        const webhook = em.create(Webhook, {
          id,
          organizationId: caller.organizationId,
          name: name ?? null,
          type,
          events: [...new Set(events)],
          shownUrl: shownUrl(type, url),
          sealedDestination: sealDestination(this.secrets, id, { url, secret }),
        });
        record(em, caller, 'webhook.created', webhook);
        return { ...viewOfWebhook(webhook), secret };
      },
    });
    return answer;
  }

  async list({ organizationId }: Principal, query: PageQuery): Promise<Page<WebhookDto>> {
    const em = this.database.forOrganization(organizationId);
    const page = await newestFirst(em, Webhook, {}, query, (webhook) => webhook);
    const ids = page.items.map(({ id }) => id);
    const statuses = await statusOfWebhooks(em, organizationId, ids);
    return { ...page, items: page.items.map((webhook) => viewOfWebhook(webhook, statuses.get(webhook.id))) };
  }

  change(caller: Principal, id: string, { name, events }: ChangeWebhookDto): Promise<WebhookDto> {
    return this.database.forOrganization(caller.organizationId).transactional(async (em) => {
      const webhook = await findWebhook(em, id, LockMode.PESSIMISTIC_WRITE);
      if (name !== undefined) webhook.name = name;
      if (events) webhook.events = [...new Set(events)];
      if (name !== undefined || events) record(em, caller, 'webhook.changed', webhook);
      return viewOfWebhook(webhook, (await statusOfWebhooks(em, caller.organizationId, [id])).get(id));
    });
  }

  /** Deletes a webhook and all of its deliveries, including pending ones. */
  async delete(caller: Principal, id: string): Promise<void> {
    await this.database.forOrganization(caller.organizationId).transactional(async (em) => {
      const webhook = await findWebhook(em, id, LockMode.PESSIMISTIC_WRITE);
      record(em, caller, 'webhook.deleted', webhook);
      em.remove(webhook);
    });
  }
}

export async function findWebhook(
  em: EntityManager,
  id: string,
  lockMode?: LockMode.PESSIMISTIC_READ | LockMode.PESSIMISTIC_WRITE,
): Promise<Webhook> {
  const webhook = await em.findOne(Webhook, id, { lockMode });
  if (!webhook) throw notFound('webhook');
  return webhook;
}

/** The activity log has only the URL's origin, because it outlives the webhook and a URL's path may hold a token. */
function record(em: EntityManager, caller: Principal, action: string, webhook: Webhook): void {
  const { id, name, type, events } = webhook;
  const { origin } = new URL(webhook.shownUrl);
  recordActivity(em, caller, action, { id, name: name ?? origin }, { type, events, ...(name && { origin }) });
}
