// Gathers the graph of a Yarn, pnpm or Bun lockfile, and what is wrong with it.
import semver from 'semver';
import { listSome } from '../../model/excerpt.js';
import { checkPackageCount } from '../../model/file-failures.js';
import type { DeclaringFile, Notice, ParsedManifest } from '../../model/manifest.js';
import { isJsonObject, type JsonObject } from '../../model/read-json.js';
import { flattenGraph, type GraphNode, type GraphRoot, type Resolution } from '../../model/resolution-graph.js';
import { declarationsOf, specifierText } from './declarations.js';
import { invalidEntry, type Locked } from './lock-entry.js';
import { followAlias, MAX_RANGE_LENGTH } from './specifier.js';

const LENIENT = { loose: true, includePrerelease: true };

/** `name@rest`, where a scope's `@` is part of the name and the rest may hold more. */
export function splitDescriptor(descriptor: string): [name: string, rest: string] {
  const at = descriptor.indexOf('@', 1);
  return at === -1 ? [descriptor, ''] : [descriptor.slice(0, at), descriptor.slice(at + 1)];
}

/** The packages that override tables name last, as in `a/b`, `a>b@1` and `@scope/b`. */
export function overriddenNames(...tables: unknown[]): Set<string> {
  const names = new Set<string>();
  for (const selector of tables.filter(isJsonObject).flatMap((table) => Object.keys(table))) {
    const found = selector.slice(0, MAX_RANGE_LENGTH).match(/(?<=^|[/>])(?:@[\w.~-]+\/)?[a-z\d][\w.~-]*/gi) ?? [];
    const name = found.findLast((each) => !semver.validRange(each)) ?? found.at(-1);
    if (name) names.add(name);
  }
  return names;
}

/** Returns false only when the range surely rules the package out, which a tag or an address never does. */
export function allows(declaredName: string, range: string, locked: Resolution): boolean {
  if (locked.kind !== 'package') return true;
  const { name, specifier } = followAlias(declaredName, range.trim());
  if (specifier.length > MAX_RANGE_LENGTH || semver.validRange(specifier, LENIENT) === null) return true;
  return name === locked.name && semver.satisfies(locked.version, specifier, LENIENT);
}

export class LockBuilder {
  readonly nodes: GraphNode[] = [];
  readonly roots: GraphRoot[] = [];
  readonly notices: Notice[] = [];
  rootsPartial = false;
  private readonly lost: string[] = [];
  private readonly drifted: string[] = [];
  private readonly mismatched: string[] = [];

  /** `remedy` is what brings the lockfile up to date. */
  constructor(
    private readonly path: string,
    private readonly remedy: string,
  ) {}

  add(locked: Locked, place = 0, integrity?: unknown): GraphNode {
    if (locked.kind === 'package' && locked.mismatched) this.mismatched.push(locked.name);
    const hashes = typeof integrity === 'string' && /^sha\d+-/.test(integrity) ? integrity : undefined;
    const node = { locked, place, requires: [], integrity: hashes };
    this.nodes.push(node);
    return node;
  }

  /** The keys and values of a table of dependencies. One of another shape is reported, as it may hide some. */
  table(owner: string, value: unknown): [string, unknown][] {
    if (isJsonObject(value)) return Object.entries(value);
    if (value != null && value !== '') this.add(invalidEntry(`${owner} dependencies`));
    return [];
  }

  /** Something requires this package, and the file does not hold it. */
  lacks(name: string): void {
    this.lost.push(name);
  }

  /** The project declares this package, and the file does not hold it. */
  lacksDeclared(name: string, requested: string): void {
    this.lacks(name);
    this.add({ kind: 'unresolved', id: name, requested, reason: 'no-version' });
  }

  /** Records what a package.json declares and the lockfile lacks, or locks at a version that is not allowed. */
  compare(manifest: JsonObject, locked: ReadonlyMap<string, GraphNode | undefined>, overridden: Set<string>): void {
    const fits = new Map<string, boolean>();
    for (const { name, specifier, section } of declarationsOf(manifest)) {
      if (section === 'peerDependencies' || overridden.has(name)) continue;
      const range = specifierText(specifier);
      const node = locked.get(name);
      // For a name that is in two sections, either may satisfy.
      if (node) fits.set(name, fits.get(name) === true || allows(name, range, node.locked));
      else if (!locked.has(name) && section !== 'optionalDependencies') this.lacksDeclared(name, range);
    }
    for (const [name, fit] of fits) if (!fit) this.drifted.push(name);
  }

  finish(file: DeclaringFile): ParsedManifest {
    const flat = flattenGraph('npm', file, this);
    checkPackageCount(new Set(flat.dependencies.map(({ name, version }) => `${name}@${version}`)).size, this.path);
    const notices = [...this.notices];
    const say = (code: string, names: readonly string[], cause: string, advice: string): void => {
      if (names.length === 0) return;
      notices.push({ code, message: `${this.path} ${cause}: ${listSome(names)}. ${advice}.`, incomplete: true });
    };
    say('lockfile-out-of-date', this.lost, 'lacks packages that the project or its packages require', this.remedy);
    say('lockfile-out-of-date', this.drifted, 'locks versions that package.json does not allow', this.remedy);
    say(
      'resolved-mismatch',
      this.mismatched,
      'downloads another package or version than the one that was checked',
      'Find out who changed these entries, and regenerate the lockfile',
    );
    return { ...flat, notices };
  }
}
