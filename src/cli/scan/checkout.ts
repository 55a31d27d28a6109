import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Lists the folder and its parents up to the root of its git checkout. Outside a checkout, the list is empty. */
export function foldersUpToCheckout(folder: string): string[] {
  const folders = [folder];
  for (let at = folder; !existsSync(join(at, '.git')); folders.push((at = dirname(at)))) {
    if (dirname(at) === at) return [];
  }
  return folders;
}

const IMPLICIT_IMPORTS = ['Directory.Build.props', 'Directory.Build.targets', 'Directory.Packages.props'];

/** Lists the folder and its parents up to the highest that holds a file which MSBuild imports by itself. */
export function foldersUpToBuildRoot(folder: string): string[] {
  const folders = [folder];
  for (let at = folder; dirname(at) !== at;) folders.push((at = dirname(at)));
  const highest = folders.findLastIndex((at) => IMPLICIT_IMPORTS.some((name) => existsSync(join(at, name))));
  return folders.slice(0, highest + 1);
}
