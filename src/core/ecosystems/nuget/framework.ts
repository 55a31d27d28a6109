// https://learn.microsoft.com/nuget/reference/target-frameworks
import { STABLE } from '../../model/prerelease.js';
import { formatNugetVersion, type NugetVersion, nugetVersions } from './version.js';

export interface Framework {
  /** `net` is .NET Framework, `netcoreapp` is .NET Core and .NET 5 on; others go by their short name (`uap`). */
  readonly family: string;
  readonly version: NugetVersion;
  /** In lower case: `windows` in `net8.0-windows`. Empty when there is none. */
  readonly platform: string;
  readonly platformVersion: NugetVersion;
  /** In lower case: `client` in `net40-client`, or a portable library's members. Empty when there is none. */
  readonly profile: string;
}

const MAX_LENGTH = 256;
const NO_VERSION: NugetVersion = { major: 0, minor: 0, patch: 0, revision: 0, prerelease: STABLE, label: '' };
const LONG_FORM = /^([a-z.]+)(?:,version=v?([\d.]+))?(?:,profile=([\w+.]*))?$/;
const SHORT_FORM = /^([a-z.]+)(\d[\d.]*)?(?:-([\w+.]+))?$/;
const PLATFORM = /^([a-z]+)(\d[\d.]*)?$/;
const LONG_NAMES = new Map([
  ['netframework', 'net'],
  ['netportable', 'portable'],
  ['netplatform', 'dotnet'],
  ['netmicroframework', 'netmf'],
  ['silverlight', 'sl'],
  ['windows', 'win'],
  ['windowsphone', 'wp'],
  ['windowsphoneapp', 'wpa'],
]);
const XAMARIN = /^(?:mono(?:android|touch|mac)|xamarin(?:ios|mac|tvos|watchos))$/;
const FAMILIES = new Set([
  ...LONG_NAMES.values(),
  ...['netcoreapp', 'netstandard', 'netcore', 'uap', 'tizen', 'native', 'dnx', 'dnxcore', 'netnano', 'any'],
]);

/** The highest .NET Standard that a family implements from a version on, newest first. */
const STANDARDS: Readonly<Record<string, readonly (readonly [from: string, standard: string])[]>> = {
  netcoreapp: [
    ['3.0', '2.1'],
    ['2.0', '2.0'],
    ['1.1', '1.7'],
    ['1.0', '1.6'],
  ],
  net: [
    ['4.6.1', '2.0'],
    ['4.6', '1.3'],
    ['4.5.1', '1.2'],
    ['4.5', '1.1'],
  ],
  uap: [
    ['10.0.15064', '2.0'],
    ['0', '1.4'],
  ],
  tizen: [
    ['6.0', '2.1'],
    ['4.0', '2.0'],
    ['3.0', '1.6'],
  ],
  netcore: [
    ['5.0', '1.4'],
    ['4.5.1', '1.2'],
    ['4.5', '1.1'],
  ],
  win: [
    ['8.1', '1.2'],
    ['8.0', '1.1'],
  ],
  wpa: [['8.1', '1.2']],
  wp: [['8.0', '1.0']],
  dnxcore: [['0', '1.5']],
};
/** What .NET 6 and later still take from the frameworks that a platform replaced. */
const PREDECESSORS = new Map([
  ['android', 'monoandroid'],
  ['tizen', 'tizen'],
]);
/** The members of the numbered portable profiles that packages commonly name. */
const PORTABLE_PROFILES = new Map([
  ['profile5', 'net40+win8'],
  ['profile7', 'net45+win8'],
  ['profile14', 'net40+sl5'],
  ['profile37', 'net40+sl5+win8'],
  ['profile44', 'net451+win81'],
  ['profile49', 'net45+wp8'],
  ['profile78', 'net45+win8+wp8'],
  ['profile92', 'net40+win8+wpa81'],
  ['profile111', 'net45+win8+wpa81'],
  ['profile136', 'net40+sl5+win8+wp8'],
  ['profile151', 'net451+win81+wpa81'],
  ['profile259', 'net45+win8+wpa81+wp8'],
  ['profile328', 'net40+sl5+win8+wpa81+wp8'],
  ['profile344', 'net45+sl5+win8+wpa81+wp8'],
]);

const compare = (a: NugetVersion, b: NugetVersion): number => nugetVersions.compare(a, b);
const versionOf = (text: string | undefined): NugetVersion | undefined => nugetVersions.parse(text ?? '0');

/** Reads `net8.0-windows`, `net462`, `.NETFramework4.6.2` or `.NETFramework,Version=v4.6.2`, in any case. */
export function parseFramework(text: string): Framework | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const compact = text.replace(/\s/g, '').toLowerCase();
  const isLong = compact.includes(',');
  const [, identifier = '', digits, suffix = ''] = (isLong ? LONG_FORM : SHORT_FORM).exec(compact) ?? [];
  const name = identifier.replaceAll('.', '');
  let family = LONG_NAMES.get(name) ?? name;
  // Without dots each digit is a part: `net10` is .NET Framework 1.0, and `net10.0` is .NET 10.
  const version = versionOf(isLong || digits?.includes('.') ? digits : digits?.slice(0, 4).split('').join('.'));
  if (!version || !(FAMILIES.has(family) || XAMARIN.test(family))) return undefined;
  if (family === 'net' && version.major >= 5) family = 'netcoreapp';
  const framework = { family, version, platform: '', platformVersion: NO_VERSION, profile: '' };
  if (!suffix) return framework;
  if (family !== 'netcoreapp' || version.major < 5) return { ...framework, profile: suffix === 'full' ? '' : suffix };
  const [, platform, platformDigits] = PLATFORM.exec(suffix) ?? [];
  const platformVersion = versionOf(platformDigits);
  return platform && platformVersion ? { ...framework, platform, platformVersion } : undefined;
}

function dotted(version: NugetVersion): string {
  return formatNugetVersion(version).replace(/^(\d+\.\d+)\.0$/, '$1');
}

/** The short normal form: `net462`, `netstandard2.0`, `netcoreapp3.1`, `net8.0-windows10.0.19041`. */
export function frameworkName({ family, version, platform, platformVersion, profile }: Framework): string {
  const shown = (value: NugetVersion): string => (compare(value, NO_VERSION) === 0 ? '' : dotted(value));
  if (family === 'netcoreapp' && version.major >= 5) {
    return `net${dotted(version)}${platform && `-${platform}${shown(platformVersion)}`}`;
  }
  const isDotted = family === 'netcoreapp' || family === 'netstandard' || /\d\d/.test(shown(version));
  return `${family}${isDotted ? shown(version) : shown(version).replaceAll('.', '')}${profile && `-${profile}`}`;
}

function implementsStandard({ family, version }: Framework, standard: NugetVersion): boolean {
  const steps = XAMARIN.test(family) ? [['0', '2.1']] : (STANDARDS[family] ?? []);
  const highest = steps.find(([from]) => compare(version, versionOf(from) ?? NO_VERSION) >= 0)?.[1];
  return highest !== undefined && compare(versionOf(highest) ?? NO_VERSION, standard) >= 0;
}

function membersOf(portable: Framework): Framework[] {
  return (PORTABLE_PROFILES.get(portable.profile) ?? portable.profile)
    .split('+')
    .flatMap((member) => parseFramework(member) ?? []);
}

/** Whether a project can use what was built for `candidate`. A project that names no platform version takes any. */
export function isCompatible(project: Framework, candidate: Framework): boolean {
  if (candidate.family === 'any' || project.family === 'any') return true;
  if (project.family === 'portable') {
    const members = membersOf(project);
    if (members.length > 0) return members.every((member) => isCompatible(member, candidate));
  } else if (candidate.family === 'portable') {
    return membersOf(candidate).some((member) => isCompatible(project, member));
  }
  if (project.family !== candidate.family) {
    if (candidate.family === 'netstandard') return implementsStandard(project, candidate.version);
    return project.version.major >= 6 && PREDECESSORS.get(project.platform) === candidate.family;
  }
  if (compare(project.version, candidate.version) < 0) return false;
  if (project.profile.replace('client', '') !== candidate.profile.replace('client', '')) return false;
  if (!candidate.platform) return true;
  if (candidate.platform !== project.platform) return false;
  // The SDK fills in a default, which is 7.0 for Windows and follows the workload elsewhere.
  const stated = compare(project.platformVersion, NO_VERSION) > 0;
  if (!stated) return project.platform !== 'windows' || candidate.platformVersion.major <= 7;
  return compare(project.platformVersion, candidate.platformVersion) >= 0;
}

/** A lower number is nearer. The order is the project's own family, a platform's predecessor, .NET Standard, portable, then any. */
function distance(project: Framework, { family, version }: Framework): number {
  if (family === project.family) return PREDECESSORS.has(project.platform) && version.major < 6 ? 2 : 0;
  const shared = ['netstandard', 'portable', 'any'].indexOf(family);
  return shared < 0 ? 1 : 3 + shared;
}

/** The one group that NuGet would use for the project; undefined when none is compatible. */
export function nearest<T>(
  project: Framework,
  groups: Iterable<T>,
  frameworkOf: (group: T) => Framework | undefined,
): T | undefined {
  const compatible = [...groups].flatMap((group) => {
    const framework = frameworkOf(group);
    return framework && isCompatible(project, framework) ? [{ group, framework }] : [];
  });
  compatible.sort(
    ({ framework: a }, { framework: b }) =>
      distance(project, a) - distance(project, b) ||
      compare(b.version, a.version) ||
      b.platform.length - a.platform.length ||
      compare(b.platformVersion, a.platformVersion) ||
      Number(b.profile === project.profile) - Number(a.profile === project.profile) ||
      membersOf(a).length - membersOf(b).length,
  );
  return compatible[0]?.group;
}
