// Preloaded into a process and its threads, this copies aside whatever they sync. See power-cut.ts.
const fs = process.getBuiltinModule('node:fs');
const { syncBuiltinESMExports } = process.getBuiltinModule('node:module');
const { join } = process.getBuiltinModule('node:path');

const { openSync, fsyncSync } = fs;
const { open } = fs.promises;
const paths = new Map();

/** A file keeps its identity through a rename. Its time of birth tells it from an earlier one with the same inode. */
function identityOf(path) {
  const stats = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino}-${stats.birthtimeNs}${stats.isDirectory() ? '.folder' : ''}`;
}

function record(path) {
  const copy = join(process.env.SYNC_RECORD, identityOf(path));
  if (copy.endsWith('.folder')) {
    const entries = fs.readdirSync(path).map((name) => [name, identityOf(join(path, name))]);
    fs.writeFileSync(`${copy}.new`, JSON.stringify(entries.filter(([, identity]) => identity)));
  } else fs.copyFileSync(path, `${copy}.new`);
  fs.renameSync(`${copy}.new`, copy);
}

if (process.env.SYNC_RECORD) {
  fs.openSync = (path, ...rest) => {
    const descriptor = openSync(path, ...rest);
    paths.set(descriptor, path);
    return descriptor;
  };
  fs.fsyncSync = (descriptor) => {
    fsyncSync(descriptor);
    record(paths.get(descriptor));
  };
  fs.promises.open = async (path, ...rest) => {
    const file = await open(path, ...rest);
    const sync = file.sync.bind(file);
    return Object.assign(file, { sync: () => sync().then(() => record(path)) });
  };
  syncBuiltinESMExports();
}

module.exports = { identityOf };
