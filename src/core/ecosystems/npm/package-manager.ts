import type { SourceFile } from '../../model/audit-request.js';
import { Failure } from '../../model/errors.js';
import { foldersAbove } from '../../model/file-patterns.js';
import type { FileTree } from '../../model/file-tree.js';
import { isJsonObject } from '../../model/read-json.js';
import { readPackageJson, specifierText } from './declarations.js';

export interface PackageManager {
  readonly lockfile: string;
  /** The command that writes that lockfile. */
  readonly command: string;
}

const manager = (name: string, lockfile: string, ...otherFiles: string[]) =>
  ({ name, lockfile, command: `${name} install`, files: [lockfile, ...otherFiles] }) as const;

const NPM = manager('npm', 'package-lock.json', 'npm-shrinkwrap.json');
const MANAGERS = [
  manager('pnpm', 'pnpm-lock.yaml', 'pnpm-workspace.yaml', 'package.json5', 'package.yaml'),
  manager('yarn', 'yarn.lock', '.yarnrc.yml'),
  manager('bun', 'bun.lock', 'bun.lockb'),
  NPM,
  manager('deno', 'deno.lock'),
];
const RUSH: PackageManager = { lockfile: 'lockfile', command: 'rush update' };
const MAX_FOLDERS = 32;

/** Tells the package manager of a package.json that no lockfile covers, from the nearest folder that shows one. */
export function packageManagerOf({ path }: SourceFile, tree: FileTree): PackageManager {
  const prefixes = foldersAbove(path).map((folder) => `${folder}/`);
  for (const prefix of [...prefixes.slice(0, MAX_FOLDERS), '']) {
    if (tree.has(`${prefix}rush.json`)) return RUSH;
    const declared = declaredManager(`${prefix}package.json`, tree);
    const found =
      MANAGERS.find(({ name }) => name === declared) ??
      MANAGERS.find(({ files }) => files.some((name) => tree.has(prefix + name)));
    if (found) return found;
  }
  return NPM;
}

function declaredManager(path: string, tree: FileTree): string | undefined {
  try {
    const file = tree.has(path) ? tree.find(path) : undefined;
    const { packageManager, devEngines } = file ? tree.parse(file, readPackageJson) : {};
    const [engine] = isJsonObject(devEngines) ? [devEngines.packageManager].flat() : [];
    return specifierText(packageManager ?? (isJsonObject(engine) ? engine.name : '')).split('@', 1)[0];
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
