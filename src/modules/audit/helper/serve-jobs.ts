// The helper's end of the channel.
import { writeSync } from 'node:fs';
import { getHeapStatistics } from 'node:v8';
import { Failure } from '../../../core/model/errors.js';
import { releaseBytes } from '../../../platform/load/release-bytes.js';
import { receiveFromDescriptor, sendToDescriptor } from './channel.js';
import type { Ask } from './lent-sources.js';
import type { FromHelper, JobKind, ToHelper } from './messages.js';

export type Handlers = Record<JobKind, (input: Buffer, ask: Ask) => Promise<unknown>>;

const MEGABYTE = 1024 * 1024;
/** V8 would let more garbage than this pile up. Collecting sooner is slow, as it also discards compiled code. */
const ROOM_BYTES = 270 * MEGABYTE;
/** What a job leaves behind for each byte of its input. */
const GARBAGE_PER_BYTE = 5;
/** Less input than this leaves too little to be worth a collection. */
const LEAST_UNCOLLECTED_BYTES = 8 * MEGABYTE;

export function serveJobs(handlers: Handlers): void {
  const waiting = new Map<number, ((answer: unknown) => void)[]>();
  const send = (message: FromHelper, bytes?: Buffer): void => sendToDescriptor(3, message, bytes);

  const run = async (job: number, kind: JobKind, bytes: Buffer): Promise<void> => {
    const questions: ((answer: unknown) => void)[] = [];
    waiting.set(job, questions);
    const ask: Ask = (question) =>
      new Promise((resolve) => send({ type: 'question', job, id: questions.push(resolve) - 1, question }));
    try {
      const json = Buffer.from(JSON.stringify((await handlers[kind](bytes, ask)) ?? null));
      send({ type: 'done', job }, json);
      releaseBytes(json);
    } catch (error) {
      if (!(error instanceof Failure)) send({ type: 'failed', job, error });
      else send({ type: 'refused', job, kind: error.kind, message: error.message, code: error.code });
    }
    waiting.delete(job);
  };

  let uncollected = 0;
  const makeRoomFor = (inputBytes: number): void => {
    if (uncollected < LEAST_UNCOLLECTED_BYTES) return;
    const { used_heap_size: heap, external_memory: external } = getHeapStatistics();
    if (heap + external + GARBAGE_PER_BYTE * inputBytes < ROOM_BYTES) return;
    uncollected = 0;
    globalThis.gc?.();
  };

  void receiveFromDescriptor<ToHelper>(0, (message, bytes) => {
    if (message.type === 'abandon') return void waiting.delete(message.job);
    if (message.type === 'answer') return waiting.get(message.job)?.[message.question]?.(message.answer);
    const { length } = bytes;
    makeRoomFor(length);
    void run(message.job, message.kind, bytes).then(() => {
      uncollected += length;
      makeRoomFor(length);
    });
  });
  // A signal to the whole group must leave the service time to finish its requests.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
  process.on('uncaughtException', die);
}

/** An orderly exit would wait for the pending read, and the service for that exit. */
function die(error: NodeJS.ErrnoException): void {
  try {
    // A broken pipe means that the service has ended.
    if (error.code !== 'EPIPE') writeSync(2, `${error.stack}\n`);
  } finally {
    process.kill(process.pid, 'SIGKILL');
  }
}
