import type { Ecosystem, PackageRef } from './ecosystem.js';
import type { Notice, Origin } from './manifest.js';
import type { PackageSource, Unresolved, UnresolvedReason } from './audit-result.js';
import type { UnlockedPackages } from './unlocked.js';

/** One distinct name and version, with what all its copies have in common. */
export interface InventoryPackage extends PackageRef {
  /** `tarball` only if every copy is one. */
  readonly origin: Origin;
  /** True if any copy is. */
  readonly direct: boolean | null;
  /** True only if every copy is. */
  readonly dev: boolean | null;
  /** The licence that a manifest records. */
  readonly license: string | null;
  /** The archive's hashes in Subresource Integrity form, from the first copy of this origin that has any. */
  readonly integrity?: string;
  /** Present only if the runtime supersedes every copy. */
  readonly frameworkProvided?: true;
  /** Present if any copy ships inside another package's archive. */
  readonly bundled?: true;
  /** Present only if no copy comes from a package manager's own file, so that a registry has to confirm it. */
  readonly unconfirmed?: true;
  readonly sources: readonly PackageSource[];
}

/**
 * One manifest's dependency graph. Its nodes are copies and not packages, since two copies of one version may require
 * different things, and a chain through both would exist nowhere.
 */
export interface ManifestGraph {
  /** For each node, its index in the inventory's `packages`. */
  readonly packages: readonly number[];
  /** For each node, the nodes that it requires. */
  readonly edges: readonly (readonly number[])[];
  /** The nodes of the direct dependencies. */
  readonly roots: readonly number[];
}

export interface ManifestRecord {
  readonly path: string;
  /** True only if every package that it installs is in the inventory, so that one which is absent is really gone. */
  readonly complete: boolean;
  /** The lockfile or project that was audited in its place. */
  readonly coveredBy?: string;
  /** Other files that its packages come from, such as Directory.Packages.props or an assets file. */
  readonly declaredIn?: readonly string[];
  /** Why some of its dependencies were not checked. */
  readonly unresolved?: readonly UnresolvedReason[];
}

/** What a project installs. It is plain data, so it can be stored and matched again without its manifests. */
export interface Inventory {
  readonly ecosystems: readonly Ecosystem[];
  /** By path, the unreadable and skipped ones included. */
  readonly manifests: readonly ManifestRecord[];
  /** By ecosystem, then name, then version. */
  readonly packages: readonly InventoryPackage[];
  /** One for each manifest that holds a graph. */
  readonly graphs: readonly ManifestGraph[];
  readonly unresolved: readonly Unresolved[];
  /** Absent when there are none. */
  readonly unlocked?: UnlockedPackages;
  readonly notices: readonly Notice[];
}

/** Gives the sources of some of an inventory's packages with their lines, in the same order. */
export type LocatePackages = (indexes: readonly number[]) => (readonly PackageSource[])[];

/** For each package, the ascending indexes of those that any of its copies requires; null where no manifest told. */
export function requirementsOf({ packages, graphs }: Inventory): (readonly number[] | null)[] {
  const required = packages.map((): Set<number> | null => null);
  for (const graph of graphs) {
    graph.packages.forEach((index, node) => {
      const targets = (required[index] ??= new Set());
      for (const target of graph.edges[node] ?? []) targets.add(graph.packages[target] ?? index);
      targets.delete(index);
    });
  }
  return required.map((targets) => targets && [...targets].sort((a, b) => a - b));
}
