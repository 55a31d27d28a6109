// Finds the second tree of a version 2 lockfile, `dependencies` for npm 6, without parsing the text.
import type { SourceFile } from '../../model/audit-request.js';
import { LIMITS } from '../../model/limits.js';

const SPACE = '[ \\t\\r\\n]*';
const STRING = '"[^"\\\\\\x00-\\x1f]*"';
const SCALAR = `(?:${STRING}|true|false)`;
/** Members of an object, up to one that opens another object or may be the last. */
const MEMBERS = new RegExp(`(?:${SPACE}${STRING}: ${SCALAR},){0,100}${SPACE}${STRING}: (?:\\{|${SCALAR})`, 'y');
const DELIMITER = new RegExp(`${SPACE}[,}]`, 'y');
const END_OF_FILE = new RegExp(`${SPACE}\\}${SPACE}$`, 'y');

const LOCKFILE = /(?:^|\/)(?:package-lock|npm-shrinkwrap)\.json$/i;
/** A reader that turns to this for want of `packages` refuses the file, and so cannot find it empty. */
const STAND_IN = ', "dependencies": { "left-out": 0 } }';

/** A file that is read as this one is, line for line, and is half the size if it is such a lockfile. */
export function withoutLegacyTree(file: SourceFile): SourceFile {
  const head = LOCKFILE.test(file.path) ? textBeforeLegacyTree(file.content) : undefined;
  return head && head.includes('"node_modules/') ? { ...file, content: head + STAND_IN } : file;
}

export function textBeforeLegacyTree(text: string): string | undefined {
  const [, lineStart] = /,(\r?\n[ \t]+)"lockfileVersion": 2,/.exec(text.slice(0, 1000)) ?? [];
  const opening = `},${lineStart}"dependencies": {`;
  const at = lineStart === undefined ? -1 : text.indexOf(opening);
  return at !== -1 && isLastObject(text, at + opening.length) ? text.slice(0, at + 1) : undefined;
}

/** True only for valid JSON. What npm does not write there, such as escapes and numbers, gives false too. */
function isLastObject(text: string, afterBrace: number): boolean {
  let at = afterBrace;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    if (!pattern.test(text)) return undefined;
    at = pattern.lastIndex;
    return text[at - 1];
  };

  for (let depth = 1; depth < LIMITS.nesting;) {
    const last = take(MEMBERS);
    if (last === undefined) return false;
    if (last === '{') depth += 1;
    if (last === '{' && text[at] !== '}') continue;
    for (let delimiter = take(DELIMITER); delimiter !== ','; delimiter = take(DELIMITER)) {
      if (delimiter === undefined) return false;
      depth -= 1;
      if (depth === 0) return take(END_OF_FILE) !== undefined;
    }
  }
  return false;
}
