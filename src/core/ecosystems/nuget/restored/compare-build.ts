// Decides whether restoring a build today could give a package that a lock or assets file does not hold.
import { frameworkName } from '../framework.js';
import { isKnown } from '../msbuild/values.js';
import { type NugetBound, parseNugetRange } from '../version-range.js';
import { nugetVersions } from '../version.js';
import type { Declarations, Declared } from './declared-packages.js';
import { addTo, keyOf, type RecordedGraph, type RecordedRequest, requirementsOf } from './recorded-graph.js';

/** The references that the .NET SDK adds, which a lock file does not tell from the project's own. */
const FROM_SDK =
  /^(?:netstandard\.library|fsharp\.core|microsoft\.(?:netcore|aspnetcore\.(?:app|all)|net|netframework|dotnet\.ilcompiler|maui)(?:\..*)?)$/;
const SDK_VERSION_PROPERTIES = [
  'RuntimeFrameworkVersion',
  'NETStandardImplicitPackageVersion',
  'FSharpCoreImplicitPackageVersion',
];
/** Restore leaves out such a package of a referenced project if one of the shared frameworks supplies it. */
const MAY_BE_PRUNED =
  /^(?:system|microsoft\.(?:extensions|aspnetcore|jsinterop|net\.http|csharp|visualbasic|win32))(?:\.|$)/;

export interface Comparison {
  readonly declarations: Declarations;
  /** Undefined if the file lacks the build's framework. */
  readonly graph: RecordedGraph | undefined;
  /** The packages, projects or framework that the file does not hold as the build asks for them. */
  readonly differences: readonly string[];
  /** The keys of the packages whose recorded version the build no longer gets. */
  readonly outdated: ReadonlySet<string>;
  /** What the build asks for in place of the transitive ones among those. */
  readonly replacements: readonly Declared[];
  /** The recorded requests that the build surely does not make. */
  readonly unasked: ReadonlySet<RecordedRequest>;
}

const sameBound = (a: NugetBound | undefined, b: NugetBound | undefined): boolean =>
  a && b ? a.inclusive === b.inclusive && nugetVersions.compare(a.version, b.version) === 0 : a === b;

/** An assets file writes a referenced project's float as its lower bound, so only a direct float is compared. */
function sameRange(range: string, recorded: string | undefined, direct: boolean): boolean {
  const [a, b] = [parseNugetRange(range), parseNugetRange(recorded ?? '')];
  if (!a || !b || !sameBound(a.min, b.min) || !sameBound(a.max, b.max)) return false;
  return !direct || (a.rank && b.rank ? nugetVersions.compare(a.rank, b.rank) === 0 : true);
}

const lowestOf = (range = ''): string | undefined => parseNugetRange(range)?.preferredVersion;

function allowsRecorded(graph: RecordedGraph, key: string, range: string): boolean {
  const version = graph.packages.get(key)?.[0]?.version;
  return typeof version === 'string' && parseNugetRange(range)?.contains(version) === true;
}

function holds(graph: RecordedGraph, { id, direct }: Declared, range: string): boolean {
  const key = id.toLowerCase();
  if (graph.hasVersion(key, lowestOf(range))) return true;
  return (graph.requests.get(key) ?? []).some(
    (request) =>
      request.direct === direct &&
      (request.range === undefined
        ? lowestOf(range) === undefined && allowsRecorded(graph, key, range)
        : sameRange(range, request.range, direct)),
  );
}

function holdsPin(graph: RecordedGraph, key: string, range: string): boolean {
  const recorded = graph.packages.get(key)?.[0]?.centralRange;
  return (
    graph.hasVersion(key, lowestOf(range)) || (sameRange(range, recorded, true) && allowsRecorded(graph, key, range))
  );
}

export function compareBuild(declarations: Declarations, graph: RecordedGraph | undefined): Comparison {
  const { build, packages, pins, missingProjects, projectCount } = declarations;
  const differences: string[] = [];
  const outdated = new Set<string>();
  const replacements: Declared[] = [];
  const result = { declarations, graph, differences, outdated, replacements, unasked: new Set<RecordedRequest>() };
  if (!graph) {
    differences.push(`the framework ${build.alias ?? (build.framework && frameworkName(build.framework))}`);
    return result;
  }

  const direct = new Set(packages.filter((each) => each.direct).map(keyOf));
  const check = (item: Declared, isHeld: (range: string) => boolean): string[] => {
    const lacking = item.ranges.filter((range) => !isHeld(range));
    for (const range of lacking) differences.push(`${item.id} ${range}`);
    if (lacking.length > 0 && lacking.length === item.ranges.length) outdated.add(keyOf(item));
    return lacking;
  };
  for (const item of packages) {
    const key = keyOf(item);
    if (graph.projects.has(key) || (!item.direct && direct.has(key))) continue;
    if (item.implicit && (!graph.packages.has(key) || (FROM_SDK.test(key) && !pinsSdkPackages(declarations)))) continue;
    const mayBePruned = !item.direct && build.framework?.family === 'netcoreapp' && MAY_BE_PRUNED.test(key);
    if (mayBePruned && !graph.requests.has(key) && mayPrune(declarations)) continue;
    if (graph.packages.has(key)) check(item, (range) => holds(graph, item, range));
    else differences.push(`${item.id} ${item.ranges[0] ?? ''}`.trim());
  }
  for (const pin of pins) {
    const key = keyOf(pin);
    if (direct.has(key) || !graph.packages.has(key)) continue;
    const ranges = check(pin, (range) => holdsPin(graph, key, range));
    if (ranges.length > 0) replacements.push({ ...pin, ranges, direct: false });
  }
  // A project is recorded under its package id, which may differ from its name, so only the count shows a new one.
  if (graph.projects.size < projectCount + missingProjects.length) {
    for (const name of missingProjects)
      if (!graph.projects.has(name.toLowerCase())) differences.push(`the project ${name}`);
  }
  if (!declarations.isWhole) return result;

  const unasked = unaskedRequests(declarations, graph);
  const settled = new Set([...direct, ...pins.map(keyOf), ...outdated]);
  for (const [key, range] of loweredPackages(graph, unasked, settled)) {
    const id = graph.packages.get(key)?.[0]?.id ?? key;
    differences.push(`${id} ${range}`);
    outdated.add(key);
    replacements.push({ id, ranges: [range], direct: false, place: { path: build.evaluation.project.path, line: 1 } });
  }
  return { ...result, unasked };
}

function pinsSdkPackages({ build }: Declarations): boolean {
  return SDK_VERSION_PROPERTIES.some((name) =>
    build.evaluation.properties.get(name).some((each) => each !== '' && isKnown(each)),
  );
}

/** The SDK prunes every framework of a project that targets .NET 10 or later with any of them. */
function mayPrune({ build: { framework, evaluation } }: Declarations): boolean {
  const values = (name: string): readonly string[] => evaluation.properties.get(name);
  if (values('RestoreEnablePackagePruning').some((each) => each !== '' && !/^false$/i.test(each))) return true;
  return (framework?.version.major ?? 0) >= 10 || values('TargetFrameworks').some((each) => /net\d\d\./i.test(each));
}

function unaskedRequests({ packages, chosenBySdk }: Declarations, graph: RecordedGraph): Set<RecordedRequest> {
  const byKey = new Map<string, Declared[]>();
  for (const item of packages) addTo(byKey, keyOf(item), item);
  const isAsked = (request: RecordedRequest): boolean =>
    chosenBySdk.has(keyOf(request)) ||
    (request.implicit ?? FROM_SDK.test(keyOf(request))) ||
    (byKey.get(keyOf(request)) ?? []).some(
      ({ direct, ranges }) =>
        direct === request.direct && (direct || ranges.some((range) => sameRange(range, request.range, false))),
    );
  return new Set([...graph.requests.values()].flat().filter((request) => !isAsked(request)));
}

/**
 * Taking out a reference or a pin can bring a flaw back, because a package that it held up falls to the version that
 * the others ask for. Returns such packages, each with the highest range that is left.
 */
function loweredPackages(
  graph: RecordedGraph,
  unasked: ReadonlySet<RecordedRequest>,
  settled: ReadonlySet<string>,
): [key: string, range: string][] {
  const entries = [...graph.packages.values()].flat();
  const pinned = entries.filter((entry) => entry.centralRange !== undefined && !settled.has(keyOf(entry)));
  if (unasked.size + pinned.length === 0) return [];

  const requests = [...graph.requests.values()].flat();
  const live = graph.reach(requests.filter((each) => !unasked.has(each)).map((each) => [keyOf(each), true] as const));
  const asked = new Map<string, string[]>();
  const heldUp = new Set<string>();
  const note = (request: { id: string; range?: string }, isLive: boolean): void => {
    const key = keyOf(request);
    if (isLive) addTo(asked, key, request.range ?? '');
    else if (graph.hasVersion(key, lowestOf(request.range))) heldUp.add(key);
  };
  for (const request of requests) note(request, !unasked.has(request));
  for (const entry of entries) for (const each of requirementsOf(entry)) note(each, live.has(keyOf(entry)));
  for (const { id, centralRange } of pinned) note({ id, range: centralRange }, false);

  return [...heldUp].flatMap((key): [string, string][] => {
    const [highest] = (asked.get(key) ?? [])
      .flatMap((range) => {
        const rank = parseNugetRange(range)?.rank;
        return rank ? [{ range, rank }] : [];
      })
      .sort((a, b) => nugetVersions.compare(b.rank, a.rank));
    return highest && !settled.has(key) && !graph.hasVersion(key, lowestOf(highest.range))
      ? [[key, highest.range]]
      : [];
  });
}
