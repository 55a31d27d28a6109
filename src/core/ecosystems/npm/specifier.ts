// What a dependency's name and specifier say: https://docs.npmjs.com/cli/v10/using-npm/package-spec
import { normalizePath } from '../../model/file-tree.js';
import { npmVersions } from './version.js';

/** No real range comes near this length, and semver is slow on long ranges. */
export const MAX_RANGE_LENGTH = 256;
const MAX_NAME_LENGTH = 214;
/** This is wider than npm's rule for new names, because old names have capitals and punctuation, and look-alikes must be read. */
const NAME = /^(?:@[\w.~'!()*\p{L}\p{M}-]+\/)?(?!\.\.?$)[\w.~'!()*\p{L}\p{M}-]+$/u;
const PLAIN_VERSION = /^(?:0|[1-9]\d{0,8})\.(?:0|[1-9]\d{0,8})\.(?:0|[1-9]\d{0,8})$/;

const GIT = /^(?:git(?:\+[a-z]+)?:|ssh:|git@|github:|gitlab:|bitbucket:|gist:)/i;
const GIT_OVER_HTTP = /\.git(?:#|$)|^https?:\/\/(?:github\.com|gitlab\.com|bitbucket\.org)\/[^/]+\/[^/#]+(?:#|$)/i;
const GITHUB_SHORTHAND = /^[\w-][\w.-]*\/[\w.-]+(?:#|$)/;
const ARCHIVE = /\.(?:tgz|tar\.gz|tar)$/i;
const FOLDER = /^(?:file:|link:|portal:|\.\.?(?:[\\/]|$)|~[\\/]|[\\/]|[a-z]:[\\/])/i;

export function isPackageName(name: string): boolean {
  return name.length <= MAX_NAME_LENGTH && NAME.test(name);
}

/** The one version that the text names, as npm would normalise it: `=v1.2.3` is `1.2.3`. */
export function exactVersion(text: string): string | undefined {
  if (PLAIN_VERSION.test(text)) return text;
  const version = npmVersions.parse(text);
  if (!version) return undefined;
  const { major, minor, patch, prerelease } = version;
  const normalized = `${major}.${minor}.${patch}${prerelease.length > 0 ? `-${prerelease.join('.')}` : ''}`;
  // The added dash can take a version past npm's length limit.
  return npmVersions.parse(normalized) && normalized;
}

/** `npm:real@1.2.3` installs `real` under another name. */
export function followAlias(name: string, specifier: string): { name: string; specifier: string } {
  if (!specifier.startsWith('npm:')) return { name, specifier };
  const target = specifier.slice('npm:'.length);
  const at = target.indexOf('@', 1);
  return at === -1 ? { name: target, specifier: '' } : { name: target.slice(0, at), specifier: target.slice(at + 1) };
}

export function isOutsideProject(folder: string): boolean {
  return /^(?:~?[\\/]|[a-z]:)/i.test(folder) || /^\.\.(?:\/|$)/.test(normalizePath(folder));
}

export type SpecifierKind = 'registry' | 'tarball' | 'git' | 'own-folder' | 'outside-folder';

export function specifierKind(specifier: string): SpecifierKind {
  if (GIT.test(specifier)) return 'git';
  if (/^https?:/i.test(specifier)) return GIT_OVER_HTTP.test(specifier) ? 'git' : 'tarball';
  if (ARCHIVE.test(specifier)) return 'tarball';
  if (specifier.startsWith('workspace:')) return 'own-folder';
  if (FOLDER.test(specifier)) {
    return isOutsideProject(specifier.replace(/^(?:file|link|portal):/i, '')) ? 'outside-folder' : 'own-folder';
  }
  return GITHUB_SHORTHAND.test(specifier) ? 'git' : 'registry';
}
