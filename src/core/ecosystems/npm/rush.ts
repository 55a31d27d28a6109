// Rush keeps its lockfiles in common/config, and installs from a copy in common/temp: https://rushjs.io/pages/advanced/config_files/
import type { SourceFile } from '../../model/audit-request.js';
import { folderOf } from '../../model/paths.js';
import { isJsonObject, type JsonObject } from '../../model/read-json.js';

/** Without workspaces, Rush locks each project as a tarball in this scope. */
export const RUSH_SCOPE = '@rush-temp/';

const LOCK_FOLDER = /(?<=^|\/)common\/config\/(?:rush|subspaces(\/[^/]+))(?:\/variants\/[^/]+)?$/i;

export interface RushLayout {
  /** The folder of rush.json. It is empty, or ends in a slash. */
  readonly root: string;
  /** The folder from which the lockfile's paths start. */
  readonly installFolder: string;
}

export function rushLayoutOf({ path }: SourceFile): RushLayout | undefined {
  const match = LOCK_FOLDER.exec(folderOf(path));
  if (!match) return undefined;
  const root = path.slice(0, match.index);
  return { root, installFolder: `${root}common/temp${match[1] ?? ''}` };
}

export interface RushProject {
  readonly name: string;
  readonly folder: string;
}

/** The projects of a rush.json by their names in `RUSH_SCOPE`, where Rush numbers those that differ only in scope. */
export function rushProjects({ projects }: JsonObject): Map<string, RushProject> {
  const listed = (Array.isArray(projects) ? projects : [])
    .filter(isJsonObject)
    .flatMap(({ packageName: name, projectFolder: folder }) =>
      typeof name === 'string' && typeof folder === 'string' ? { name, folder } : [],
    )
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));
  const counts = new Map<string, number>();
  return new Map(
    listed.map((project) => {
      const unscoped = project.name.slice(project.name.indexOf('/') + 1);
      const count = (counts.get(unscoped) ?? 0) + 1;
      counts.set(unscoped, count);
      return [`${RUSH_SCOPE}${unscoped}${count > 1 ? `-${count}` : ''}`, project];
    }),
  );
}
