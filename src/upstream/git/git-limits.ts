import { LIMITS } from '../../core/model/limits.js';
import { MEGABYTE } from '../../core/model/units.js';

/** Past `fileBytes` a file is skipped; past any other limit the fetch fails. */
export const GIT_LIMITS = {
  timeoutMs: 180_000,
  refsBytes: 64 * MEGABYTE,
  downloadBytes: 200 * MEGABYTE,
  inflatedBytes: 1024 * MEGABYTE,
  objectBytes: 200 * MEGABYTE,
  entries: 500_000,
  fileBytes: LIMITS.manifestBodyBytes,
  /** The total size of all the files that are read. */
  textBytes: 128 * MEGABYTE,
};

export type GitLimits = Readonly<typeof GIT_LIMITS>;
