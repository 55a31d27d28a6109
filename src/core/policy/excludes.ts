import type { Exclude, ExcludeSource, Exclusion } from '../model/audit-result.js';
import { excerpt } from '../model/excerpt.js';
import { pathMatcher, POLICY_FILES } from '../model/file-patterns.js';
import { isWithin, normalizePath } from '../model/paths.js';
import { alternativesOf, pathFinder } from './path-pattern.js';

export const EXCLUDE_LIMITS = { count: 100, pathLength: 512, reasonLength: 2000, expandedLength: 8192 } as const;

export const isPolicyPath = pathMatcher(POLICY_FILES);

/** Says why a list is refused, if it is. It matches no path, so it is cheap enough for the event loop. */
export function faultOfExcludes(excludes: readonly Exclude[]): string | undefined {
  const { count, pathLength, expandedLength } = EXCLUDE_LIMITS;
  if (excludes.length > count) return `exclude has more than ${count} entries`;
  let length = 0;
  for (const { path } of excludes) {
    if (path.length > pathLength) return `the exclude of ${excerpt(path)} is longer than ${pathLength} characters`;
    const alternatives = alternativesOf(path);
    if (!alternatives) return `the braces in the exclude of ${excerpt(path)} give too many alternatives`;
    length += alternatives.join('').length;
    if (length > expandedLength) {
      return `the paths of exclude have more than ${expandedLength} characters once their braces are expanded`;
    }
  }
  return undefined;
}

/** The excludes of a policy file or a project, and where their patterns begin. */
export interface ExcludeList {
  readonly source: ExcludeSource;
  readonly excludes: readonly Exclude[];
  /** The folder in which the patterns begin. Nothing outside it matches. */
  readonly folder?: string;
  /** What is put before the tree's paths, when the tree begins below the root that `folder` counts from. */
  readonly prefix?: string;
}

interface Rule {
  readonly exclusion: Exclusion & { readonly paths: string[] };
  readonly find: (path: string) => string | undefined;
  readonly length: number;
}

/** Applies excludes to the paths of a tree, and records what each left out. */
export class Excludes {
  private readonly rules: readonly Rule[];
  private readonly seen = new Set<string>();

  constructor(lists: readonly ExcludeList[]) {
    this.rules = lists.flatMap((list) => list.excludes.map((exclude) => ruleOf(exclude, list)));
  }

  /** Matching a path takes at most this many steps for each of its characters. */
  get cost(): number {
    return this.rules.reduce((sum, { length }) => sum + length, 0);
  }

  get exclusions(): Exclusion[] {
    return this.rules.map(({ exclusion }) => ({ ...exclusion, paths: exclusion.paths.toSorted() }));
  }

  /** A policy file goes only with its folder, so that a wildcard such as `.*` cannot remove the gate's rules. */
  leavesOut(given: string): boolean {
    const path = normalizePath(given.trim());
    const matches = this.rules.map(({ find }) => find(path));
    const [outermost] = matches.filter((each) => each !== undefined).sort((a, b) => a.length - b.length);
    if (outermost === undefined || (outermost === path && isPolicyPath(path))) return false;
    if (!this.seen.has(outermost)) {
      this.seen.add(outermost);
      this.rules.forEach(({ exclusion }, index) => matches[index] === outermost && exclusion.paths.push(outermost));
    }
    return true;
  }
}

function ruleOf({ path, reason }: Exclude, { source, folder = '', prefix = '' }: ExcludeList): Rule {
  const alternatives = alternativesOf(path) ?? [];
  const findInFolder = pathFinder(alternatives);
  const find = (inTree: string): string | undefined => {
    const full = prefix === '' ? inTree : normalizePath(`${prefix}/${inTree}`);
    if (!isWithin(folder, full)) return undefined;
    const inFolder = folder === '' ? full : full.slice(folder.length + 1);
    const found = findInFolder(inFolder);
    if (found === undefined) return undefined;
    // A match above the tree leaves out all of it.
    return inTree.slice(0, Math.max(0, inTree.length - (inFolder.length - found.length))) || '.';
  };
  return { exclusion: { source, path, reason, paths: [] }, find, length: alternatives.join('').length };
}
