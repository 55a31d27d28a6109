import picomatch from 'picomatch';
import type { Warning } from '../../core/model/audit-result.js';
import { listSome } from '../../core/model/excerpt.js';
import { findPolicyFile } from '../../core/policy/find-policy-file.js';

/** As in .gitignore, a pattern without a slash before its end matches at any depth. */
function matcherOf(pattern: string): (path: string) => boolean {
  const glob = pattern.replaceAll('\\', '/').replace(/\/$/, '');
  const anchored = glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`;
  // Folders have names such as `(shop)` and `c++`, which picomatch would read as parts of a regular expression.
  return picomatch(anchored.replace(/[()|+"]/g, '\\$&') || '/', { dot: true, nonegate: true, windows: false });
}

/** Applies the `--exclude` patterns, and records what they left out. */
export class Exclusions {
  private readonly rules: { readonly pattern: string; readonly matches: (path: string) => boolean; used: boolean }[];
  readonly excluded: string[] = [];

  constructor(patterns: readonly string[]) {
    this.rules = patterns.map((pattern) => ({ pattern, matches: matcherOf(pattern), used: false }));
  }

  readonly test = (path: string): boolean => {
    // A wildcard such as `.*`, meant for tools' folders, must not remove the policy and with it the gate's rules.
    const isPolicy = !path.includes('/') && findPolicyFile([{ path, content: '' }]) !== undefined;
    const matching = this.rules.filter(({ pattern, matches }) => matches(path) && !(isPolicy && /[*?[]/.test(pattern)));
    for (const rule of matching) rule.used = true;
    if (matching.length > 0) this.excluded.push(path);
    return matching.length > 0;
  };

  get unusedPatterns(): string[] {
    return this.rules.filter(({ used }) => !used).map(({ pattern }) => pattern);
  }

  get warnings(): Warning[] {
    return this.excluded.length > 0
      ? [{ code: 'excluded', message: `Left out by --exclude: ${listSome(this.excluded)}.` }]
      : [];
  }
}
