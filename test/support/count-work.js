// Reads a JSON list of `{ warmUp, small, large }` audit requests from standard input, and prints how many blocks of
// code the small and the large one run.
// It is a process of its own because V8 counts blocks only in code that is compiled after counting has started.
import { mkdtempSync, rmSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'rolldown';

const requests = await json(process.stdin);
const folder = mkdtempSync(join(tmpdir(), 'count-work-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

// The bundle holds the parsers' libraries too, so their work is counted with ours.
const file = join(folder, 'audit.mjs');
const input = fileURLToPath(new URL('growing-inputs.ts', import.meta.url));
await build({
  input,
  platform: 'node',
  resolve: { mainFields: ['module', 'main'] },
  logLevel: 'silent',
  output: { file, codeSplitting: false },
});
const url = pathToFileURL(file).href;

const session = new Session();
session.connect();
await session.post('Profiler.enable');
await session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
const { auditWithPolicy } = await import(url);

async function blocksRun(request) {
  await auditWithPolicy(request);
  const { result } = await session.post('Profiler.takePreciseCoverage');
  const ranges = result.find((script) => script.url === url).functions.flatMap((each) => each.ranges);
  return ranges.reduce((sum, { count }) => sum + count, 0);
}

const counts = [];
for (const { warmUp, small, large } of requests) {
  // The first run builds the tables that are made on first use, which would hide the growth.
  await blocksRun(warmUp);
  counts.push({ small: await blocksRun(small), large: await blocksRun(large) });
}
console.log(JSON.stringify(counts));
