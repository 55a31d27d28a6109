// Measures recall on known typosquats, and false alarms on trusted manifests. It needs a build.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { decodeText } from '../dist/src/core/model/decode-text.js';
import { FileTree } from '../dist/src/core/model/file-tree.js';
import { parseManifest } from '../dist/src/core/audit/parse-manifest.js';
import { findTyposquat } from '../dist/src/core/ecosystems/lookup.js';

const MIN_RECALL = 0.8;
const MAX_FALSE_ALARMS_PER_1000 = 1;

const NO_REGISTRY = { lookUp: async (packages) => packages.map(() => ({ status: 'no-registry' })) };

const read = (path) => decodeText(readFileSync(path));

/** Rows are `name,imitates` after a header. A third column may give the ecosystem, which is otherwise npm. */
function measureRecall(csvPath) {
  const rows = read(csvPath).trim().split(/\r?\n/).slice(1);
  let caught = 0;
  for (const row of rows) {
    const [name, imitates, ecosystem] = row.split(',').map((cell) => cell.trim());
    const similarTo = findTyposquat(ecosystem?.toLowerCase() === 'nuget' ? 'nuget' : 'npm', name)?.similarTo;
    if (similarTo === imitates) caught++;
    else console.log(`missed: ${name} imitates ${imitates}${similarTo ? `, but was likened to ${similarTo}` : ''}`);
  }
  console.log(`Recall: ${caught} of ${rows.length} (${((100 * caught) / rows.length).toFixed(1)}%)`);
  return caught / rows.length >= MIN_RECALL;
}

/** A name counts once however many files hold it, so that popular packages do not dilute the rate. */
async function measureFalseAlarms(paths) {
  const packages = new Map();
  for (const path of paths) {
    const tree = new FileTree({ path: basename(path), content: read(path) });
    const { dependencies } = await parseManifest(tree.manifest, { tree, registry: NO_REGISTRY });
    for (const { ecosystem, name } of dependencies) packages.set(`${ecosystem}/${name}`, { ecosystem, name });
  }
  let alarms = 0;
  for (const { ecosystem, name } of packages.values()) {
    const warning = findTyposquat(ecosystem, name);
    if (!warning) continue;
    alarms++;
    console.log(`false alarm: ${name}. ${warning.reason}`);
  }
  const rate = (1000 * alarms) / packages.size;
  console.log(`False alarms: ${alarms} in ${packages.size} distinct names (${rate.toFixed(2)} in 1,000)`);
  return rate <= MAX_FALSE_ALARMS_PER_1000;
}

const [csvPath, ...manifestPaths] = process.argv.slice(2);
if (manifestPaths.length === 0) {
  console.error('Usage: node bench/typosquats.js <name,imitates CSV> <lockfile>...');
  process.exit(2);
}
const met = [measureRecall(csvPath), await measureFalseAlarms(manifestPaths)];
if (met.includes(false)) {
  console.error(
    `Short of the targets: ${100 * MIN_RECALL}% recall, ${MAX_FALSE_ALARMS_PER_1000} false alarm in 1,000.`,
  );
  process.exitCode = 1;
}
