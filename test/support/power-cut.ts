import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from './storage.js';

const RECORDER = fileURLToPath(new URL('record-syncs.cjs', import.meta.url));
const { identityOf } = createRequire(import.meta.url)(RECORDER);

/** A folder on the worst disk that POSIX allows: a power cut leaves only the content and the names that were synced. */
export class ForgetfulDisk {
  readonly scratch = scratchFolder();
  readonly root = join(this.scratch, 'root');
  readonly record = join(this.scratch, 'record');
  /** For the processes that write to it. */
  readonly env = { NODE_OPTIONS: `--require ${JSON.stringify(RECORDER)}`, SYNC_RECORD: this.record };
  private cuts = 0;

  constructor() {
    for (const folder of [this.root, this.record]) mkdirSync(folder);
  }

  /** A new folder with what a power cut would leave of `root` now. */
  afterPowerCut() {
    const folder = join(this.scratch, `cut-${++this.cuts}`);
    this.rebuild(identityOf(this.root), folder);
    return folder;
  }

  remove() {
    rmSync(this.scratch, { recursive: true, force: true });
  }

  private rebuild(identity, path) {
    const copy = join(this.record, identity);
    if (!identity.endsWith('.folder')) return existsSync(copy) ? copyFileSync(copy, path) : writeFileSync(path, '');
    mkdirSync(path, { mode: 0o700 });
    const entries = existsSync(copy) ? JSON.parse(readFileSync(copy, 'utf8')) : [];
    for (const [name, entry] of entries) this.rebuild(entry, join(path, name));
  }
}
