import { DEFINITIONS } from '../ecosystems/index.js';
import { pathMatcher } from '../model/file-patterns.js';
import type { FileTree } from '../model/file-tree.js';
import { FILE_RULES } from './parse-manifest.js';
import { isOnlyNamed } from './unaudited-notices.js';

export interface Selection {
  /** These are sorted. A file of unknown kind is among them, so that it is recognised by its content or reported. */
  readonly audited: readonly string[];
  /** Maps each manifest that an audited one covers to the path of that one. */
  readonly coveredBy: ReadonlyMap<string, string>;
  /** Installed packages' own manifests, which say nothing of what the project installs. */
  readonly installed: readonly string[];
}

/** Chooses among a tree's manifests, as if those in `unreadable` were not there. All files remain companions. */
export function selectManifests(tree: FileTree, unreadable: ReadonlySet<string> = new Set()): Selection {
  const installed = new Set(tree.manifestPaths.filter((path) => FILE_RULES.isInstalled(path)));
  const paths = tree.manifestPaths
    .filter((path) => !unreadable.has(path) && !installed.has(path) && FILE_RULES.roleOf(path) !== 'companion')
    .filter((path) => !isOnlyNamed(path, tree))
    .sort();
  const covered = new Map(
    Object.values(DEFINITIONS).flatMap((definition) => {
      const isOwn = pathMatcher(definition.parsers.flatMap(({ files }) => files));
      return [...(definition.coverage?.(paths.filter(isOwn), tree) ?? [])];
    }),
  );
  return {
    audited: paths.filter((path) => !covered.has(path)),
    coveredBy: new Map([...covered].filter((entry): entry is [string, string] => entry[1] !== null)),
    installed: [...installed],
  };
}
