import type { Warning } from '../../core/model/audit-result.js';
import { listSome } from '../../core/model/excerpt.js';
import { findPolicyFile } from '../../core/policy/find-policy-file.js';

const WILDCARDS: Readonly<Record<string, string>> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };

/** As in .gitignore, a pattern without a slash before its end matches at any depth. */
function toRegExp(pattern: string): RegExp {
  const glob = pattern.replaceAll('\\', '/').replace(/\/$/, '');
  const source = glob
    .replace(/^\.?\//, '')
    .replace(/\*\*\/?|[*?.+^${}()|[\]]/g, (mark) => WILDCARDS[mark] ?? `\\${mark}`);
  return new RegExp(`${glob.includes('/') ? '^' : '(?:^|/)'}${source}$`);
}

/** The `--exclude` patterns, and what they left out. */
export class Exclusions {
  private readonly patterns: readonly RegExp[];
  private readonly literal: readonly RegExp[];
  /** The paths that the patterns have matched. */
  readonly left: string[] = [];

  constructor(patterns: readonly string[]) {
    this.patterns = patterns.map(toRegExp);
    this.literal = patterns.filter((each) => !/[*?]/.test(each)).map(toRegExp);
  }

  readonly test = (path: string): boolean => {
    // A pattern such as `.*`, meant for tools' folders, must not lift the gate's rules.
    const isPolicy = !path.includes('/') && findPolicyFile([{ path, content: '' }]) !== undefined;
    return (isPolicy ? this.literal : this.patterns).some((each) => each.test(path)) && this.left.push(path) > 0;
  };

  get warnings(): Warning[] {
    return this.left.length > 0
      ? [{ code: 'excluded', message: `Left out by --exclude: ${listSome(this.left)}.` }]
      : [];
  }
}
