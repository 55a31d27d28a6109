import { LRUCache } from 'lru-cache';
import type { LicensePolicy } from '../model/audit-request.js';
import {
  formatLicense,
  isUnknownLicense,
  MAX_EXPRESSION_LENGTH,
  parseLicense,
  termsOf,
  type LicenseExpression,
  type LicenseGroup,
  type LicenseTerm,
} from './license-expression.js';
import { gnuVersions, licensesNamedIn, spdxException, withLaterVersions } from './license-names.js';

/** A policy's entries, in the lower-case forms that terms and groups are looked up by. */
type Listed = ReadonlySet<string>;

/** A pasted licence names others further down, as the GPL does the Affero GPL. */
const HEADING_LENGTH = 300;
const MAX_NAMED_TERMS = 5;
const MAX_NAME_LENGTH = 100;

/** Makes the function that gives the reason why a licence breaks the policy, or undefined when it passes. */
export function licenseJudge(policy: LicensePolicy): (license: string | null) => string | undefined {
  const listed: Listed = new Set(policy.licenses.flatMap(entryKeys));
  const judge = policy.mode === 'allowlist' ? judgeByAllowlist : judgeByBlocklist;
  const unknownVerdict =
    policy.mode === 'allowlist' ? 'The licence is unknown, so the allowlist cannot admit it' : undefined;
  const verdicts = new LRUCache<string, { reason?: string }>({ max: 500 });

  return (license) => {
    if (license === null) return unknownVerdict;
    let verdict = verdicts.get(license);
    if (!verdict) {
      verdict = { reason: isUnknownLicense(license) ? unknownVerdict : judge(license, listed) };
      if (license.length <= MAX_EXPRESSION_LENGTH) verdicts.set(license, verdict);
    }
    return verdict.reason;
  };
}

/** Entries that are not SPDX. They match only a licence written the same way, so they are often typing mistakes. */
export function unrecognizedLicenses(policy: LicensePolicy): string[] {
  return [...new Set(policy.licenses)].filter((entry) => {
    const expression = parseLicense(entry);
    return !expression || !termsOf(expression).every(isRecognized);
  });
}

function isRecognized({ name, isSpdx, exception }: LicenseTerm): boolean {
  if (exception && !spdxException(exception)) return false;
  return isSpdx || !!spdxException(name) || /^(unlicensed$|licenseref-)/i.test(name) || gnuVersions(name).length > 0;
}

function entryKeys(entry: string): string[] {
  const expression = parseLicense(entry);
  if (!expression) return [textKey(entry)];
  const choices = 'parts' in expression && expression.operator === 'OR' ? expression.parts : [expression];
  return choices.flatMap((choice) =>
    'parts' in choice ? [groupKey(choice)] : versionsOf(choice).map((id) => withException(id, choice)),
  );
}

function textKey(text: string): string {
  return text.trim().toLowerCase().replace(/\s+/g, ' ');
}

function groupKey(group: LicenseGroup): string {
  return textKey(group.parts.map(formatLicense).sort().join(` ${group.operator} `));
}

/** `GPL-3.0`, `GPL-3.0-only`, `GPL-3.0-or-later` and `GPL-3.0-with-GCC-exception` all name the version `gpl-3.0`. */
function namedVersion({ name, isSpdx }: LicenseTerm): string {
  return isSpdx ? name.toLowerCase().replace(/-only$|-or-later$|(?<=^gpl-...)-with-.*/, '') : name.toLowerCase();
}

/** Every version that the term lets its user choose. */
function versionsOf(term: LicenseTerm): string[] {
  const version = namedVersion(term);
  if (!term.isSpdx) return [version, ...gnuVersions(version)];
  return term.plus || term.name.endsWith('-or-later') ? withLaterVersions(version) : [version];
}

function withException(id: string, term: LicenseTerm): string {
  // Deprecated ids such as GPL-2.0-with-classpath-exception carry their exception in the name.
  const exception = term.exception ?? /^GPL-...-with-(.+)/.exec(term.name)?.[1];
  return exception ? `${id} with ${exception.toLowerCase().replace(/-[\d.]+$/, '')}` : id;
}

function judgeByAllowlist(license: string, listed: Listed): string | undefined {
  const expression = parseLicense(license);
  if (!expression) return listed.has(textKey(license)) ? undefined : reason([license.trim()], 'not on the allowlist');

  const allows = (term: LicenseTerm): boolean => {
    // SPDX's exceptions only grant more. Any other addition, such as the Commons Clause, may take rights away.
    const riderIsSafe = !term.exception || !!spdxException(term.exception);
    const versions = term.isSpdx ? versionsOf(term) : [namedVersion(term)];
    return versions.some((id) => listed.has(withException(id, term)) || (riderIsSafe && listed.has(id)));
  };
  const refused = offenders(expression, (part) =>
    'parts' in part ? (listed.has(groupKey(part)) ? 'passes' : undefined) : allows(part) ? 'passes' : 'fails',
  );
  return reason(refused, 'not on the allowlist');
}

function judgeByBlocklist(license: string, listed: Listed): string | undefined {
  const expression = parseLicense(license);
  if (!expression) {
    const found = listed.has(textKey(license)) ? [license.trim()] : blockedMentions(license, listed);
    return reason(found, 'on the blocklist');
  }
  const blocks = (term: LicenseTerm): boolean =>
    isBlocked(term, listed) || (!term.isSpdx && blockedMentions(term.name, listed).length > 0);
  const blocked = offenders(expression, (part) =>
    'parts' in part ? (listed.has(groupKey(part)) ? 'fails' : undefined) : blocks(part) ? 'fails' : 'passes',
  );
  return reason(blocked, 'on the blocklist');
}

function isBlocked(term: LicenseTerm, listed: Listed): boolean {
  if (term.exception && listed.has(term.exception.toLowerCase())) return true;
  // "Or later" is no way round the version it names, and a bare "GPL" may be any version.
  const versions = term.isSpdx ? [namedVersion(term)] : versionsOf(term);
  return versions.some((id) => listed.has(id) || listed.has(withException(id, term)));
}

/** Text that is no expression, such as "MIT/GPL-3.0", must not slip past a blocklist by being unreadable. */
function blockedMentions(text: string, listed: Listed): string[] {
  const words = [...new Set(text.match(/[\w.-]+/g))].filter((word) => {
    const id = word.toLowerCase().replace(/(-only|-or-later)?\.?$/, '');
    if (/^[al]?gpl$/.test(id)) return gnuVersions(id).some((version) => listed.has(version));
    return listed.has(id) || listed.has(id.replace(/^([al]?gpl)-?v?(\d)$/, '$1-$2.0'));
  });
  if (words.length > 0) return words;
  const titled = licensesNamedIn(text.length > MAX_EXPRESSION_LENGTH ? text.slice(0, HEADING_LENGTH) : text);
  return titled.filter((name) => listed.has(namedVersion({ name, isSpdx: true, plus: false })));
}

/** The parts that make an expression fail: none when one branch of an OR, or all of an AND, pass. */
function offenders(
  expression: LicenseExpression,
  decide: (part: LicenseExpression) => 'passes' | 'fails' | undefined,
): string[] {
  const decision = decide(expression);
  if (decision || !('parts' in expression)) return decision === 'passes' ? [] : [formatLicense(expression)];
  const found = expression.parts.map((part) => offenders(part, decide));
  return expression.operator === 'OR' && found.some((names) => names.length === 0) ? [] : found.flat();
}

function reason(found: readonly string[], where: string): string | undefined {
  const names = [...new Set(found)];
  if (names.length === 0) return undefined;
  const shown = names
    .slice(0, MAX_NAMED_TERMS)
    .map((name) => (name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH)}…` : name));
  const more = names.length > shown.length ? ` and ${names.length - shown.length} more` : '';
  return `${shown.join(', ')}${more} ${names.length === 1 ? 'is' : 'are'} ${where}`;
}
