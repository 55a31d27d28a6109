// pnpm takes a package.yaml or a package.json5 where a folder has no package.json.
import type { FilePatterns } from '../../model/file-patterns.js';

/** In the order in which pnpm looks for them. */
export const PNPM_MANIFESTS = ['package.json', 'package.json5', 'package.yaml'];

const HASKELL_KEY = '(?:library|executables?|ghc-options) *:';
const DEPENDENCY_MAP = String.raw`(?:d|devD|optionalD|peerD)ependencies *:(?!\s*[-[])`;

export const OTHER_PNPM_MANIFESTS: readonly FilePatterns[] = [
  { files: ['package.json5'] },
  // Other programs have a package.yaml too, above all Haskell's hpack.
  {
    files: ['package.yaml'],
    containing: String.raw`^(?!(?:[^]*[\r\n])?${HASKELL_KEY})(?:[^]*[\r\n])?${DEPENDENCY_MAP}`,
  },
];
