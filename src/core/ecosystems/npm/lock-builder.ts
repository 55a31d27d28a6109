// Gathers the graph of a Yarn, pnpm or Bun lockfile.
import { checkPackageCount } from '../../model/file-failures.js';
import type { Notice } from '../../model/manifest.js';
import { isJsonObject } from '../../model/read-json.js';
import { fileWithLines, flattenGraph, type GraphNode, type GraphRoot } from '../../model/resolution-graph.js';
import { LockComparison, type ParsedLock } from './lock-comparison.js';
import { invalidEntry, type Locked } from './lock-entry.js';
import type { LockedProject } from './locked-project.js';
import type { Requirement } from './overrides.js';

export interface LockNode extends GraphNode {
  readonly locked: Locked;
}

/** The package that an entry stands for, as overrides name it. */
export function parentOf({ locked }: LockNode): Requirement['parent'] {
  return locked.kind === 'package' ? locked : { name: locked.kind === 'unresolved' ? locked.id : '' };
}

export class LockBuilder {
  readonly nodes: LockNode[] = [];
  readonly roots: GraphRoot[] = [];
  readonly notices: Notice[] = [];
  readonly comparison: LockComparison;
  rootsPartial = false;
  private readonly mismatched: string[] = [];

  constructor(readonly project: LockedProject) {
    this.comparison = new LockComparison(project);
  }

  add(locked: Locked, place = 0, integrity?: unknown): LockNode {
    if (locked.kind === 'package' && locked.mismatched) this.mismatched.push(locked.name);
    const hashes = typeof integrity === 'string' && /^sha\d+-/.test(integrity) ? integrity : undefined;
    const node = { locked: this.project.adopt(locked), place, requires: [], integrity: hashes };
    this.nodes.push(node);
    return node;
  }

  /** The keys and values of a table of dependencies. One of another shape is reported, as it may hide some. */
  table(owner: string, value: unknown): [string, unknown][] {
    if (isJsonObject(value)) return Object.entries(value);
    if (value != null && value !== '') this.add(invalidEntry(`${owner} dependencies`));
    return [];
  }

  finish(): ParsedLock {
    const { path } = this.project.lockfile;
    const flat = flattenGraph('npm', fileWithLines(path), this);
    checkPackageCount(new Set(flat.dependencies.map(({ name, version }) => `${name}@${version}`)).size, path);
    return this.comparison.finish({ ...flat, notices: this.notices }, this.mismatched);
  }
}
