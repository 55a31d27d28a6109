import type { ManifestParser } from '../../model/manifest.js';
import { isBerryLock } from './workspace-members.js';
import { readBerryLock } from './yarn-berry.js';
import { readClassicLock } from './yarn-classic.js';

export const yarnLockParser: ManifestParser = {
  files: ['yarn.lock'],
  extract: (source, { tree }) => (isBerryLock(source) ? readBerryLock(source, tree) : readClassicLock(source, tree)),
};
