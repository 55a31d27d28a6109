// The patterns of `exclude` and `--exclude`. They may come from strangers, and picomatch's own expressions take
// exponential time on some. So picomatch reads only the text between stars, and the parts are joined so that a match
// never backtracks into an earlier one.
import picomatch from 'picomatch';

const MAX_ALTERNATIVES = 64;
/** A class in brackets, or any one character. */
const TOKEN = /\[\^?\]?(?:\[:[a-z]+:\]|[^\]/[]|\[(?!:[a-z]+:\]))*\]|[^]/g;
/** Folders have names such as `(shop)` and `c++`, which picomatch would read as parts of a regular expression. */
const LITERAL = /[()|+"{}*]/g;
const OPTIONS = {
  dot: true,
  nonegate: true,
  nobrace: true,
  noextglob: true,
  strictSlashes: true,
  fastpaths: false,
  windows: false,
  maxLength: Infinity,
};

/** The patterns without braces that a pattern stands for, each from the root. Undefined if there are too many. */
export function alternativesOf(pattern: string): string[] | undefined {
  const glob = pattern.replaceAll('\\', '/').replace(/\/$/, '');
  // As in .gitignore, a pattern without a slash before its end matches at any depth.
  const anchored = glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`;
  const pending: string[][] = [anchored.match(TOKEN) ?? []];
  const alternatives: string[] = [];
  for (let tokens = pending.pop(); tokens; tokens = pending.pop()) {
    const choices = expandOnce(tokens);
    if (choices) pending.push(...choices);
    else alternatives.push(tokens.join(''));
    if (alternatives.length + pending.length > MAX_ALTERNATIVES) return undefined;
  }
  return alternatives;
}

/** Expands the outermost pair of braces that holds a comma. */
function expandOnce(tokens: readonly string[]): string[][] | undefined {
  const open: number[][] = [];
  let marks: number[] | undefined;
  tokens.forEach((token, at) => {
    if (token === '{') open.push([at]);
    else if (token === ',') open.at(-1)?.push(at);
    else if (token === '}') {
      const closed = open.pop() ?? [];
      if (closed.length > 1) marks = [...closed, at];
    }
  });
  if (!marks) return undefined;
  const [first = 0, ...ends] = marks;
  const [before, after] = [tokens.slice(0, first), tokens.slice((ends.at(-1) ?? 0) + 1)];
  return ends.map((end, index) => [...before, ...tokens.slice((ends[index - 1] ?? first) + 1, end), ...after]);
}

/** Makes the function that gives the outermost folder of a normalized path that matches, or else the path if it does. */
export function pathFinder(alternatives: readonly string[]): (path: string) => string | undefined {
  const expressions = alternatives.flatMap((each) => expressionOf(each) ?? []);
  return (path) => {
    let shortest: string | undefined;
    for (const expression of expressions) {
      const found = expression.exec(`${path}/`)?.[0].slice(0, -1);
      if (found && found.length < (shortest?.length ?? Infinity)) shortest = found;
    }
    return shortest;
  };
}

function expressionOf(glob: string): RegExp | undefined {
  let groups = 0;
  // What a lookahead has captured is never matched in a second way.
  const atomic = (source: string): string => `(?=(?<g${++groups}>${source}))\\k<g${groups}>`;
  const nameSource = (name: string): string => {
    const [first = '', ...rest] = split(name.match(TOKEN) ?? [], '*').map((run) => runSource(run.join('')));
    const last = rest.pop();
    const middle = rest.map((run) => run && atomic(`[^/]*?${run}`)).join('');
    return last === undefined ? `${first}/` : first + middle + atomic(`[^/]*?${last}/`);
  };

  const names = glob.split('/');
  // `docs/**` covers the folder itself, but `*/**` must leave the files at the root alone.
  while (names.at(-1) === '**' && names.at(-2)?.includes('*') === false) names.pop();
  if (names.at(-1) === '**') names.splice(-1, 1, '*');
  const [first = '', ...rest] = split(names, '**').map((run) => run.map(nameSource).join(''));
  try {
    return new RegExp(`^${first}${rest.map((run) => run && atomic(`(?:[^/]+/)*?${run}`)).join('')}`);
  } catch {
    // A class such as `[z-a]` matches nothing.
    return undefined;
  }
}

function runSource(run: string): string {
  return run && picomatch.parse(run.replace(LITERAL, '\\$&'), OPTIONS).output;
}

function split(items: readonly string[], separator: string): string[][] {
  const runs: string[][] = [[]];
  for (const item of items) {
    if (item === separator) runs.push([]);
    else runs.at(-1)?.push(item);
  }
  return runs;
}

/** The pattern that matches this path and no other. */
export function literalPattern(path: string): string {
  return `/${path.replace(/[*?[{]/g, '[$&]')}`;
}
