import { LIMITS } from '../../core/model/limits.js';

export const MEGABYTE = 1024 * 1024;

/** Past `fileBytes` a file is skipped; past any other limit the fetch fails. */
export const GIT_LIMITS = {
  timeoutMs: 180_000,
  refsBytes: 64 * MEGABYTE,
  downloadBytes: 200 * MEGABYTE,
  inflatedBytes: 1024 * MEGABYTE,
  objectBytes: 200 * MEGABYTE,
  entries: 500_000,
  fileBytes: LIMITS.manifestBodyBytes,
  /** Of all the files that are read. */
  textBytes: 128 * MEGABYTE,
};

export type GitLimits = Readonly<typeof GIT_LIMITS>;
