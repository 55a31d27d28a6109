import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../../test/support/storage.js';
import { lockWith } from './projects.js';

const KNOWN = ['template', 'parser', 'charts'];
const POLICY = 'policy:\n  maxSeverity: high\n  maxVulnerabilities: 1\n  blockedLicenses: [GPL-3.0-only]\n';

async function scan(build, env, { packages, baseline, status }) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'package-lock.json'), lockWith(packages));
  writeFileSync(join(cwd, '.service.yml'), POLICY);
  if (baseline) writeFileSync(join(cwd, 'main.json'), baseline);
  const words = ['scan', '--format', 'json', ...(baseline ? ['--baseline', 'main.json'] : [])];
  return build.run(words, env, { cwd, status });
}

/** The text of a baseline that breaks three rules. */
export const saveBaseline = (build, env) => scan(build, env, { packages: KNOWN, status: 1 });

export async function checkBaseline(build, env, baseline) {
  await scan(build, env, { packages: KNOWN, baseline, status: 0 });
  const { gate } = JSON.parse(await scan(build, env, { packages: [...KNOWN, 'archive'], baseline, status: 1 }));
  assert.deepEqual([...new Set(JSON.stringify(gate.failing).match(/acme-[a-z]+/g))], ['acme-archive']);
}
