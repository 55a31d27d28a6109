import { PGlite } from '@electric-sql/pglite';
import { messageOf } from '../../../core/model/errors.js';
import { MEGABYTE } from '../../../core/model/units.js';
import { DurableFileSystem } from './durable-file-system.js';
import { columnsOf, errorText, message, MessageReader, typeOf } from './wire.js';

const SETTINGS = [
  // This overrides the -F among PGlite's own parameters.
  'fsync=on',
  'wal_sync_method=fsync',
  // The operating system caches the files too, and WebAssembly never gives memory back.
  'shared_buffers=32MB',
  'maintenance_work_mem=32MB',
  'wal_level=minimal',
  'max_wal_senders=0',
  'min_wal_size=32MB',
  'max_wal_size=128MB',
  'wal_init_zero=off',
  'random_page_cost=1.1',
  // The sample is small because ANALYZE blocks the only backend.
  'default_statistics_target=25',
  // PostgreSQL sees only WebAssembly's own stack, and must give up before the thread's runs out.
  'max_stack_depth=500kB',
];

const LOG_CHECK_INTERVAL_MS = 1000;
const CHECKPOINT_AFTER_BYTES = 64 * MEGABYTE;
const FATAL_LOG_LINE = /^[^"]*?\[\d+\] (?:FATAL|PANIC): +(.*)/;
/** The exit status by which PGlite unwinds from an ordinary SQL error. */
const STATEMENT_FAILED = 100;

/** The one PostgreSQL session that PGlite has. Every call blocks the thread until it is answered. */
export class Backend {
  private logCheckedAt = 0;

  private constructor(private readonly pglite: PGlite) {}

  /** `crash` is called from inside PGlite, which swallows exceptions, so it must end the thread. */
  static async start(folder: string, crash: (reason: string) => never): Promise<Backend> {
    let fatalLogLine: string | undefined;
    // PGlite's own errors say only that it failed; PostgreSQL's log says why.
    const explain = (error: unknown): string => fatalLogLine ?? messageOf(error);
    const pglite = await PGlite.create({
      fs: new DurableFileSystem(folder),
      startParams: [...PGlite.defaultStartParams, ...SETTINGS.flatMap((setting) => ['-c', setting])],
      // initdb starts several servers, whose memory is freed late. Small buffers lower that peak.
      initDbStartParams: ['-c', 'shared_buffers=8MB'],
      onStderr: (line) => {
        fatalLogLine ??= FATAL_LOG_LINE.exec(line)?.[1];
        return false;
      },
    }).catch((error: unknown) => crash(explain(error)));

    // After a PANIC, a trap or a stack overflow, PGlite would carry on with corrupt memory, or spin for ever.
    const step = pglite.Module._PostgresMainLoopOnce;
    pglite.Module._PostgresMainLoopOnce = () => {
      try {
        step();
      } catch (error) {
        if ((error as { status?: number }).status !== STATEMENT_FAILED) crash(explain(error));
        throw error;
      }
    };
    return new Backend(pglite);
  }

  /** Runs protocol messages and returns those of the answer. */
  exchange(request: Buffer[]): Buffer[] {
    const chunks: Buffer[] = [];
    // This does all its work before it returns. Unlike execProtocolRawSync, it neither parses nor keeps the rows.
    void this.pglite.execProtocolRawStream(Buffer.concat(request), {
      syncToFs: false,
      onRawData: (bytes) => chunks.push(Buffer.from(bytes)),
    });
    const reader = new MessageReader();
    reader.push(Buffer.concat(chunks));
    const answer: Buffer[] = [];
    for (let next; (next = reader.next({ typed: true }));) answer.push(next);
    return answer;
  }

  /** Runs one of the pooler's own statements and returns the rows. */
  query(sql: string): string[][] {
    const answer = this.exchange([message('Q', sql)]);
    const error = answer.find((part) => typeOf(part) === 'E');
    if (error) throw new StatementError(errorText(error));
    return answer.filter((part) => typeOf(part) === 'D').map(columnsOf);
  }

  /** PGlite has no checkpointer, so a bulk import would grow the log, and the recovery after a crash, without bound. */
  checkpointIfDue(): void {
    if (performance.now() - this.logCheckedAt < LOG_CHECK_INTERVAL_MS) return;
    const written = this.query('SELECT pg_current_wal_insert_lsn() - redo_lsn FROM pg_control_checkpoint()')[0]?.[0];
    if (Number(written) > CHECKPOINT_AFTER_BYTES) this.query('CHECKPOINT');
    this.logCheckedAt = performance.now();
  }

  close(): Promise<void> {
    return this.pglite.close();
  }
}

/** A statement failed, but the backend is still usable. */
export class StatementError extends Error {}
