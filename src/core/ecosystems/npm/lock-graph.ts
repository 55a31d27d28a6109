import { isJsonObject } from '../../model/read-json.js';
import { findInstall, type Install, type InstallTree } from './install-tree.js';

/** A name that an install's `dependencies` hold and that it cannot find. */
export interface UnmetRequirement {
  readonly install: Install;
  readonly name: string;
}

export interface LockGraph {
  /** For each install, the places of those that it requires. */
  readonly requirements: readonly (readonly number[])[];
  readonly unmet: readonly UnmetRequirement[];
}

const NONE: readonly number[] = [];

export function readLockGraph(tree: InstallTree): LockGraph {
  const unmet: UnmetRequirement[] = [];
  const follow = (install: Install, names: unknown, places: number[], mustExist: boolean): void => {
    if (!isJsonObject(names)) return;
    const scope = tree.scopeOf(install);
    for (const name in names) {
      const target = findInstall(scope, name);
      if (!target && mustExist) unmet.push({ install, name });
      if (target && target !== install) places.push(target.place);
    }
  };

  const requirements = tree.installs.map((install) => {
    const { entry } = install;
    if (!isJsonObject(entry)) return NONE;
    const places: number[] = [];
    if (tree.layout === 'nested') {
      // `requires` does not tell optional names from the rest.
      follow(install, entry.requires, places, false);
      return places;
    }
    follow(install, entry.dependencies, places, true);
    const plain = places.length;
    follow(install, entry.optionalDependencies, places, false);
    follow(install, entry.peerDependencies, places, false);
    return plain > 0 && places.length > plain ? [...new Set(places)] : places;
  });
  return { requirements, unmet };
}

/** The graph among the installs at `places`, by their index in that list. The rest, such as links, drop out. */
export function edgesAmong(places: readonly number[], { requirements }: LockGraph): readonly (readonly number[])[] {
  if (places.length === requirements.length) return requirements;
  const indexOf = new Int32Array(requirements.length).fill(-1);
  places.forEach((place, index) => (indexOf[place] = index));
  return places.map((place) =>
    (requirements[place] ?? NONE).map((target) => indexOf[target] ?? -1).filter((index) => index !== -1),
  );
}
