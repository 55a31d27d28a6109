import type { SkippedFile } from '../model/audit-request.js';
import { listSome } from '../model/excerpt.js';
import { folderOf } from '../model/file-tree.js';
import type { Notice } from '../model/manifest.js';
import { isPackagesConfig } from '../ecosystems/nuget/definition.js';
import type { Inventory } from '../model/inventory.js';

const NAMED_IN_FULL = 20;
const MSBUILD_IMPORT = /\.(?:props|targets)$/i;
const PROJECT = /(?:proj|\.msbuild|\.cs)$/i;

/**
 * Makes an inventory own up to skipped files. MSBuild reads some files without a project naming them, so the projects
 * in and below the folder of such a file no longer prove that a package is gone.
 */
export function withSkippedFiles(inventory: Inventory, skipped: readonly SkippedFile[]): Inventory {
  if (skipped.length === 0) return inventory;
  const implied = skipped.filter(({ path }) => MSBUILD_IMPORT.test(path) || isPackagesConfig(path));
  const folders = new Set(implied.map(({ path }) => folderOf(path)));
  const isAffected = (path: string): boolean =>
    path !== '' && (folders.has(folderOf(path)) || isAffected(folderOf(path)));
  const manifests = [
    ...inventory.manifests.map((record) =>
      PROJECT.test(record.path) && isAffected(record.path) ? { ...record, complete: false } : record,
    ),
    ...skipped.map(({ path }) => ({ path, complete: false })),
  ].sort((a, b) => (a.path < b.path ? -1 : 1));

  const messages = skipped
    .slice(0, NAMED_IN_FULL)
    .map(({ path, reason }) => `${path} was not checked, because ${reason}.`);
  const rest = skipped.slice(NAMED_IN_FULL).map(({ path }) => path);
  if (rest.length > 0) messages.push(`Also not checked: ${listSome(rest)}.`);
  const notices = messages.map((message): Notice => ({ code: 'file-skipped', message, incomplete: true }));
  return { ...inventory, manifests, notices: [...inventory.notices, ...notices] };
}
