// What one build of a project asks restore for, in the form in which it is compared with a lock or assets file.
import { baseName } from '../../../model/paths.js';
import { withoutExtension } from '../msbuild/functions.js';
import type { PackageItem } from '../msbuild/package-items.js';
import { type Build, type ProjectNode, takesPackages } from '../msbuild/project-graph.js';
import { type Budget, splitList } from '../msbuild/values.js';
import { attribute } from '../msbuild/workspace.js';
import { isPackageId } from '../package-id.js';
import { faultOf } from '../package-list.js';

export interface Place {
  readonly path: string;
  readonly line: number;
}

export interface Declared {
  readonly id: string;
  /** Those that could be worked out, which may be none. */
  readonly ranges: readonly string[];
  readonly direct: boolean;
  /** An SDK adds it. Whether it does, and in which version, depends on the SDK that restores. */
  readonly implicit?: boolean;
  /** The reference itself, or the reference to the project that brings it. */
  readonly place: Place;
}

export interface Declarations {
  readonly build: Build;
  readonly packages: readonly Declared[];
  readonly pins: readonly Declared[];
  /** The ids that any of the project files references, under whatever condition, in lower case. */
  readonly mentioned: ReadonlySet<string>;
  /** The ids, in lower case, that an SDK adds in a version that the project does not show. */
  readonly chosenBySdk: ReadonlySet<string>;
  /** How many referenced projects were read. */
  readonly projectCount: number;
  /** The names of those that are not among the files. */
  readonly missingProjects: readonly string[];
  /** False if something that could not be read or worked out may add references. */
  readonly isWhole: boolean;
}

function declared({ id, ranges, written, ...item }: PackageItem, from?: Place): Declared {
  const place = from ?? { path: item.path, line: item.line };
  return { id, ranges: ranges.filter((range) => !faultOf(id, range, written)), direct: !from, place };
}

/** Every project above a build asks for its references again. */
const idsByBuild = new WeakMap<Build, { own: ReadonlySet<string>; implicit: ReadonlySet<string> }>();

function idsIn(build: Build): { own: ReadonlySet<string>; implicit: ReadonlySet<string> } {
  const read = (implicit: boolean): Set<string> =>
    new Set(
      build.evaluation.itemGroups
        .flatMap(({ element, isImplicit = false }) => (isImplicit === implicit ? element.children : []))
        .filter(({ name }) => /^(?:Global)?Package(?:Reference|Download)$/i.test(name))
        .flatMap((item) => splitList(attribute(item, 'Include')?.toLowerCase() ?? '')),
    );
  const ids = idsByBuild.get(build) ?? { own: read(false), implicit: read(true) };
  idsByBuild.set(build, ids);
  return ids;
}

function referenceOf(build: Build, item: PackageItem, from?: Place): Declared {
  const { own, implicit } = idsIn(build);
  const key = item.id.toLowerCase();
  return { ...declared(item, from), implicit: implicit.has(key) && !own.has(key) };
}

export function declarationsOf(root: ProjectNode, budget: Budget): Declarations {
  const { build } = root;
  const reached = new Map<ProjectNode, Place>(root.referenced.map(({ link, node }) => [node, link.from]));
  const packages = build.references.map((item) => referenceOf(build, item));
  for (const [node, from] of reached) {
    budget.spend(0, node.referenced.length + node.build.references.length);
    for (const item of node.build.references) if (!item.isPrivate) packages.push(referenceOf(node.build, item, from));
    for (const each of node.referenced) if (!reached.has(each.node)) reached.set(each.node, from);
  }
  const nodes = [root, ...reached.keys()];
  const missing = [...new Set(nodes.flatMap((node) => node.missing))];
  const isRead = ({ build: each }: ProjectNode): boolean =>
    each.evaluation.missingImports.size === 0 &&
    each.evaluation.sdks.every(({ kind }) => kind?.installed) &&
    !each.evaluation.usesPaket &&
    (each.links.length === 0 || takesPackages(each));
  let mentioned: Set<string> | undefined;
  return {
    build,
    packages: packages.filter(({ id }) => isPackageId(id)),
    pins: build.pins.map((item) => declared(item)),
    get mentioned() {
      return (mentioned ??= new Set(nodes.flatMap((node) => [...idsIn(node.build).own])));
    },
    chosenBySdk: new Set(nodes.flatMap((node) => node.build.chosenBySdk.map((id) => id.toLowerCase()))),
    projectCount: new Set(nodes.map((node) => node.build.evaluation.project.path)).size - 1,
    missingProjects: missing.map((path) => withoutExtension(baseName(path))),
    isWhole:
      build.framework !== undefined &&
      missing.length === 0 &&
      nodes.every(isRead) &&
      packages.every(({ ranges }) => ranges.length > 0),
  };
}
