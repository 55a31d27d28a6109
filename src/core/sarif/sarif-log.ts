// https://docs.oasis-open.org/sarif/sarif/v2.1.0/, within what GitHub and GitLab read.
import { createHash } from 'node:crypto';
import { listSome } from '../model/excerpt.js';
import { normalizePath } from '../model/file-tree.js';
import type { JsonObject } from '../model/read-json.js';

/** Worst first. Each band lies where GitHub's and GitLab's readings of `security-severity` agree. */
const BANDS = {
  critical: { level: 'error', lowest: 9.1, usual: 9.5, highest: 10 },
  high: { level: 'error', lowest: 7, usual: 8, highest: 8.9 },
  medium: { level: 'warning', lowest: 4, usual: 5.5, highest: 6.9 },
  low: { level: 'note', lowest: 1, usual: 2, highest: 3.9 },
  info: { level: 'note', lowest: 0, usual: 0, highest: 0 },
} as const;
export type SarifSeverity = keyof typeof BANDS;

/** GitHub refuses a run with more results. */
const MAX_RESULTS = 25_000;
const MAX_TAGS = 10;
const MAX_DESCRIPTION = 1024;
const MAX_MESSAGE = 2048;

export interface SarifRule {
  readonly id: string;
  readonly title: string;
  readonly description: string;
  readonly help: string;
  readonly helpUri?: string;
  readonly severity: SarifSeverity;
  /** A CVSS score, which is kept within the severity's band. */
  readonly score?: number;
  /** As `CWE-79`. */
  readonly cwes?: readonly string[];
  readonly tags?: readonly string[];
}

export interface SarifFinding {
  /** Of rules with one id, the most severe describes it. */
  readonly rule: SarifRule;
  readonly message: string;
  /** Relative to the repository's root. */
  readonly path: string;
  readonly line?: number;
  /** Together with the rule and path, this identifies the finding in the next run. */
  readonly identity: string;
  /** Ignored or triaged. GitHub does not act on `suppressions`, and closes an alert only when its result is gone. */
  readonly setAside?: boolean;
  readonly properties?: JsonObject;
}

export interface SarifNotification {
  readonly code: string;
  readonly level: 'warning' | 'note';
  readonly message: string;
}

export interface SarifRun {
  readonly toolVersion: string;
  /** A later upload in the same category replaces this one. */
  readonly category: string;
  /**
   * GitHub reads only `primaryLocationLineHash`. Its upload action computes that for every path that is a real file, and
   * warns of each result that brings another value, so only results with made-up paths should use that name.
   */
  readonly fingerprintName: 'primaryLocationLineHash' | 'lockwarden/v1';
  readonly findings: readonly SarifFinding[];
  readonly notifications: readonly SarifNotification[];
  readonly properties?: JsonObject;
}

export function sarifLog(run: SarifRun): JsonObject {
  const { toolVersion, category, fingerprintName, findings, notifications, properties } = run;
  const fingerprintOf = fingerprinter();
  const setAside = findings.filter((finding) => finding.setAside).map(({ rule }) => rule.id);
  const open = findings
    .map((finding) => ({ finding, fingerprint: fingerprintOf(finding) }))
    .filter(({ finding }) => !finding.setAside);
  const kept = open
    .sort((a, b) => securitySeverity(b.finding.rule) - securitySeverity(a.finding.rule))
    .slice(0, MAX_RESULTS);
  const rules: JsonObject[] = [];
  const indexes = new Map<string, number>();
  const results = kept.map(({ finding, fingerprint }) => {
    const ruleIndex = indexes.get(finding.rule.id) ?? rules.push(ruleOf(finding.rule)) - 1;
    indexes.set(finding.rule.id, ruleIndex);
    return resultOf(finding, ruleIndex, { [fingerprintName]: fingerprint });
  });
  const cut = `Only the ${MAX_RESULTS} most severe of ${open.length} results are listed.`;
  const aside = `Results that are ignored or triaged are left out: ${listSome([...new Set(setAside)])}.`;
  const notices = [
    ...notifications,
    ...(setAside.length > 0 ? [{ code: 'results-set-aside', level: 'note', message: aside }] : []),
    ...(kept.length < open.length ? [{ code: 'results-left-out', level: 'warning', message: cut }] : []),
  ].map(({ code, level, message }) => ({ descriptor: { id: code }, level, message: messageOf(message) }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Lockwarden', version: toolVersion, rules } },
        // What follows the last slash would be read as the id of one run.
        automationDetails: { id: category.endsWith('/') ? category : `${category}/` },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications: notices }],
        results,
        properties,
      },
    ],
  };
}

function securitySeverity({ severity, score }: SarifRule): number {
  const { lowest, usual, highest } = BANDS[severity];
  return Math.min(highest, Math.max(lowest, score ?? usual));
}

/** Findings that share an identity are numbered in their order. */
function fingerprinter(): (finding: SarifFinding) => string {
  const counts = new Map<string, number>();
  return ({ rule, path, identity }) => {
    const key = JSON.stringify([rule.id, uriOf(path), identity]);
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return `${createHash('sha256').update(key).digest('hex').slice(0, 32)}:${count}`;
  };
}

function ruleOf(rule: SarifRule): JsonObject {
  const cwes = (rule.cwes ?? []).flatMap((cwe) => [cwe.toLowerCase(), `external/cwe/${cwe.toLowerCase()}`]);
  return {
    id: rule.id,
    shortDescription: { text: shorten(rule.title || rule.id, MAX_DESCRIPTION) },
    fullDescription: { text: shorten(rule.description || rule.id, MAX_DESCRIPTION) },
    help: { text: rule.help },
    helpUri: webAddress(rule.helpUri ?? ''),
    defaultConfiguration: { level: BANDS[rule.severity].level },
    properties: {
      tags: [...new Set(['security', ...(rule.tags ?? []), ...cwes])].slice(0, MAX_TAGS),
      'security-severity': securitySeverity(rule).toFixed(1),
    },
  };
}

function resultOf(finding: SarifFinding, ruleIndex: number, partialFingerprints: JsonObject): JsonObject {
  const { rule, message, path, line = 1, properties } = finding;
  const region = { startLine: line, startColumn: 1, endLine: line, endColumn: 2 };
  return {
    ruleId: rule.id,
    ruleIndex,
    level: BANDS[rule.severity].level,
    message: messageOf(message),
    locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(path) }, region } }],
    partialFingerprints,
    // Section 3.27.23: an empty array says that the result is not suppressed.
    suppressions: [],
    properties,
  };
}

/** Brackets would make a link (section 3.11.6), and braces a placeholder (3.11.5). */
function messageOf(text: string): { text: string } {
  return { text: shorten(text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&'), MAX_MESSAGE) };
}

function shorten(text: string, max: number): string {
  return text.length > max ? `${text.slice(0, max - 1).replace(/[\uD800-\uDBFF]$/, '')}…` : text;
}

/** GitHub refuses a whole upload over one URI with a scheme, which a drive letter would be. */
function uriOf(path: string): string {
  const relative = normalizePath(path).replace(/^(?:[a-z]:\/|(?:\.\.\/)+)/i, '');
  // A buffer replaces half a surrogate pair, on which encoding would throw.
  return Buffer.from(relative).toString().split('/').map(encodeURIComponent).join('/');
}

function webAddress(text: string): string | undefined {
  return /^https?:\/\/[\w.~:/?#@!$&'()*+,;=%-]+$/.test(text) && URL.canParse(text) ? text : undefined;
}
