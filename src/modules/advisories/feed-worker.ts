// The entry point of the feed process. It loads no framework, and its statements run on the service's connections.
import { Failure, type FailureKind } from '../../core/model/errors.js';
import { NO_PACKAGE, rowsOfLines } from '../../upstream/feeds/advisory-files.js';
import { type FeedName, isExploitation } from '../../upstream/feeds/feeds.js';
import type { UnreadableRecord } from '../../upstream/feeds/osv-zip.js';
import { TableWriter } from '../../upstream/feeds/table-file.js';
import { readLines } from './advisory-bucket.queries.js';
import { readExploitation, type Sql, type SyncAttempt } from './feed.queries.js';
import type { SyncOutcome } from './store-feed.js';

const MAX_REPORTED_RECORDS = 20;

const JOBS = {
  async sync(
    sql: Sql,
    { attempt, location }: { readonly attempt: SyncAttempt; readonly location: string },
    onUnreadable: (record: UnreadableRecord) => void,
  ): Promise<SyncOutcome> {
    // Writing a file, which a start waits for, needs neither the HTTP client nor the ecosystems' rules.
    const { syncFromLocation } = await import('./store-feed.js');
    return syncFromLocation(sql, attempt, location, onUnreadable);
  },

  async writeFile(sql: Sql, { feed, path }: { readonly feed: FeedName; readonly path: string }): Promise<void> {
    const writer = new TableWriter(path, 0o600);
    try {
      if (isExploitation(feed)) writer.add(NO_PACKAGE, await readExploitation(sql, feed));
      else {
        for await (const lines of readLines(sql, { ecosystem: feed })) {
          for (const [key, line] of rowsOfLines(lines)) writer.add(key, line);
        }
      }
      writer.finish();
    } finally {
      writer.close();
    }
  },
};

export type JobName = keyof typeof JOBS;
export type InputOf<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[1];
export type ResultOf<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;

export interface SentError {
  readonly message: string;
  readonly stack?: string;
  readonly code?: string;
  readonly syscall?: string;
  /** It is set for a `Failure`. */
  readonly kind?: FailureKind;
}

export type ToWorker =
  | { readonly type: 'job'; readonly jobId: number; readonly name: JobName; readonly input: unknown }
  | { readonly type: 'rows'; readonly queryId: number; readonly rows?: unknown; readonly failed?: true };

export type FromWorker = { readonly jobId: number } & (
  | { readonly type: 'query'; readonly queryId: number; readonly call: Parameters<Sql['execute']> }
  | { readonly type: 'unreadable'; readonly record: UnreadableRecord }
  | { readonly type: 'end'; readonly result?: unknown; readonly error?: SentError }
);

const queries = new Map<number, (answer: ToWorker & { type: 'rows' }) => void>();
let lastQueryId = 0;

function send(message: FromWorker): void {
  process.send?.(message);
}

async function run({ jobId, name, input }: ToWorker & { type: 'job' }): Promise<void> {
  const execute = (...call: Parameters<Sql['execute']>): Promise<unknown> =>
    new Promise((resolve, reject) => {
      queries.set(++lastQueryId, ({ rows, failed }) => (failed ? reject(new Error('A query failed.')) : resolve(rows)));
      send({ type: 'query', jobId, queryId: lastQueryId, call });
    });
  let unreadable = 0;
  const onUnreadable = (record: UnreadableRecord): void => {
    if (++unreadable <= MAX_REPORTED_RECORDS) send({ type: 'unreadable', jobId, record });
  };
  try {
    send({ type: 'end', jobId, result: await JOBS[name]({ execute } as Sql, input as never, onUnreadable) });
  } catch (error) {
    const { message, stack, code, syscall } = error as NodeJS.ErrnoException;
    const kind = error instanceof Failure ? error.kind : undefined;
    send({ type: 'end', jobId, error: { message, stack, code, syscall, kind } });
  }
}

process.on('message', (message: ToWorker) => {
  if (message.type === 'job') return void run(message);
  queries.get(message.queryId)?.(message);
  queries.delete(message.queryId);
});
// A signal to the process group is for the service, which ends this process when it stops.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
process.on('disconnect', () => process.exit());
