// What the SDK, or the common props and targets of a legacy project, make of a project's properties.
import { inferredProperties } from './framework-properties.js';
import type { Properties } from './properties.js';
import { SET_BY_PROPS, SET_BY_TARGETS } from './sdk-property-names.js';
import { sameText, UNKNOWN } from './values.js';

const LANGUAGES: Readonly<Record<string, string>> = { '.csproj': 'C#', '.cs': 'C#', '.fsproj': 'F#', '.vbproj': 'VB' };
const FAMILIES = /^disablelogtask|^import.*bywildcard|dependson$/;

function testOf(list: string): (name: string) => boolean {
  const names = new Set(list.trim().toLowerCase().split(/\s+/));
  return (name) => names.has(name) || FAMILIES.test(name);
}

const isSetByProps = testOf(SET_BY_PROPS);
const isSetByTargets = testOf(SET_BY_PROPS + SET_BY_TARGETS);

/** Undefined for a project that compiles none of the .NET languages, such as an installer or a build script. */
export function languageOf(path: string): string | undefined {
  return LANGUAGES[path.slice(Math.max(0, path.lastIndexOf('.'))).toLowerCase()];
}

/** This comes between Directory.Build.props and the project's body. */
export function setEarlyProperties(properties: Properties, path: string, usesSdk: boolean): void {
  properties.isSetByToolset = isSetByProps;
  properties.setDefault('OutputType', ['Library']);
  for (const name of ['AssemblyName', 'RootNamespace'])
    properties.setDefault(name, properties.get('MSBuildProjectName'));
  if (!usesSdk) return;
  properties.setDefault('DebugType', ['portable']);
  properties.append('DefineConstants', 'TRACE');
  if (languageOf(path) === 'F#') properties.setDefault('Language', ['F#']);
}

/** This comes between the project's body and Directory.Build.targets. */
export function setLateProperties(properties: Properties, path: string, usesSdk: boolean): void {
  properties.isSetByToolset = isSetByTargets;
  properties.setDefault('Language', [languageOf(path) ?? UNKNOWN]);
  const inferred = properties.get('TargetFramework').filter(Boolean).map(inferredProperties);
  for (const name of Object.keys(inferred[0] ?? {})) {
    properties.setDefault(
      name,
      inferred.map((each) => each[name] ?? ''),
    );
  }
  if (!usesSdk) {
    properties.setDefault('TargetFrameworkIdentifier', ['.NETFramework']);
    properties.setDefault('DebugType', [UNKNOWN]);
    return;
  }
  properties.definesConfiguration = true;
  properties.setDefault('VersionPrefix', ['1.0.0']);
  const suffixes = properties.get('VersionSuffix');
  properties.setDefault(
    'Version',
    properties.get('VersionPrefix').flatMap((prefix) => suffixes.map((each) => (each ? `${prefix}-${each}` : prefix))),
  );
}

/** NuGet's pack targets come after Directory.Build.targets. */
export function setPackProperties(properties: Properties): void {
  properties.setDefault('PackageId', properties.get('AssemblyName'));
  properties.setDefault('PackageVersion', properties.get('Version'));
  properties.setDefault(
    'IsPackable',
    properties.get('IsTestProject').map((each) => String(!sameText(each, 'true'))),
  );
}
