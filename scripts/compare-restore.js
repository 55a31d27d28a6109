// Compares transitive resolution with `dotnet restore` on generated graphs. It needs a build, and no network.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseFramework } from '../dist/src/core/ecosystems/nuget/framework.js';
import { restore } from '../dist/src/core/ecosystems/nuget/restore/restore.js';
import { generateGraph, randomFrom } from './compare-restore/generate.js';
import { readRestored, runRestore, writeWorkspace } from './compare-restore/workspace.js';

const [dotnet, count = '300', seed = '1'] = process.argv.slice(2);
if (!dotnet || !/^[1-9]\d*$/.test(count) || !/^\d+$/.test(seed)) {
  console.error('Usage: node scripts/compare-restore.js <dotnet command> [count] [seed]');
  process.exit(2);
}

async function resolve(graph) {
  const feed = new Map(
    Object.entries(graph.feed).map(([id, versions]) => [id.toLowerCase(), new Map(Object.entries(versions))]),
  );
  const releases = async (packages) =>
    packages.map(({ name }) => ({ status: 'found', releases: feed.get(name.toLowerCase()) }));
  const { packages } = await restore({ ...graph, framework: parseFramework(graph.framework) }, { releases });
  return packages.map(({ id, version, requires }) => ({
    key: `${id}/${version}`,
    requires: requires.map((index) => packages[index].id),
  }));
}

const linesOf = (packages) =>
  packages.map(({ key, requires }) => `${key} > ${requires.map((id) => id.toLowerCase()).sort()}`.toLowerCase());

const random = randomFrom(Number(seed));
const graphs = Array.from({ length: Number(count) }, (_, index) => generateGraph(`G${index}`, random));
const folder = mkdtempSync(join(tmpdir(), 'compare-restore-'));
await writeWorkspace(folder, graphs);
const run = runRestore(dotnet, folder);
if (!graphs.every(({ name }) => existsSync(join(folder, name, 'obj/project.assets.json')))) {
  console.error(`Restore did not finish in ${folder}: ${run.error?.message ?? (run.stdout + run.stderr).slice(-2000)}`);
  process.exit(2);
}

let accepted = 0;
let equal = 0;
for (const graph of graphs) {
  const restored = readRestored(folder, graph);
  if (!restored) continue;
  accepted++;
  const theirs = linesOf(restored);
  const ours = linesOf(await resolve(graph));
  const differences = [
    ...theirs.filter((line) => !ours.includes(line)).map((line) => `  restore:    ${line}`),
    ...ours.filter((line) => !theirs.includes(line)).map((line) => `  Lockwarden: ${line}`),
  ];
  if (differences.length === 0) equal++;
  else console.log([join(folder, graph.name), ...differences].join('\n'));
}
console.log(`Seed ${seed}: restore accepted ${accepted} of ${count} graphs, and ${equal} of those are equal.`);
if (accepted > 0 && equal === accepted) rmSync(folder, { recursive: true });
else process.exitCode = 1;
