// A file-based app is a C# file whose leading `#:` directives stand for a project file.
// https://github.com/dotnet/sdk/blob/main/documentation/general/dotnet-run-file.md
import type { SourceFile } from '../../model/audit-request.js';
import { Failure } from '../../model/errors.js';
import { excerpt } from '../../model/excerpt.js';
import type { FilePatterns } from '../../model/file-patterns.js';
import type { FileTree } from '../../model/file-tree.js';
import { leadingDirectives } from '../../model/leading-directives.js';
import { baseName, folderOf, normalizePath } from '../../model/paths.js';

const MARK = '#:';
export const FILE_APP_PATTERNS: FilePatterns = { files: ['*.cs'], directive: MARK };

/** The framework is that of the SDK that runs the app, and this is the first that can. */
const DEFAULTS = `<PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework><FileBasedProgram>true</FileBasedProgram></PropertyGroup>`;
/** These name further source files. Each file that has directives of its own is audited anyway. */
const ADD_SOURCES = new Set(['include', 'exclude', 'ref']);

export const isSource = (path: string): boolean => /\.cs$/i.test(path);
const escaped = (text: string): string => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const unquoted = (text: string): string => text.trim().replace(/^"(.*)"$/, '$1');

export function isFileApp({ path, content }: SourceFile): boolean {
  return isSource(path) && leadingDirectives(content, MARK).directives.length > 0;
}

/** Previews of the SDK took white space for the separator. */
function split(text: string, separator: RegExp): [name: string, value: string] {
  const at = separator.exec(text)?.index ?? /\s/.exec(text)?.index ?? text.length;
  return [unquoted(text.slice(0, at)), unquoted(text.slice(at + 1))];
}

/** Gives a file-based app as a project file with the same path and line numbers, and any other file as it is. */
export function asProject(file: SourceFile, tree: FileTree): SourceFile {
  if (!isSource(file.path)) return file;
  const sdks: string[] = [];
  const body: string[] = [];
  let line = 1;
  let read = 0;
  for (const { text, start } of leadingDirectives(file.content, MARK).directives) {
    const breaks = file.content.slice(read, start).split(/\r\n?|\n/).length - 1;
    [line, read] = [line + breaks, start];
    const [written, rest] = split(text, /\s/);
    const kind = written.toLowerCase();
    const [name, value] = split(rest, kind === 'property' ? /=/ : /@/);
    const wrong = (cause: string): Failure =>
      new Failure('invalid', `${file.path} has a directive #:${excerpt(written)} at line ${line} that ${cause}.`);
    body.push('\n'.repeat(breaks));
    if (ADD_SOURCES.has(kind)) continue;
    if (name === '') throw wrong('names nothing');
    if (kind === 'sdk') {
      sdks.push(value ? `${name}/${value}` : name);
    } else if (kind === 'package') {
      const version = value && ` Version="${escaped(value)}"`;
      body.push(`<ItemGroup><PackageReference Include="${escaped(name)}"${version}/></ItemGroup>`);
    } else if (kind === 'property') {
      if (!/^[a-z_][\w.-]*$/i.test(name)) throw wrong('has no valid property name');
      body.push(`<PropertyGroup><${name}>${escaped(value)}</${name}></PropertyGroup>`);
    } else if (kind === 'project') {
      body.push(`<ItemGroup><ProjectReference Include="${escaped(projectAt(rest, file, tree))}"/></ItemGroup>`);
    } else {
      throw wrong('this release does not know');
    }
  }
  const sdk = escaped(sdks.join(';') || 'Microsoft.NET.Sdk');
  return { path: file.path, content: `<Project Sdk="${sdk}">${DEFAULTS}${body.join('')}</Project>` };
}

/** `#:project` may name the folder that holds the project. */
function projectAt(written: string, app: SourceFile, tree: FileTree): string {
  if (/\.\w*proj$/i.test(written)) return written;
  const folder = normalizePath(`${folderOf(app.path)}/${written}`).toLowerCase();
  const project = tree
    .pathsBelow(folder)
    .find((path) => /\.\w*proj$/i.test(path) && folderOf(path).toLowerCase() === folder);
  return project ? `${written}/${baseName(project)}` : written;
}
