import type { Ecosystem } from './ecosystem.js';

/** A package that an install may bring, and that its package manager leaves out of the lockfile on purpose. */
export interface UnlockedPackage {
  readonly ecosystem: Ecosystem;
  readonly name: string;
  /** In the ecosystem's syntax, and `*` where the file does not tell. */
  readonly range: string;
  /** `dev` is for a development dependency of a folder that is installed as a package. */
  readonly cause: 'bundled' | 'peer' | 'optional' | 'dev';
  /** The package that bundles it or has it as a peer. */
  readonly by?: string;
  /** The file that names it. */
  readonly path: string;
}

export interface UnlockedPackages {
  readonly packages: readonly UnlockedPackage[];
  /** The policy's ignores, which is how an owner says that the installed copy is not affected. */
  readonly ignores?: readonly { readonly id: string; readonly package?: string; readonly expires?: string }[];
}
