import { useQuery } from '@tanstack/react-query';
import { Database, TriangleAlert } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, unwrap, type Schemas } from '../api';
import { Dialog, QueryState, Time } from '../ui';
import styles from './AdvisoryAge.module.css';
import { AdvisoryFeeds } from './AdvisoryFeeds';

function troubleOf({ advisories, warnings }: Schemas['HealthDto']): string | undefined {
  if (advisories.source === 'starter') return 'Starter advisories only';
  if (warnings.length > 0) return 'Advisories are stale';
  return advisories.feeds.some(({ error }) => error) ? 'A feed failed to sync' : undefined;
}

/** Shows the age of the advisories. It is on every page, because every result depends on it. */
export function AdvisoryAge(): ReactNode {
  const [open, setOpen] = useState(false);
  const health = useQuery({
    queryKey: ['shell', 'health'],
    queryFn: () => unwrap(api.GET('/api/health')),
    refetchInterval: ({ state }) => (state.data?.advisories.source === 'osv' ? 60_000 : 10_000),
  });
  const trouble = health.error ? 'Advisory age unknown' : health.data && troubleOf(health.data);
  const newestAt = health.data?.advisories.newestAt;
  return (
    <>
      <button
        type="button"
        className={styles.age}
        data-tone={trouble ? 'warning' : 'neutral'}
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        {trouble ? <TriangleAlert /> : <Database />}
        <span className={styles.text}>
          <strong>{trouble ?? 'Advisory data'}</strong>{' '}
          <span>
            {newestAt ? (
              <>
                Newest: <Time value={newestAt} />
              </>
            ) : health.isPending ? (
              'Checking…'
            ) : (
              'Results may be incomplete'
            )}
          </span>
        </span>
      </button>
      {open && (
        <Dialog title="Advisory data" description="What every scan is matched against." onClose={() => setOpen(false)}>
          <QueryState query={health}>{(data) => <AdvisoryFeeds health={data} />}</QueryState>
        </Dialog>
      )}
    </>
  );
}
