import { createHmac } from 'node:crypto';

/** In Standard Webhooks, a secret is this prefix followed by the key in base64. */
export const SECRET_PREFIX = 'whsec_';

export function signatureHeaders(secret: string, eventId: string, body: Buffer, now: number): Record<string, string> {
  const timestamp = `${Math.floor(now / 1000)}`;
  const key = Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64');
  const standard = createHmac('sha256', key).update(`${eventId}.${timestamp}.`).update(body).digest('base64');
  return {
    'X-Service-Signature': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
    'webhook-id': eventId,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${standard}`,
  };
}
