import { type ChildProcess, fork } from 'node:child_process';
import { Injectable } from '@nestjs/common';
import { Failure } from '../../core/model/errors.js';
import { Database } from '../../platform/database/database.js';
import { BackgroundTasks } from '../../platform/jobs/background-tasks.js';
import type { UnreadableRecord } from '../../upstream/feeds/osv-zip.js';
import type { FromWorker, InputOf, JobName, ResultOf, SentError, ToWorker } from './feed-worker.js';

const IDLE_MS = 10_000;

interface Job {
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
  readonly onUnreadable?: (record: UnreadableRecord) => void;
  /** The job fails with this, and not with the process's copy, so that an outage is known for what it is. */
  queryError?: unknown;
}

/**
 * Syncs feeds and writes their files in a child process, which ends when it is idle. That work takes hundreds of
 * megabytes, which only the end of a process gives back.
 */
@Injectable()
export class FeedProcess {
  private child?: ChildProcess;
  private readonly jobs = new Map<number, Job>();
  private lastJobId = 0;
  private idleTimer?: NodeJS.Timeout;

  constructor(
    private readonly database: Database,
    private readonly background: BackgroundTasks,
  ) {
    background.stopping.addEventListener('abort', () => this.end(background.stopping.reason));
  }

  async run<Name extends JobName>(
    name: Name,
    input: InputOf<Name>,
    onUnreadable?: Job['onUnreadable'],
  ): Promise<ResultOf<Name>> {
    this.background.stopping.throwIfAborted();
    clearTimeout(this.idleTimer);
    this.child ??= this.start();
    const jobId = ++this.lastJobId;
    try {
      return (await new Promise<unknown>((resolve, reject) => {
        this.jobs.set(jobId, { resolve, reject, onUnreadable });
        this.child?.send({ type: 'job', jobId, name, input } satisfies ToWorker);
      })) as ResultOf<Name>;
    } finally {
      this.jobs.delete(jobId);
      clearTimeout(this.idleTimer);
      if (this.jobs.size === 0) this.idleTimer = setTimeout(() => this.end(), IDLE_MS).unref();
    }
  }

  private start(): ChildProcess {
    const child = fork(new URL('./feed-worker.js', import.meta.url), {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    const onEnd = (cause: unknown): void => {
      const message = `The process that reads the feeds ended unexpectedly (${String(cause)}). It may need more memory.`;
      if (this.child === child) this.end(new Failure('unavailable', message));
    };
    return child
      .on('message', (message: FromWorker) => void this.receive(child, message))
      .on('error', ({ code }: NodeJS.ErrnoException) => onEnd(code))
      .on('exit', (status, signal) => onEnd(signal ?? status));
  }

  private end(reason?: unknown): void {
    this.child?.kill('SIGKILL');
    this.child = undefined;
    for (const job of this.jobs.values()) job.reject(reason);
  }

  private async receive(child: ChildProcess, message: FromWorker): Promise<void> {
    const job = this.jobs.get(message.jobId);
    if (!job) return;
    if (message.type === 'unreadable') return job.onUnreadable?.(message.record);
    if (message.type === 'end') {
      return message.error ? job.reject(job.queryError ?? errorOf(message.error)) : job.resolve(message.result);
    }
    const { queryId, call } = message;
    let answer: ToWorker;
    try {
      answer = { type: 'rows', queryId, rows: await this.database.system().execute(...call) };
    } catch (error) {
      job.queryError ??= error;
      answer = { type: 'rows', queryId, failed: true };
    }
    if (child.connected) child.send(answer);
  }
}

function errorOf({ kind, message, ...fields }: SentError): Error {
  return kind ? new Failure(kind, message) : Object.assign(new Error(message), fields);
}
