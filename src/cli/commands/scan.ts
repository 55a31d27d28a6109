import { existsSync, statSync } from 'node:fs';
import type { Severity } from '../../core/model/vulnerability.js';
import { Failure } from '../../core/model/errors.js';
import { Baseline } from '../../core/gate/baseline.js';
import { decideGate } from '../../core/gate/decide-gate.js';
import type { Outcome } from '../../core/gate/outcome.js';
import { ApiClient } from '../api-client.js';
import { defineCommand, EXIT } from '../command.js';
import { FORMATS, writeReport } from '../report/write-report.js';
import { readNamedFile, readTarget, type Target } from '../scan/read-target.js';
import { TREE_OPTIONS, WHERE_IT_RUNS } from '../scan/tree-options.js';

const SEVERITY_NAMES = {
  critical: 'Critical',
  high: 'High',
  moderate: 'Moderate',
  medium: 'Moderate',
  low: 'Low',
} as const satisfies Record<string, Severity>;
const STATUSES = { passed: EXIT.passed, failed: EXIT.found, undecided: EXIT.unable };

export const command = defineCommand({
  operands: ['[path]'],
  details: `The path is a folder (this one unless given) or one manifest.
${WHERE_IT_RUNS}

Exit status: 0 passed; 1 the gate failed on something found;
2 could not scan, or the only thing wrong is an incomplete scan.`,
  options: {
    format: { short: 'f', choices: FORMATS, help: 'A table unless given' },
    'fail-on': {
      value: 'severity',
      choices: Object.keys(SEVERITY_NAMES) as (keyof typeof SEVERITY_NAMES)[],
      help: 'high, unless a .service.yml sets maxSeverity',
    },
    'allow-incomplete': { help: 'Exit with 0 when the only thing wrong is an incomplete scan' },
    baseline: { value: 'file', help: 'Fail only on what this earlier JSON report lacks' },
    project: { value: 'name', help: 'Store the scan in this project, creating it if needed' },
    ref: { value: 'ref', help: "The ref to store it under; the CI's or git's unless given" },
    ...TREE_OPTIONS,
  },
  examples: [
    'lockwarden scan',
    'lockwarden scan web --fail-on critical --exclude fixtures',
    'lockwarden scan --project shop --format sarif --output lockwarden.sarif',
    'lockwarden scan --baseline main.json --format markdown',
  ],
  async run(values, [path = '.']) {
    const { project, ref } = values;
    if (ref !== undefined && project === undefined) throw new Failure('invalid', '--ref needs --project.');
    const client = project === undefined ? ApiClient.fromEnvironment() : ApiClient.required('--project');
    const baseline = values.baseline === undefined ? undefined : Baseline.read(readNamedFile(values.baseline));
    if (isSameFile(values.baseline, values.output)) {
      throw new Failure('invalid', '--output would replace the baseline, so a failed scan would pass when run again.');
    }
    const target = await readTarget(path, values.exclude);

    const audited = client
      ? await auditByService(client, target, project, ref)
      : await (await import('../scan/standalone.js')).auditStandalone(target.request);
    const outcome =
      target.warnings.length > 0 ? { ...audited, warnings: [...audited.warnings, ...target.warnings] } : audited;
    const gate = decideGate(outcome, {
      failOn: values['fail-on'] && SEVERITY_NAMES[values['fail-on']],
      allowIncomplete: values['allow-incomplete'],
      baseline,
    });
    await writeReport({ outcome, gate, prefix: target.prefix }, values.format ?? 'table', values.output);
    return STATUSES[gate.conclusion];
  },
});

function isSameFile(...paths: [string | undefined, string | undefined]): boolean {
  const [a, b] = paths.map((path) => (path && existsSync(path) ? statSync(path, { bigint: true }) : undefined));
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

/** The whole tree is one request, however many manifests it has. */
async function auditByService(client: ApiClient, target: Target, project?: string, ref?: string): Promise<Outcome> {
  const outcome =
    project === undefined
      ? await client.post<Outcome>('/api/audit', { body: target.request })
      : await (await import('../scan/store-scan.js')).storeScan(client, target, project.trim(), ref);
  const isWhole = [outcome.reports, outcome.warnings].every(Array.isArray) && typeof outcome.complete === 'boolean';
  if (!isWhole || (target.hasPolicy && !outcome.policy)) throw client.strangeAnswer();
  return outcome;
}
