import { MEGABYTE } from './units.js';

/** Input past one of these is refused. */
export const LIMITS = {
  manifestBodyBytes: 32 * MEGABYTE,
  publicBodyBytes: 5 * MEGABYTE,
  bodyBytes: 256 * 1024,
  /** Fits the longest email address and password even when every character is escaped. */
  loginBodyBytes: 16 * 1024,
  files: 2_000,
  packages: 50_000,
  /** Vulnerabilities in one audit, counted for each version of a package. */
  findings: 25_000,
  nesting: 200,
} as const;
