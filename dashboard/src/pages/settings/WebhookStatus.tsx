import { Check, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge, Time } from '../../ui';
import type { Webhook } from './webhook-names';

const isPast = (time: string): boolean => Date.parse(time) <= Date.now();

/** An attempt that is overdue is under way, or about to start. */
export function NextAttempt({ at }: { at: string | null }): ReactNode {
  if (!at) return null;
  return <div className="muted small">Next attempt: {isPast(at) ? 'due now' : <Time value={at} />}</div>;
}

export function WebhookStatus({ webhook: { lastAttempt, nextAttemptAt } }: { webhook: Webhook }): ReactNode {
  if (!lastAttempt && !nextAttemptAt) return <span className="muted">Nothing sent lately</span>;
  return (
    <>
      {lastAttempt && (
        <>
          <Badge tone={lastAttempt.error ? 'danger' : 'success'} icon={lastAttempt.error ? X : Check}>
            {lastAttempt.error ? 'Failing' : 'Delivered'}
          </Badge>
          {lastAttempt.error && <div className="small">{lastAttempt.error}</div>}
          <div className="muted small">
            Last attempt: <Time value={lastAttempt.at} />
          </div>
        </>
      )}
      <NextAttempt at={nextAttemptAt} />
    </>
  );
}
