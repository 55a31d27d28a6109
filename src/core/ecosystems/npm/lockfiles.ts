import type { SourceFile } from '../../model/audit-request.js';
import { Failure } from '../../model/errors.js';
import { pathMatcher, type FilePatterns } from '../../model/file-patterns.js';
import type { FileTree } from '../../model/file-tree.js';
import type { ManifestParser } from '../../model/manifest.js';
import { readBunLock } from './bun-lock.js';
import type { ParsedLock } from './lock-comparison.js';
import { oncePerTree, type LockedFolder } from './locked-project.js';
import { readPackageLock } from './package-lock.js';
import { readPnpmLock } from './pnpm-lock.js';
import { isBerryLock } from './workspace-members.js';
import { readBerryLock } from './yarn-berry.js';
import { readClassicLock } from './yarn-classic.js';

interface LockFormat extends FilePatterns {
  readonly label?: string;
  readonly read: (tree: FileTree, source: SourceFile) => ParsedLock;
}

const format = (
  patterns: Omit<LockFormat, 'read'>,
  read: (source: SourceFile, tree: FileTree) => ParsedLock,
): LockFormat => ({
  ...patterns,
  read: oncePerTree((tree, source: SourceFile) => read(source, tree)),
});

const FORMATS = [
  format({ files: ['package-lock.json', 'npm-shrinkwrap.json'], companions: ['rush.json'] }, readPackageLock),
  format({ files: ['yarn.lock'], companions: ['.yarnrc.yml'] }, (source, tree) =>
    (isBerryLock(source) ? readBerryLock : readClassicLock)(source, tree),
  ),
  format({ files: ['pnpm-lock.yaml'], companions: ['pnpm-workspace.yaml', 'pnpm-config.json'] }, readPnpmLock),
  format({ files: ['bun.lock', 'bun.lockb'], label: 'bun.lock' }, readBunLock),
];

/** These formats cover the package.json beside them, and those of their workspaces. */
export const LOCKFILE_PARSERS: readonly ManifestParser[] = FORMATS.map(({ read, ...patterns }) => ({
  ...patterns,
  extract: (source, { tree }) => read(tree, source),
}));

/** The folders whose dependencies a tree's lockfiles hold, by the path of their package.json. */
export const lockedFolders = oncePerTree<void, ReadonlyMap<string, LockedFolder>>((tree) => {
  const isAudited = (path: string): boolean =>
    !/(?:^|\/)node_modules\//i.test(path) &&
    !(/package-lock\.json$/i.test(path) && tree.has(path.replace(/[^/]+$/, 'npm-shrinkwrap.json')));
  const folders = FORMATS.flatMap(({ files, read }) =>
    tree.manifestPaths
      .filter(pathMatcher(files))
      .filter(isAudited)
      .flatMap((path) => {
        try {
          return read(tree, tree.get(path)).folders;
        } catch (error) {
          // Auditing the lockfile reports what is wrong with it.
          if (error instanceof Failure) return [];
          throw error;
        }
      }),
  );
  const workspacesLast = folders.sort((a, b) => Number(a.isWorkspace) - Number(b.isWorkspace));
  return new Map(workspacesLast.map((folder) => [folder.path, folder]));
});
