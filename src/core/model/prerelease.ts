/** The dot-separated parts of a prerelease label; empty for a stable version. */
export type Prerelease = readonly string[];

export const STABLE: Prerelease = [];

const DIGITS = /^\d+$/;

/** SemVer 2.0.0, section 11. Numeric parts must have no leading zeros. */
export function comparePrereleases(a: Prerelease, b: Prerelease): number {
  if (a.length === 0 || b.length === 0) return b.length - a.length;
  for (let i = 0; ; i++) {
    const [left, right] = [a[i], b[i]];
    if (left === undefined || right === undefined) return a.length - b.length;
    if (left !== right) return compareParts(left, right);
  }
}

// Numbers are compared as text, because timestamps used as labels outgrow a double.
function compareParts(a: string, b: string): number {
  const numeric = DIGITS.test(a);
  if (numeric !== DIGITS.test(b)) return numeric ? -1 : 1;
  if (numeric && a.length !== b.length) return a.length - b.length;
  return a < b ? -1 : 1;
}
