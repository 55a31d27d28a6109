import { LockMode } from '@mikro-orm/core';
import { LRUCache } from 'lru-cache';
import { Failure } from '../../core/model/errors.js';
import { DeliveryLimiter } from '../../core/webhooks/delivery-limiter.js';
import { MAX_RETRIES, requestedWaitMs, retryWaitMs } from '../../core/webhooks/retry-wait.js';
import { signatureHeaders } from '../../core/webhooks/signatures.js';
import { Settings } from '../../platform/config/settings.js';
import { Metrics } from '../../platform/metrics/metrics.js';
import { Handles, TaskWorker, type Postponed, type TaskContext } from '../../platform/outbox/task-worker.js';
import { InstanceSecret } from '../../platform/secrets/instance-secret.js';
import { UpstreamError } from '../../upstream/http/upstream-error.js';
import { GuardedClient } from '../../upstream/outbound/guarded-client.js';
import { DELIVERY_TASK, planAttempt, type PlannedAttempt } from './delivery-task.js';
import { WebhookDelivery, type Attempt } from './delivery.entity.js';
import { openDestination, Webhook } from './webhook.entity.js';

const CONCURRENCY = 200;
/** Slack takes about one message a second. */
const CHAT_GAP_MS = 1000;

type Outcome = Pick<Attempt, 'statusCode' | 'error'> & { readonly retryAfter?: string };

@Handles(DELIVERY_TASK, CONCURRENCY)
export class DeliveryWorker extends TaskWorker<PlannedAttempt> {
  private readonly limiters = new LRUCache<string, DeliveryLimiter>({ max: 10_000 });
  private readonly countAttempt: (outcome: 'delivered' | 'retrying' | 'failed') => void;

  constructor(
    private readonly settings: Settings,
    private readonly secrets: InstanceSecret,
    private readonly client: GuardedClient,
    metrics: Metrics,
  ) {
    super();
    this.countAttempt = metrics.counter(
      'lockwarden_webhook_attempts_total',
      'Attempts at delivering a webhook. A failed one was the last.',
      'outcome',
      ['delivered', 'retrying', 'failed'],
    );
  }

  protected async handle(plan: PlannedAttempt, { organizationId }: TaskContext): Promise<Postponed | void> {
    const em = this.database.forOrganization(organizationId);
    const webhook = await em.findOne(Webhook, plan.webhookId);
    if (!webhook) return;
    const limiter = this.limiters.get(webhook.id) ?? new DeliveryLimiter(webhook.type === 'generic' ? 0 : CHAT_GAP_MS);
    this.limiters.set(webhook.id, limiter);
    const postponeMs = limiter.acquire(Date.now());
    if (postponeMs > 0) {
      const nextAttemptAt = new Date(Date.now() + postponeMs);
      // A delivery that has ended has no next attempt, and a repeated task must not bring a later one forward.
      const waiting = { id: plan.deliveryId, nextAttemptAt: { $lt: nextAttemptAt } };
      await em.nativeUpdate(WebhookDelivery, waiting, { nextAttemptAt });
      return { postponeMs };
    }
    try {
      const due = await em.findOne(WebhookDelivery, plan.deliveryId, { populate: ['body'] });
      if (due?.attempts.length === plan.attemptsMade) await this.attempt(plan, webhook, due, limiter);
    } finally {
      limiter.release();
    }
  }

  private async attempt(
    plan: PlannedAttempt,
    webhook: Webhook,
    due: WebhookDelivery,
    limiter: DeliveryLimiter,
  ): Promise<void> {
    const started = new Date();
    const { statusCode, error, retryAfter } = await this.send(webhook, due);
    // Without a pause, every other queued delivery would use up an attempt on the same 429.
    if (statusCode === 429) limiter.pause(Date.now(), requestedWaitMs(retryAfter, Date.now()));
    const attempt = { at: started.toISOString(), statusCode, durationMs: Date.now() - started.getTime(), error };
    this.countAttempt(error === null ? 'delivered' : plan.retriesLeft === 0 ? 'failed' : 'retrying');

    await this.database.forOrganization(due.organizationId).transactional(async (em) => {
      const delivery = await em.findOne(WebhookDelivery, due.id, { lockMode: LockMode.PESSIMISTIC_WRITE });
      if (delivery?.attempts.length !== plan.attemptsMade) return;
      delivery.attempts = [...delivery.attempts, attempt];
      delivery.lastAttemptAt = started;
      delivery.nextAttemptAt = null;
      if (error === null) delivery.status = 'delivered';
      else if (plan.retriesLeft === 0) delivery.status = 'failed';
      else planAttempt(em, delivery, plan.retriesLeft - 1, this.waitAfter(plan, retryAfter));
    });
  }

  private async send(webhook: Webhook, { eventId, body: text }: WebhookDelivery): Promise<Outcome> {
    try {
      const { url, secret } = openDestination(this.secrets, webhook);
      const body = Buffer.from(text);
      const { status, headers } = await this.client.request({
        url,
        method: 'POST',
        headers: { 'Content-Type': 'application/json', ...signatureHeaders(secret, eventId, body, Date.now()) },
        body,
        timeoutMs: this.settings.webhookTimeoutMs,
        ignoreBody: true,
      });
      return { statusCode: status, error: refusalOf(status), retryAfter: headers['retry-after'] };
    } catch (error) {
      if (error instanceof UpstreamError || error instanceof Failure) return { statusCode: null, error: error.message };
      throw error;
    }
  }

  private waitAfter({ retriesLeft }: PlannedAttempt, retryAfter: string | undefined): number {
    const firstWaitMs = this.settings.webhookBackoffMs;
    const retriesMade = MAX_RETRIES - retriesLeft;
    return retryWaitMs({ firstWaitMs, retriesMade, retryAfter, now: Date.now(), random: Math.random() });
  }
}

function refusalOf(status: number): string | null {
  if (status >= 200 && status < 300) return null;
  const isRedirect = status >= 300 && status < 400;
  return `The receiver answered ${status}${isRedirect ? ', and redirects are not followed' : ''}.`;
}
