const MEGABYTE = 1024 * 1024;

/** Input past one of these is refused. */
export const LIMITS = {
  manifestBodyBytes: 32 * MEGABYTE,
  publicBodyBytes: 5 * MEGABYTE,
  bodyBytes: MEGABYTE,
  files: 2_000,
  packages: 50_000,
  nesting: 200,
} as const;
