// Registries are told by the path of a tarball and never by its host, since mirrors serve real packages.
import { exactVersion } from './specifier.js';

const MAX_URL_LENGTH = 2048;
const MAX_FILE_NAME_LENGTH = 255;
/** `<name>/-/<file>.tgz`; cnpm mirrors write `download` for the dash. */
const REGISTRY_PATH = /\/(?:(@[^/]+)\/)?([^/]+)\/(?:-|download)\/(?:@[^/]+\/)?\2-([^/]+)\.tgz$/;

function pathOf(url: string): string {
  return url
    .slice(0, MAX_URL_LENGTH)
    .replace(/[?#].*/s, '')
    .replace(/%2f/gi, '/')
    .replace(/%40/g, '@');
}

/** A quick test for the form that nearly every entry has. */
export function isUsualTarballUrl(url: string, name: string, version: string): boolean {
  const nameEnd = url.indexOf('/-/');
  const versionEnd = url.length - '.tgz'.length;
  const hasForeignScope = !name.startsWith('@') && (url.includes('@') || url.includes('%'));
  return (
    !hasForeignScope &&
    url.endsWith(name, nameEnd) &&
    url[nameEnd - name.length - 1] === '/' &&
    url.endsWith(version, versionEnd) &&
    url[versionEnd - version.length - 1] === '-'
  );
}

/** The package that a registry serves at this address. */
export function registryTarball(url: string): { name: string; version: string } | undefined {
  const [, scope, name, versionText] = REGISTRY_PATH.exec(pathOf(url)) ?? [];
  const version = versionText && exactVersion(versionText);
  if (!name || !version) return undefined;
  return { name: scope ? `${scope}/${name}` : name, version };
}

/** Registries with a layout of their own, such as GitHub Packages, still have the name and version as folders. */
export function hasRegistryFolders(url: string, name: string, version: string): boolean {
  return /^https?:/i.test(url) && pathOf(url).includes(`/${name}/${version}/`);
}

/** `npm pack` names its file `<name>-<version>.tgz`. */
export function versionInFileName(url: string): string | undefined {
  const version = /-(v?\d+\.\d+\.\d[^/\\]*)\.(?:tgz|tar\.gz|tar)$/i.exec(pathOf(url).slice(-MAX_FILE_NAME_LENGTH))?.[1];
  return version && exactVersion(version);
}
