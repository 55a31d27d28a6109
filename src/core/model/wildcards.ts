// Glob libraries compile a pattern to a regular expression, on which a stranger's pattern can take exponential time.
// This matcher never backtracks.

export const hasWildcard = (text: string): boolean => /[*?]/.test(text);

/** Makes a test of paths for a pattern, in which `*` and `?` match within a name and `**` matches any folders. */
export function wildcardTest(pattern: string): (path: readonly string[]) => boolean {
  const runs: string[][][] = [[]];
  for (const name of pattern.split('/')) {
    if (name !== '**') runs.at(-1)?.push(name.split(/\*+/));
    else if (runs.length === 1 || runs.at(-1)?.length) runs.push([]);
  }
  return (path) =>
    matchesRuns(runs, path.length, (run, at) => run.every((name, index) => matchesName(name, path[at + index] ?? '')));
}

function matchesName(runs: readonly string[], name: string): boolean {
  const fitsAt = (run: string, at: number): boolean =>
    run.includes('?')
      ? run.split('').every((each, index) => each === '?' || each === name[at + index])
      : name.startsWith(run, at);
  return matchesRuns(runs, name.length, fitsAt, (run, from) => (run.includes('?') ? from : name.indexOf(run, from)));
}

/**
 * A run is a part of a pattern between wildcards. The first and last runs are fixed to the ends of the subject, and
 * each other run takes the earliest place that fits. `skipTo` gives the first place worth trying, or -1 for none.
 */
function matchesRuns<Run extends { readonly length: number }>(
  runs: readonly Run[],
  length: number,
  fitsAt: (run: Run, at: number) => boolean,
  skipTo = (_run: Run, from: number): number => from,
): boolean {
  const [first, last] = [runs[0], runs.at(-1)];
  if (first === undefined || last === undefined) return false;
  if (runs.length === 1) return first.length === length && fitsAt(first, 0);
  const end = length - last.length;
  if (first.length > end || !fitsAt(first, 0) || !fitsAt(last, end)) return false;

  let from = first.length;
  return runs.slice(1, -1).every((run) => {
    let at = skipTo(run, from);
    if (at === -1) return false;
    while (at + run.length <= end && !fitsAt(run, at)) at += 1;
    from = at + run.length;
    return from <= end;
  });
}
