// Audits a tree that is given as a table of paths. Every package has an advisory, so that reports carry lines and paths.
import { collectFiles } from '../../src/core/audit/collect-files.js';
import { jsonText, runAudit, tableSources, vulnerability } from './core-audit.js';

const advisories = new Proxy({}, { get: () => [vulnerability('GHSA-x')] });
const LIMITS = { entries: 100_000, fileBytes: 100_000, textBytes: 1_000_000 };

export const auditManifests = (manifests, more = {}) => runAudit({ manifests, ...more }, tableSources({ advisories }));

export function auditTree(files, more = {}) {
  const manifests = Object.entries(files).map(([path, content]) => ({ path, content: jsonText(content) }));
  return auditManifests(manifests, more);
}

/** Searches the files as a folder scan does. A file may be bytes, or a function that stands for reading it. */
export function searchTree(files) {
  const entriesIn = (prefix) => {
    const below = Object.keys(files).filter((path) => path.startsWith(prefix));
    return [...new Set(below.map((path) => path.slice(prefix.length).split('/')[0]))].map((name) => {
      const file = files[prefix + name];
      if (file === undefined) return { name, list: () => entriesIn(`${prefix}${name}/`) };
      const read = () => (Buffer.isBuffer(file) ? file : Buffer.from(jsonText(file)));
      return { name, read: typeof file === 'function' ? file : read };
    });
  };
  return collectFiles(entriesIn(''), LIMITS, (cause) => new Error(cause));
}

export const reportOf = (result, id) => result.reports.find((each) => each.id === id);
export const messageOf = (result, code) => result.warnings.find((each) => each.code === code)?.message;
