// Keeps source files and restore's output from filling a request. The dashboard's file picker uses this module too, so
// it must not depend on Node or on a parser.
import { isYarnrc, trimYarnrc } from '../ecosystems/npm/trim-yarnrc.js';
import { isScript, trimScript } from '../ecosystems/nuget/script-references.js';
import { isRestoreOutput, trimAssets } from '../ecosystems/nuget/trim-assets.js';
import type { SourceFile } from '../model/audit-request.js';
import { decodeText } from '../model/decode-text.js';
import { type FileRules, foldersAbove } from '../model/file-patterns.js';
import { leadingDirectives } from '../model/leading-directives.js';
import { LIMITS } from '../model/limits.js';

/** This much of a source file nearly always reaches past its licence header. */
export const START_BYTES = 4096;
/** A request's JSON takes more room than the text of its files. */
const ROOM = 0.8 * LIMITS.manifestBodyBytes;

/** Tells from a source file's first bytes whether it has directives, or gives undefined if they do not show it. */
export function hasDirectives(start: Uint8Array, mark: string): boolean | undefined {
  const { directives, reachesCode } = leadingDirectives(decodeText(start), mark);
  return directives.length > 0 || (reachesCode || start.length < START_BYTES ? false : undefined);
}

/** Returns a function that cuts each file of one tree down to what the audit reads. */
export function fileTrimmer(rules: FileRules): (file: SourceFile) => SourceFile {
  const hashed = new Set<string>();
  return ({ path, content }) => {
    if (isRestoreOutput(path)) return { path, content: trimAssets(content, hashed) };
    if (isScript(path)) return { path, content: trimScript(content) };
    if (isYarnrc(path)) return { path, content: trimYarnrc(content) };
    const mark = rules.parserOf({ path })?.directive;
    if (mark === undefined) return { path, content };
    return { path, content: `${content.slice(0, leadingDirectives(content, mark).directives.at(-1)?.end ?? 0)}\n` };
  };
}

/** Leaves out the assets files that a request has no room for. Their projects are then resolved without them. */
export function withinRequestLimits(files: readonly SourceFile[], rules: FileRules): SourceFile[] {
  const isOutputFolder = rules.outputFolderTest(files.map(({ path }) => path));
  const spare = new Set(files.filter(({ path }) => isRestoreOutput(path) && foldersAbove(path).some(isOutputFolder)));
  const needed = files.filter((file) => !spare.has(file));
  let count = needed.length;
  let size = needed.reduce((sum, { content }) => sum + content.length, 0);
  return files.filter((file) => {
    if (!spare.has(file)) return true;
    if (count >= LIMITS.files || size + file.content.length > ROOM) return false;
    count += 1;
    size += file.content.length;
    return true;
  });
}
