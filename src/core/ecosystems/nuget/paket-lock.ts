// https://fsprojects.github.io/Paket/lock-file.html
import type { SourceFile } from '../../model/audit-request.js';
import type { Coverage } from '../../model/ecosystem.js';
import { listSome } from '../../model/excerpt.js';
import { checkPackageCount, syntaxFailure } from '../../model/file-failures.js';
import { pathMatcher } from '../../model/file-patterns.js';
import type { FileTree } from '../../model/file-tree.js';
import type { ManifestParser, Notice, ParseContext, ParsedManifest } from '../../model/manifest.js';
import { folderOf } from '../../model/paths.js';
import { fileWithLines, flattenGraph, type GraphNode, type GraphRoot } from '../../model/resolution-graph.js';
import { isPackageId } from './package-id.js';
import {
  allowsVersion,
  MAIN_GROUP,
  paketDependenciesParser,
  pinnedVersion,
  readPaketDependencies,
} from './paket-dependencies.js';
import { normalizeNugetVersion } from './version.js';

const SECTION = /^(?:NUGET|GITHUB|GIST|GIT|HTTP)$/i;
const OPTION = /^([A-Z_-]+):(.*)/i;
const ENTRY = /^([^\s(]*)\s*(?:\(([^)]*)\))?/;

/** Paket resolves each group apart, so a package has one version in a group and may have another in the next. */
interface Group {
  /** It is locked for some frameworks only. */
  isRestricted: boolean;
  readonly packages: Map<string, GraphNode>;
  readonly requirements: { readonly from: GraphNode; readonly name: string; readonly isRestricted: boolean }[];
}

interface PaketLock {
  readonly groups: ReadonlyMap<string, Group>;
  readonly nodes: GraphNode[];
}

export const paketLockParser: ManifestParser = {
  // FAKE writes the second for a script that declares its packages inline.
  files: ['paket.lock', '*.fsx.lock'],
  label: 'paket.lock',
  ignoresFramework: true,
  extract,
};

const isPaketLock = pathMatcher(['paket.lock']);
const isPaketDependencies = pathMatcher(paketDependenciesParser.files);

/** A paket.lock covers the paket.dependencies beside it. Paket writes an empty one when there is nothing to lock. */
export function paketCoverage(paths: readonly string[], tree: FileTree): Coverage {
  const lockfiles = new Map(paths.filter(isPaketLock).map((path) => [folderOf(path), path]));
  const covered = new Map<string, string | null>();
  for (const path of paths.filter(isPaketDependencies)) {
    const lockfile = lockfiles.get(folderOf(path));
    if (lockfile && tree.isBlank(lockfile)) covered.set(lockfile, null);
    else if (lockfile) covered.set(path, lockfile);
  }
  return covered;
}

function extract(source: SourceFile, { tree }: ParseContext): ParsedManifest {
  const { groups, nodes } = readLock(source);
  const lost: string[] = [];
  const drifted: string[] = [];
  for (const { packages, requirements } of groups.values()) {
    for (const { from, name, isRestricted } of requirements) {
      const node = packages.get(name.toLowerCase());
      if (node) from.requires.push(node);
      else if (!isRestricted) lost.push(name);
    }
  }

  const declared = isPaketLock(source.path) ? tree.beside(source, 'paket.dependencies') : undefined;
  const roots: GraphRoot[] = declared ? [] : unrequired(nodes).map((node) => ({ node, dev: null }));
  for (const requirement of declared ? tree.parse(declared, readPaketDependencies).requirements : []) {
    const { group, name, constraint, isTool, isRestricted } = requirement;
    const node = groups.get(group)?.packages.get(name.toLowerCase());
    const dev = isTool || null;
    if (node) roots.push({ node, dev });
    const isInOrder = node
      ? node.locked.kind !== 'package' || allowsVersion(requirement, node.locked.version)
      : isRestricted && groups.get(group)?.isRestricted;
    if (isInOrder) continue;
    (node ? drifted : lost).push(name);
    // The next install takes a pinned version whatever is locked, so that version is checked too.
    const pinned = pinnedVersion(requirement);
    if (pinned) {
      const next = { locked: resolutionOf(name, pinned), place: 0, requires: [] };
      nodes.push(next);
      roots.push({ node: next, dev });
    } else if (!node) {
      const locked = { kind: 'unresolved', id: name, requested: constraint, reason: 'no-version' } as const;
      nodes.push({ locked, place: 0, requires: [] });
    }
  }

  const outOfDate = (cause: string, names: readonly string[]): Notice[] => {
    const message = `${source.path} ${cause}: ${listSome(names)}. Run paket install and audit the new lockfile.`;
    return names.length > 0 ? [{ code: 'lockfile-out-of-date', message, incomplete: true }] : [];
  };
  return {
    ...flattenGraph('nuget', fileWithLines(source.path), { nodes, roots, rootsPartial: !declared }),
    notices: [
      ...outOfDate('lacks packages that the project or its packages require', lost),
      ...outOfDate('locks versions that paket.dependencies does not allow', drifted),
    ],
  };
}

function unrequired(nodes: readonly GraphNode[]): GraphNode[] {
  const required = new Set(nodes.flatMap(({ requires }) => requires));
  return nodes.filter((node) => !required.has(node));
}

function readLock(source: SourceFile): PaketLock {
  const groups = new Map<string, Group>();
  const nodes: GraphNode[] = [];
  const groupNamed = (name: string): Group => {
    const named = groups.get(name) ?? { isRestricted: false, packages: new Map(), requirements: [] };
    groups.set(name, named);
    return named;
  };
  let group = groupNamed(MAIN_GROUP);
  let section = '';
  let last: { node: GraphNode; indent: number; isRestricted: boolean } | undefined;

  source.content.split(/\r\n?|\n/).forEach((line, index) => {
    const text = line.trim();
    if (text === '') return;
    const indent = line.search(/\S/);
    const [, option, value = ''] = OPTION.exec(text) ?? [];
    const startsGroup = /^GROUP\s+[^\s(]/i.test(text);
    if (startsGroup || (SECTION.test(text) && indent < 4)) {
      if (startsGroup) group = groupNamed(text.slice(5).trim().toLowerCase());
      [section, last] = [startsGroup ? '' : text.toUpperCase(), undefined];
    } else if (option !== undefined) {
      group.isRestricted ||= /^(?:restriction|framework)$/i.test(option);
      last = undefined;
      if (option.toLowerCase() !== 'remote' || section === 'NUGET') return;
      const requested = section.toLowerCase();
      const locked = { kind: 'unresolved', id: value.trim(), requested, reason: 'not-from-registry' } as const;
      nodes.push({ locked, place: index + 1, requires: [] });
    } else if (section === '' || indent === 0) {
      throw syntaxFailure(source, 'Paket lockfile text', 'a group, an option or a section was expected', index + 1);
    } else if (section === 'NUGET') {
      const [, name = '', version] = ENTRY.exec(text) ?? [];
      const isRestricted = group.isRestricted || text.includes(' - ');
      // What a package requires is indented further than the package.
      if (last && indent > last.indent) {
        group.requirements.push({ from: last.node, name, isRestricted: isRestricted || last.isRestricted });
        return;
      }
      last = { node: { locked: resolutionOf(name, version), place: index + 1, requires: [] }, indent, isRestricted };
      group.packages.set(name.toLowerCase(), last.node);
      nodes.push(last.node);
    }
  });
  checkPackageCount(nodes.length, source.path);
  return { groups, nodes };
}

/** Paket drops trailing zeros, so `4.3` is 4.3.0. */
function resolutionOf(name: string, written: string | undefined): GraphNode['locked'] {
  const version = normalizeNugetVersion(written ?? '');
  if (version !== undefined && isPackageId(name)) return { kind: 'package', name, version, origin: 'registry' };
  return { kind: 'unresolved', id: name, requested: written ?? '', reason: written ? 'invalid' : 'no-version' };
}
