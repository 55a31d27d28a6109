import { spawn, type ChildProcess } from 'node:child_process';
import { setPriority } from 'node:os';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import type { AuditSources } from '../../../core/audit/run-audit.js';
import { Failure } from '../../../core/model/errors.js';
import { releaseBytes } from '../../../platform/load/release-bytes.js';
import type { Log } from '../../../platform/logging/log.js';
import { receiveFromStream, sendToStream } from './channel.js';
import { answerQuestion } from './lent-sources.js';
import type { FromHelper, JobKind, ToHelper } from './messages.js';

const ENTRY = fileURLToPath(new URL('../../../audit-helper.js', import.meta.url));
/** Most of a job fits in the young generation, and the helper collects the rest between jobs. */
const FLAGS = [
  '--min-semi-space-size=64',
  '--max-semi-space-size=64',
  '--initial-old-space-size=300',
  '--max-old-space-size=2048',
  '--expose-gc',
];
/** Has glibc keep a job's buffers for the next one, since new memory is slow to touch. */
const ALLOCATOR = { MALLOC_MMAP_THRESHOLD_: String(32 * 2 ** 20), MALLOC_TRIM_THRESHOLD_: String(128 * 2 ** 20) };
const NICENESS = 10;

interface Job {
  readonly kind: JobKind;
  readonly sources: AuditSources;
  readonly resolve: (json: Buffer) => void;
  readonly reject: (error: unknown) => void;
}

/** One life of the helper. It is a process because a thread that runs out of memory can take the service with it. */
export class HelperProcess {
  ended = false;
  private readonly child: ChildProcess;
  private readonly pipe: Writable;
  private readonly jobs = new Map<number, Job>();
  private lastJob = 0;

  constructor(log: Log) {
    this.child = spawn(process.execPath, [...FLAGS, ENTRY], {
      env: { ...ALLOCATOR, SystemRoot: process.env.SystemRoot },
      stdio: ['pipe', 'ignore', 'pipe', 'pipe'],
    });
    lowerPriority(this.child);
    const crashed = (cause: unknown): void => {
      if (!this.ended) log.error({ cause: String(cause) }, 'The audit helper died');
      this.end();
    };
    this.child.on('error', crashed).on('exit', (status, signal) => crashed(signal ?? status));
    if (!this.child.stdin || !this.child.stderr) {
      throw new Failure('unavailable', 'The process for large audits could not be started; try again.');
    }
    // Were it inherited, the service's own writes to standard error would turn blocking.
    createInterface(this.child.stderr).on('line', (line) => line && log.error({ line }, 'The audit helper reports'));
    // A pipe breaks only when the process is gone, which its exit reports with the cause.
    this.pipe = this.child.stdin.on('error', () => undefined);
    const answers = (this.child.stdio[3] as Readable).on('error', () => undefined);
    receiveFromStream<FromHelper>(answers, (message, bytes) => this.receive(message, bytes));
  }

  /** Uses up `input`. */
  run(kind: JobKind, input: Uint8Array, sources: AuditSources): Promise<Buffer> {
    const job = ++this.lastJob;
    return new Promise<Buffer>((resolve, reject) => {
      this.jobs.set(job, { kind, sources, resolve, reject });
      this.send({ type: 'job', job, kind }, input)
        .then(() => releaseBytes(input))
        .catch(reject);
    }).finally(() => this.jobs.delete(job));
  }

  end(): void {
    this.ended = true;
    this.child.kill('SIGKILL');
    const message = 'The process for large audits stopped, perhaps for lack of memory; try again, or send fewer files.';
    for (const { reject } of this.jobs.values()) reject(new Failure('unavailable', message));
  }

  private send(message: ToHelper, bytes?: Uint8Array): Promise<void> {
    return sendToStream(this.pipe, message, bytes);
  }

  private receive(message: FromHelper, bytes: Buffer): void {
    const job = this.jobs.get(message.job);
    if (!job) return;
    switch (message.type) {
      case 'done':
        if (job.kind !== 'check') job.sources.onPhaseEnd?.('report');
        return job.resolve(bytes);
      case 'refused':
        return job.reject(new Failure(message.kind, message.message, message.code));
      case 'failed':
        return job.reject(message.error);
      case 'question':
        answerQuestion(message.question, job.sources)
          .then((answer) => this.send({ type: 'answer', job: message.job, question: message.id, answer }))
          .catch((error: unknown) => {
            job.reject(error);
            void this.send({ type: 'abandon', job: message.job });
          });
    }
  }
}

/** On Linux a priority belongs to one thread, so it is set before the child starts its collector's threads. */
function lowerPriority({ pid }: ChildProcess): void {
  try {
    if (pid !== undefined) setPriority(pid, NICENESS);
  } catch {
    // It runs at a lower priority already, or has ended.
  }
}
