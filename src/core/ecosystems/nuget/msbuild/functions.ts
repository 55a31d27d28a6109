// These property functions can be worked out from the files alone. Any other gives an unknown value, and is never run.
import { baseName, type FileTree, normalizePath } from '../../../model/file-tree.js';
import { isCompatible, parseFramework } from '../framework.js';
import { frameworkParts } from './framework-properties.js';
import { findAbove, folderOf, resolvePath } from './paths.js';
import { type Budget, sameText, UNKNOWN, unescape } from './values.js';

export interface Surroundings {
  readonly tree: FileTree;
  readonly budget: Budget;
  /** The folder of the file that is being read. */
  readonly folder: string;
  /** `Windows`, `Linux` or `OSX`. */
  operatingSystem(): string;
}

type Result = string | number | boolean | undefined;
type Static = (args: readonly string[], around: Surroundings) => Result;
type Method = (text: string, args: readonly string[], budget: Budget) => Result | readonly string[];

function asText(result: Result): string {
  if (typeof result === 'boolean') return result ? 'True' : 'False';
  return result === undefined || Number.isNaN(result) ? UNKNOWN : String(result);
}

/** Ignores a leading `v` and any label, as MSBuild's version functions do. NaN when either is no version. */
export function compareVersions(a: string, b: string): number {
  const [left, right] = [a, b].map((text) => /^v?(\d+(?:\.\d+){0,3})(?:[-+]|$)/i.exec(text.trim())?.[1]?.split('.'));
  if (!left || !right) return NaN;
  return [0, 1, 2, 3].map((at) => Number(left[at] ?? 0) - Number(right[at] ?? 0)).find((each) => each !== 0) ?? 0;
}

const versionTest =
  (test: (order: number) => boolean): Static =>
  ([a = '', b = '']) => {
    const order = compareVersions(a, b);
    return Number.isNaN(order) ? undefined : test(order);
  };
const arithmetic =
  (operate: (a: number, b: number) => number): Static =>
  ([a, b]) =>
    operate(Number(a), Number(b));
const isSystem = (name: string, around: Surroundings): boolean =>
  sameText(around.operatingSystem(), name.replace(/^.*::/s, ''));
const combine = (parts: readonly string[]): string =>
  parts.reduce((path, part) => (path === '' || /^[\\/]/.test(part) ? part : `${path}/${part}`), '');
const fullPath: Static = (parts, { folder }) => `/${resolvePath(folder, combine(parts))}`;
const withSlash = (path: string): string => (path === '' || /[\\/]$/.test(path) ? path : `${path}/`);
export const withoutExtension = (name: string): string => name.replace(/\.[^.]*$/, '');

function above(name: string, start: string, { tree, folder, budget }: Surroundings): string | undefined {
  return findAbove(tree, resolvePath(folder, start), name, budget)?.path;
}

function versionText(numbers: readonly number[] | undefined, atLeast = '2'): string | undefined {
  const parts = numbers && [0, 1, 2, 3].map((at) => numbers[at] ?? 0);
  while (parts && parts.length > Number(atLeast) && parts.at(-1) === 0) parts.pop();
  return parts?.join('.');
}

const STATICS = lowerCaseKeys<Static>({
  'MSBuild::IsTargetFrameworkCompatible': ([target = '', candidate = '']) => {
    if (target === '') return false;
    const [project, other] = [parseFramework(target), parseFramework(candidate)];
    return project && other && isCompatible(project, other);
  },
  'MSBuild::GetTargetFrameworkIdentifier': ([name = '']) => (name ? frameworkParts(name)?.identifier : 'Unsupported'),
  'MSBuild::GetTargetFrameworkVersion': ([name = '', count]) => versionText(frameworkParts(name)?.version, count),
  'MSBuild::GetTargetPlatformIdentifier': ([name = '']) => name && frameworkParts(name)?.platform,
  'MSBuild::GetTargetPlatformVersion': ([name = '', count]) =>
    versionText(frameworkParts(name)?.platformVersion, count),
  'MSBuild::VersionEquals': versionTest((order) => order === 0),
  'MSBuild::VersionNotEquals': versionTest((order) => order !== 0),
  'MSBuild::VersionGreaterThan': versionTest((order) => order > 0),
  'MSBuild::VersionGreaterThanOrEquals': versionTest((order) => order >= 0),
  'MSBuild::VersionLessThan': versionTest((order) => order < 0),
  'MSBuild::VersionLessThanOrEquals': versionTest((order) => order <= 0),
  'MSBuild::Add': arithmetic((a, b) => a + b),
  'MSBuild::Subtract': arithmetic((a, b) => a - b),
  'MSBuild::Multiply': arithmetic((a, b) => a * b),
  'MSBuild::Modulo': arithmetic((a, b) => a % b),
  'MSBuild::ValueOrDefault': ([value, fallback]) => (value === '' ? fallback : value),
  'MSBuild::Escape': ([text]) => text?.replaceAll(';', '%3B'),
  'MSBuild::Unescape': ([text]) => text,
  'MSBuild::EnsureTrailingSlash': ([path = '']) => withSlash(path),
  'MSBuild::NormalizePath': fullPath,
  'MSBuild::NormalizeDirectory': (parts, around) => withSlash(asText(fullPath(parts, around))),
  'MSBuild::GetPathOfFileAbove': ([name = '', start = '.'], around) => {
    const path = above(name, start, around);
    return path === undefined ? '' : `/${path}`;
  },
  'MSBuild::GetDirectoryNameOfFileAbove': ([start = '', name = ''], around) => {
    const path = above(name, start, around);
    return path === undefined ? '' : `/${normalizePath(path + '/..'.repeat(normalizePath(name).split('/').length))}`;
  },
  'MSBuild::IsOSPlatform': ([name = ''], around) => isSystem(name, around),
  'MSBuild::IsOSUnixLike': (_, around) => !isSystem('Windows', around),
  'System.OperatingSystem::IsOSPlatform': ([name = ''], around) => isSystem(name, around),
  'System.OperatingSystem::IsWindows': (_, around) => isSystem('Windows', around),
  'System.OperatingSystem::IsLinux': (_, around) => isSystem('Linux', around),
  'System.OperatingSystem::IsMacOS': (_, around) => isSystem('OSX', around),
  'System.Runtime.InteropServices.RuntimeInformation::IsOSPlatform': ([name = ''], around) => isSystem(name, around),
  'System.Runtime.InteropServices.OSPlatform::Windows': () => 'Windows',
  'System.Runtime.InteropServices.OSPlatform::Linux': () => 'Linux',
  'System.Runtime.InteropServices.OSPlatform::OSX': () => 'OSX',
  'System.IO.Path::Combine': combine,
  'System.IO.Path::GetFullPath': fullPath,
  'System.IO.Path::DirectorySeparatorChar': () => '/',
  'System.IO.Path::GetDirectoryName': ([path = '']) =>
    (path.startsWith('/') ? '/' : '') + (/[\\/]$/.test(path) ? normalizePath(path) : folderOf(path)),
  'System.IO.Path::GetFileName': ([path = '']) => baseName(path.replaceAll('\\', '/')),
  'System.IO.Path::GetFileNameWithoutExtension': ([path = '']) => withoutExtension(baseName(normalizePath(path))),
  'System.String::IsNullOrEmpty': ([text = '']) => text === '',
  'System.String::IsNullOrWhiteSpace': ([text = '']) => text.trim() === '',
  'System.String::Copy': ([text]) => text,
  'System.String::new': (args) => (args.length === 1 ? args[0] : undefined),
  'System.String::Concat': (args) => args.join(''),
  'System.String::Empty': () => '',
  'System.String::Equals': ([text = '', ...args], { budget }) => comparing((a, b) => a === b)(text, args, budget),
  'System.Text.RegularExpressions.Regex::IsMatch': ([text = '', pattern = '', options], { budget }) =>
    options === undefined ? matchesSimplePattern(text, pattern, budget) : undefined,
});

/** Runs only a short pattern that cannot backtrack far: no groups, and at most two repetitions or options. */
function matchesSimplePattern(text: string, pattern: string, budget: Budget): boolean | undefined {
  const repetitions = pattern.match(/[*+?{]/g)?.length ?? 0;
  if (text.length > 100 || pattern.length > 100 || repetitions > 2 || /\(|\\[^dws.-]|-\[/.test(pattern))
    return undefined;
  budget.spend(text.length ** (repetitions + 1));
  try {
    return new RegExp(pattern).test(text);
  } catch {
    return undefined;
  }
}

/** Methods compare with letter case, unless a `StringComparison` says otherwise. */
function comparing(test: (text: string, other: string) => Result): (...call: Parameters<Method>) => Result {
  return (text, [other = '', how]) => {
    if (how !== undefined && !/ordinal|culture/i.test(how)) return undefined;
    return /ignorecase/i.test(how ?? '') ? test(text.toLowerCase(), other.toLowerCase()) : test(text, other);
  };
}

/**
 * Finds every place where `sought` starts, by Knuth, Morris and Pratt's method. The built-in searches can take the
 * product of the two lengths, and a project file chooses both texts.
 */
function positionsOf(sought: string, text: string): number[] {
  if (sought === '') return [0, text.length];
  // For each length of a partial match, this holds the length of its longest end that also starts `sought`.
  const fallbacks = [0, 0];
  const extend = (length: number, code: number): number => {
    let matched = length;
    while (matched > 0 && sought.charCodeAt(matched) !== code) matched = fallbacks[matched] ?? 0;
    return sought.charCodeAt(matched) === code ? matched + 1 : 0;
  };
  for (let at = 1; at < sought.length; at += 1) fallbacks.push(extend(fallbacks[at] ?? 0, sought.charCodeAt(at)));
  const positions: number[] = [];
  for (let at = 0, matched = 0; at < text.length; at += 1) {
    matched = extend(matched, text.charCodeAt(at));
    if (matched === sought.length) positions.push(at + 1 - matched);
  }
  return positions;
}

const trimming =
  (start: boolean, end: boolean): Method =>
  (text, args) => {
    const unwanted = new Set(args.join('') || ' \t\r\n');
    let [from, to] = [0, text.length];
    while (start && from < to && unwanted.has(text.charAt(from))) from += 1;
    while (end && from < to && unwanted.has(text.charAt(to - 1))) to -= 1;
    return text.slice(from, to);
  };

const METHODS = lowerCaseKeys<Method>({
  Contains: comparing((text, other) => positionsOf(other, text).length > 0),
  StartsWith: comparing((text, other) => text.startsWith(other)),
  EndsWith: comparing((text, other) => text.endsWith(other)),
  Equals: comparing((text, other) => text === other),
  IndexOf: comparing((text, other) => positionsOf(other, text)[0] ?? -1),
  LastIndexOf: comparing((text, other) => positionsOf(other, text).at(-1) ?? -1),
  Length: (text) => text.length,
  ToString: (text, args) => (args.length === 0 ? text : undefined),
  ToLower: (text) => text.toLowerCase(),
  ToLowerInvariant: (text) => text.toLowerCase(),
  ToUpper: (text) => text.toUpperCase(),
  ToUpperInvariant: (text) => text.toUpperCase(),
  Trim: trimming(true, true),
  TrimStart: trimming(true, false),
  TrimEnd: trimming(false, true),
  Split: (text, [separator, more]) => (separator?.length === 1 && !more ? text.split(separator) : undefined),
  get_Item: (text, [index]) => text[Number(index)],
  Substring: (text, [start, length]) => {
    const from = Number(start);
    const to = length === undefined ? text.length : from + Number(length);
    return from >= 0 && from <= to && to <= text.length ? text.slice(from, to) : undefined;
  },
  Replace: (text, [old, replacement = ''], budget) => {
    if (!old) return undefined;
    const parts: string[] = [];
    let from = 0;
    for (const at of positionsOf(old, text)) {
      if (at < from) continue;
      parts.push(text.slice(from, at));
      from = at + old.length;
    }
    parts.push(text.slice(from));
    budget.allow(text.length + (parts.length - 1) * replacement.length);
    return parts.join(replacement);
  },
});

function lowerCaseKeys<Value>(table: Record<string, Value>): ReadonlyMap<string, Value> {
  return new Map(Object.entries(table).map(([name, value]) => [name.toLowerCase(), value]));
}

export function callStatic(name: string, args: readonly string[], around: Surroundings): string {
  return asText(STATICS.get(name.toLowerCase())?.(args.map(unescape), around));
}

export function callMethod(
  operand: string | readonly string[],
  name: string,
  args: readonly string[],
  { budget }: Surroundings,
): string | readonly string[] {
  if (typeof operand !== 'string') {
    if (sameText(name, 'Length')) return asText(operand.length);
    return asText(sameText(name, 'get_Item') || sameText(name, 'GetValue') ? operand[Number(args[0])] : undefined);
  }
  const result = METHODS.get(name.toLowerCase())?.(unescape(operand), args.map(unescape), budget);
  return typeof result === 'object' ? result : asText(result);
}
