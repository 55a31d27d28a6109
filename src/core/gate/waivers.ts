// What a scan excludes or ignores that its baseline did not. Either can make a failing change pass.
import type { Exclusion } from '../model/audit-result.js';
import { foldersAbove } from '../model/file-patterns.js';
import type { Ignore } from '../policy/read-policy.js';
import { findingsOf, type Outcome } from './outcome.js';

export interface AddedExclude extends Exclusion {
  /** How many of the baseline's vulnerabilities are in the files that it leaves out. */
  readonly hides: number;
}

export interface AddedWaivers {
  readonly excludes: readonly AddedExclude[];
  readonly ignores: readonly Ignore[];
}

/** An outcome, and the ignores of its policy file where those are known. The service's answers do not list them. */
export interface WaivingOutcome {
  readonly outcome: Outcome;
  readonly ignores?: readonly Ignore[];
}

export function addedWaivers(now: WaivingOutcome, then: WaivingOutcome): AddedWaivers {
  return { excludes: addedExcludes(now.outcome, then.outcome), ignores: addedIgnores(now, then) };
}

function addedExcludes(now: Outcome, then: Outcome): AddedExclude[] {
  const known = new Set(then.excluded?.map(({ path }) => path));
  // Version 0.1 saved only a warning about --exclude, which does not say what the patterns were.
  const hasUnknownOptions = !then.excluded && then.warnings?.some(({ code }) => code === 'excluded');
  const findings = findingsOf(then);
  return (now.excluded ?? [])
    .filter(({ source, path }) => !known.has(path) && !(source === 'option' && hasUnknownOptions))
    .map((exclusion) => {
      const paths = new Set(exclusion.paths);
      const isOut = ({ path }: { path: string }): boolean =>
        [path, ...foldersAbove(path)].some((each) => paths.has(each));
      return { ...exclusion, hides: findings.filter(({ report }) => report.sources.some(isOut)).length };
    });
}

function addedIgnores(now: WaivingOutcome, then: WaivingOutcome): Ignore[] {
  const ignoredIn = ({ outcome }: WaivingOutcome, by: string): Ignore[] =>
    (outcome.policy?.ignored ?? [])
      .filter((each) => each.by === by)
      .map(({ id, package: name, reason, expires }) => ({ id, package: name, reason, ...(expires && { expires }) }));
  const [current, former] =
    now.ignores && then.ignores ? [now.ignores, then.ignores] : [ignoredIn(now, 'ignore'), ignoredIn(then, 'ignore')];
  const byDev = ignoredIn(then, 'ignoreDev').length > 0 ? [] : ignoredIn(now, 'ignoreDev');

  // An ignore whose end has moved counts as added.
  const keyOf = ({ id, package: name, expires }: Ignore): string => JSON.stringify([id.toLowerCase(), name, expires]);
  const added = new Map([...current, ...byDev].map((each) => [keyOf(each), each]));
  for (const each of former) added.delete(keyOf(each));
  return [...added.values()];
}
