// The references that SDKs add to a project. They come before its own items, so that it can update or remove them.
import type { XmlElement } from '../../../model/read-xml.js';
import { asBoolean } from './condition.js';
import type { Evaluation, Group } from './evaluate-project.js';
import { frameworkParts } from './framework-properties.js';
import { compareVersions } from './functions.js';
import type { Properties } from './properties.js';
import { deploymentOf } from './runtime-packs.js';
import { languageOf } from './sdk-properties.js';
import { ASPIRE, MSTEST } from './sdks.js';
import { not, sameText, type Truth, type Values } from './values.js';

interface Implicit {
  readonly id: string;
  /** Empty when the SDK chooses a version that the project does not show. */
  readonly version?: string;
  readonly type?: 'FrameworkReference';
  readonly isPrivate?: boolean;
  readonly when: Truth;
}

/** For each framework, the version of a framework-dependent app and the last patch, which a self-contained one gets. */
const METAPACKAGES: Readonly<Record<string, Readonly<Record<string, readonly [string, string]>>>> = {
  'microsoft.netcore.app': {
    '1.0': ['1.0.5', '1.0.16'],
    '1.1': ['1.1.2', '1.1.13'],
    '2.0': ['2.0.0', '2.0.9'],
    '2.1': ['2.1.0', '2.1.30'],
    '2.2': ['2.2.0', '2.2.8'],
  },
  'microsoft.aspnetcore.app': { '2.1': ['2.1.1', '2.1.30'], '2.2': ['2.2.0', '2.2.8'] },
  'microsoft.aspnetcore.all': { '2.1': ['2.1.1', '2.1.30'], '2.2': ['2.2.0', '2.2.8'] },
};
const TEST_EXTENSIONS = ['TrxReport', 'CodeCoverage', 'CrashDump', 'HangDump', 'HotReload', 'Retry', 'Fakes'];
const DEFAULT_TEST_EXTENSIONS = new Set(['TrxReport', 'CodeCoverage']);

/** The version of .NET Core or .NET that is targeted, as in `2.1`. */
function coreVersionOf(properties: Properties): string | undefined {
  const parts = frameworkParts(properties.get('TargetFramework').find(Boolean) ?? '');
  return parts?.identifier === '.NETCoreApp' ? parts.version.join('.') : undefined;
}

/** The versions that the SDK gives a reference without one, which it does for the metapackages of .NET Core 1 and 2. */
export function metapackageVersions(id: string, properties: Properties): Values | undefined {
  const key = id.toLowerCase();
  const versions = Object.hasOwn(METAPACKAGES, key) && METAPACKAGES[key]?.[coreVersionOf(properties) ?? ''];
  if (!versions) return undefined;
  const latest = properties.isTrue('TargetLatestRuntimePatch', () => deploymentOf(properties).selfContained);
  const chosen = latest === undefined ? versions : [versions[latest ? 1 : 0]];
  const pinned = key === 'microsoft.netcore.app' ? properties.get('RuntimeFrameworkVersion') : [''];
  return pinned.flatMap((each) => each || chosen);
}

function dotnetItems({ properties, project, usesPaket }: Evaluation): Implicit[] {
  const when = not(properties.isTrue('DisableImplicitFrameworkReferences'));
  const parts = frameworkParts(properties.get('TargetFramework').find(Boolean) ?? '');
  const isBelow = (version: string): boolean => compareVersions(parts?.version.join('.') ?? '', version) < 0;
  const items: Implicit[] = [];
  if (parts?.identifier === '.NETStandard' && isBelow('2.1')) {
    const version = orDefault('NETStandardImplicitPackageVersion', isBelow('2.0') ? '1.6.1' : '2.0.3');
    items.push({ id: 'NETStandard.Library', version, isPrivate: !isBelow('2.0'), when });
  } else if (parts?.identifier === '.NETCoreApp' && isBelow('3.0')) {
    items.push({ id: 'Microsoft.NETCore.App', isPrivate: !isBelow('2.0'), when });
  } else if (parts?.identifier === '.NETCoreApp') {
    const shared = (id: string, property: string): Implicit => ({
      id,
      type: 'FrameworkReference',
      when: when !== false && properties.isTrue(property),
    });
    const usesBoth = properties.isTrue('UseWPF') && properties.isTrue('UseWindowsForms');
    const desktop = (part: string): string => `Microsoft.WindowsDesktop.App${usesBoth ? '' : `.${part}`}`;
    items.push(
      { id: 'Microsoft.NETCore.App', type: 'FrameworkReference', when },
      shared('Microsoft.AspNetCore.App', 'UsingMicrosoftNETSdkWeb'),
      shared(desktop('WPF'), 'UseWPF'),
      shared(desktop('WindowsForms'), 'UseWindowsForms'),
    );
  }
  if (languageOf(project.path) === 'F#' && !usesPaket) {
    const isCentral = (): Truth => properties.isTrue('ManagePackageVersionsCentrally');
    const when = not(properties.isTrue('DisableImplicitFSharpCoreReference', isCentral));
    items.push({ id: 'FSharp.Core', version: '$(FSharpCoreImplicitPackageVersion)', when });
  }
  return items;
}

const orDefault = (property: string, version: string): string =>
  `$([MSBuild]::ValueOrDefault('$(${property})', '${version}'))`;

function mstestItems(properties: Properties, sdkVersion: string): Implicit[] {
  const version = orDefault('MSTestVersion', sdkVersion);
  const usesVsTest = properties.isTrue('UseVSTest');
  const profiles = properties.get('TestingExtensionsProfile');
  const extension = (name: string): Implicit => {
    const inProfile = (profile: string): boolean =>
      sameText(profile, 'AllMicrosoft') || (DEFAULT_TEST_EXTENSIONS.has(name) && !sameText(profile, 'None'));
    return {
      id: `Microsoft.Testing.Extensions.${name}`,
      version: `$(MicrosoftTestingExtensions${name}Version)`,
      when: !usesVsTest && properties.isTrue(`EnableMicrosoftTestingExtensions${name}`, () => profiles.some(inProfile)),
    };
  };
  const optional = (id: string, versionProperty: string, when: Truth): Implicit => ({
    id,
    version: `$(${versionProperty})`,
    when,
  });
  return [
    { id: 'MSTest.TestFramework', version, when: true },
    { id: 'MSTest.TestAdapter', version, when: properties.get('IsTestApplication').some(isNotFalse) },
    optional('Microsoft.NET.Test.Sdk', 'MicrosoftNETTestSdkVersion', usesVsTest),
    optional('Microsoft.Playwright.MSTest', 'MicrosoftPlaywrightVersion', properties.isTrue('EnablePlaywright')),
    optional('Aspire.Hosting.Testing', 'AspireHostingTestingVersion', properties.isTrue('EnableAspireTesting')),
    ...TEST_EXTENSIONS.map(extension),
  ];
}

const isNotFalse = (value: string): boolean => asBoolean(value) !== false;

/** Call this once the properties are final. */
export function implicitGroups(evaluation: Evaluation, line: number): Group[] {
  const { properties, project, sdks } = evaluation;
  const items = sdks.some(({ kind }) => !kind || kind.isDotnet) ? dotnetItems(evaluation) : [];
  for (const { kind, version } of sdks) {
    if (kind === MSTEST) items.push(...mstestItems(properties, version));
    if (kind !== ASPIRE) continue;
    items.push({
      id: 'Aspire.Hosting.AppHost',
      version,
      when: not(properties.isTrue('SkipAddAspireDefaultReferences')),
    });
  }
  const element = (name: string, attributes: XmlElement['attributes'], children: XmlElement[] = []): XmlElement => ({
    name,
    attributes,
    children,
    text: '',
    line,
  });
  return items
    .filter(({ when }) => when !== false)
    .map(({ id, version = '', type = 'PackageReference', isPrivate, when }) => {
      const metadata = { Version: version, IsImplicitlyDefined: 'true', ...(isPrivate && { PrivateAssets: 'all' }) };
      const item = element(type, { Include: id, ...metadata });
      return { element: element('ItemGroup', {}, [item]), file: project, certain: when === true, isImplicit: true };
    });
}
