// The lines with which F# Interactive, dotnet-script and Cake take packages. The dashboard's file picker uses this
// module too, so it must not depend on Node.
import { pathMatcher } from '../../model/file-patterns.js';

export const SCRIPT_FILES = ['*.fsx', '*.csx', '*.cake'];
export const isScript = pathMatcher(SCRIPT_FILES);

const DIRECTIVE = /^\s*#(?:r|l|load|addin|tool|module)\s+"?(?:nuget|dotnet):([^"]*)/i;

interface ScriptReference {
  readonly name: string;
  /** It is empty where the script takes the newest. */
  readonly requested: string;
}

/** Reads `#r "nuget: Name, 1.0"`, and Cake's `#addin nuget:?package=Name&version=1.0`. */
export function referenceIn(line: string): ScriptReference | undefined {
  const text = DIRECTIVE.exec(line)?.[1];
  if (text === undefined) return undefined;
  if (text.includes('?')) {
    const name = /[?&]package=([^&\s]+)/i.exec(text)?.[1];
    return name ? { name, requested: /[?&]version=([^&\s]+)/i.exec(text)?.[1] ?? '' } : undefined;
  }
  const [name = '', version = ''] = text
    .split(',', 2)
    .map((part) => part.trim().replace(/^(?:include|version) ?= ?/i, ''));
  return { name, requested: version.includes('=') ? '' : version };
}

export const linesOf = (content: string): string[] => content.split(/\r\n?|\n/);

/** Keeps the references on their lines, without the code around them or the address of a feed. */
export function trimScript(content: string): string {
  const lines = linesOf(content).map((line) => {
    const reference = referenceIn(line);
    return reference ? `#r "nuget: ${reference.name}, ${reference.requested}"` : '';
  });
  // A file without `nuget:` would no longer be recognised as a script.
  return lines.join('\n').trimEnd() || '// This script has no nuget: reference.';
}
