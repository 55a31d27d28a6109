import type { ManifestParser } from '../../model/manifest.js';
import { readBerryLock } from './yarn-berry.js';
import { readClassicLock } from './yarn-classic.js';

export const yarnLockParser: ManifestParser = {
  files: ['yarn.lock'],
  extract: (source, { tree }) =>
    /^["']?__metadata["']?:/m.test(source.content) ? readBerryLock(source, tree) : readClassicLock(source, tree),
};
