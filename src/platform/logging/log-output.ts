import type { Writable } from 'node:stream';

const MAX_WAITING_BYTES = 16 * 1024 * 1024;

const ignore = (): void => undefined;

/** A reader that is slow or gone costs log lines, and never the process. `onLost` hears how many, once it reads again. */
export function logOutput(stream: Writable, onLost: (lines: number) => void): { write(line: string): void } {
  if (!stream.listeners('error').includes(ignore)) stream.on('error', ignore);
  let lost = 0;
  const report = (): void => {
    const lines = lost;
    lost = 0;
    onLost(lines);
  };
  return {
    write(line) {
      if (stream.writableLength < MAX_WAITING_BYTES) stream.write(line);
      else if (++lost === 1) stream.once('drain', report);
    },
  };
}
