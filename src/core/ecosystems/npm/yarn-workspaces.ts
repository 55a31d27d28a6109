// Finds the package.json files of a Yarn 1 project's workspaces among the companions.
import type { SourceFile } from '../../model/audit-request.js';
import { baseName, folderOf, type FileTree } from '../../model/file-tree.js';
import { isJsonObject, type JsonObject } from '../../model/read-json.js';
import { readPackageJson } from './declarations.js';
import { workspaceTest } from './workspace-members.js';

export interface Workspaces {
  readonly members: readonly JsonObject[];
  /** False when the root has workspaces and none was sent. */
  readonly seen: boolean;
}

export function workspacesOf(root: JsonObject, lockfile: SourceFile, tree: FileTree): Workspaces {
  const patterns = isJsonObject(root.workspaces) ? root.workspaces.packages : root.workspaces;
  if (!Array.isArray(patterns) || patterns.length === 0) return { members: [], seen: true };
  const isWorkspace = workspaceTest(lockfile.path, tree);
  const prefix = lockfile.path.slice(0, -baseName(lockfile.path).length).toLowerCase();
  const members = tree.paths.flatMap((path) => {
    if (baseName(path).toLowerCase() !== 'package.json' || !path.toLowerCase().startsWith(prefix)) return [];
    const folder = folderOf(path.slice(prefix.length));
    const isMember = folder !== '' && !folder.includes('node_modules/') && isWorkspace(folder);
    const file = isMember ? tree.find(path) : undefined;
    return file ? [readPackageJson(file)] : [];
  });
  return { members, seen: members.length > 0 };
}
