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
import { viewOfWebhook, type CreatedWebhookDto, type CreateWebhookDto, type WebhookDto } from './webhook.dto.js';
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

  async create(creation: CreationRequest, { url, type, events }: CreateWebhookDto): Promise<CreatedWebhookDto> {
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

  list(caller: Principal, query: PageQuery): Promise<Page<WebhookDto>> {
    return newestFirst(this.database.forOrganization(caller.organizationId), Webhook, {}, query, viewOfWebhook);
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

/** The activity log names only the origin, because it outlives the webhook and a URL's path may hold a token. */
function record(em: EntityManager, caller: Principal, action: string, { id, shownUrl, type, events }: Webhook): void {
  recordActivity(em, caller, action, { id, name: new URL(shownUrl).origin }, { type, events });
}
