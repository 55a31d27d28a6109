import { fsyncSync } from 'node:fs';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { syncFolder } from '../../disk/sync-to-disk.js';

interface FileNode {
  readonly parent: FileNode;
  readonly isFolder: boolean;
}

/** The part of Emscripten's Node file system that is used here. PGlite publishes no type for it. */
interface EmscriptenNodeFs {
  readonly stream_ops: { fsync?: (stream: { node: FileNode; nfd: number }) => number };
  realPath(node: FileNode): string;
  /** Turns Node's errors into error numbers, so that PostgreSQL sees a failed sync and stops. */
  tryFSOperation<Result>(operation: () => Result): Result;
}

/**
 * PGlite's file system ignores `fsync`. This one passes it on, from before PostgreSQL starts, so crash recovery is
 * covered too. `fdatasync` has no such hook, which is why `wal_sync_method` must be `fsync`.
 */
export class DurableFileSystem extends NodeFS {
  override async init(...given: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...given);
    const addHook = (module: object): void => addFsync((module as { NODEFS: EmscriptenNodeFs }).NODEFS);
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), addHook] } };
  }
}

function addFsync(files: EmscriptenNodeFs): void {
  const synced = new WeakSet<FileNode>();
  files.stream_ops.fsync = ({ node, nfd }) =>
    files.tryFSOperation(() => {
      if (node.isFolder) syncFolder(files.realPath(node));
      else fsyncSync(nfd);
      // PostgreSQL does not sync the name of a table's new file, and not every file system does that by itself.
      if (!synced.has(node)) syncFolder(files.realPath(node.parent));
      synced.add(node);
      return 0;
    });
}
