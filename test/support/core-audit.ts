// Runs the audit pipeline alone, on advisories and registry answers given as tables keyed by `name@version`.
import { auditJob } from '../../src/core/audit/audit-job.js';

export const runAuditWithInventory = (files, sources) => auditJob({ files, now: Date.now() }, sources);
export const runAudit = async (files, sources) => (await runAuditWithInventory(files, sources)).result;

export function vulnerability(id, severity = 'High', more = {}) {
  return { id, severity, summary: id, fixedVersion: '', aliases: [], malicious: false, ...more };
}

export function tableSources({ advisories = {}, lookups = {}, gaps = [] } = {}) {
  const keyOf = ({ name, version }) => `${name}@${version}`;
  return {
    advisories: {
      status: { source: 'osv', count: 0, newestAt: null, feeds: [] },
      exploitationLoaded: { kev: false, epss: false },
      gaps: () => gaps,
      recommend: () => null,
      within: () => [],
      match: (pkg) => advisories[keyOf(pkg)] ?? [],
    },
    registry: { lookUp: async (packages) => packages.map((pkg) => lookups[keyOf(pkg)] ?? { status: 'no-registry' }) },
  };
}

export const jsonText = (value) => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));

export function audit(filename, content, { advisories, lookups, gaps, ...request }: Record<string, never> = {}) {
  return runAudit({ filename, content: jsonText(content), ...request }, tableSources({ advisories, lookups, gaps }));
}

/** A version 3 lockfile. Keys are relative to the top node_modules. */
export function lockfile(installed, root = {}, folders = {}) {
  const entries = Object.entries(installed).map(([path, entry]) => [`node_modules/${path}`, entry]);
  return { lockfileVersion: 3, packages: { '': root, ...Object.fromEntries(entries), ...folders } };
}

export const packagesOf = (result) => result.reports.map(({ id, installedVersion }) => `${id}@${installedVersion}`);
export const warningsOf = (result) => result.warnings.map(({ code }) => code);
export const fieldOf = (result, field) => Object.fromEntries(result.reports.map((each) => [each.id, each[field]]));
export const failure = (kind, message) => ({ name: 'Failure', kind, message: expect.stringMatching(message) });
