// The project SDKs whose effect on restore is known, and the versions that global.json gives them.
import type { SourceFile } from '../../../model/audit-request.js';
import { isJsonObject, readJsonc } from '../../../model/read-json.js';
import { UNKNOWN } from './values.js';

export interface SdkKind {
  /** It is installed with .NET or Visual Studio. Any other SDK is a NuGet package. */
  readonly installed?: boolean;
  /** It builds on Microsoft.NET.Sdk, and so gets the implicit references of that SDK. */
  readonly isDotnet?: boolean;
  /** The framework of a project that names none. */
  readonly framework?: string;
  /** The values of properties that Directory.Build.props left empty. */
  readonly defaults?: Readonly<Record<string, string>>;
}

export interface SdkUse {
  readonly name: string;
  /** Empty if neither the project nor global.json gives one. */
  readonly version: string;
  /** Undefined for an SDK that is not known, which may add any reference. */
  readonly kind: SdkKind | undefined;
  /** Where the version is written, or else the name. */
  readonly path: string;
  readonly line: number;
}

const using = (...names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [`UsingMicrosoftNETSdk${name}`, 'true']));
const installed = (defaults: SdkKind['defaults']): SdkKind => ({ installed: true, isDotnet: true, defaults });
const APP = { OutputType: 'Exe', IsPackable: 'false' };
const BUILDS_NOTHING = { DisableImplicitFrameworkReferences: 'true', DisableImplicitFSharpCoreReference: 'true' };

export const ASPIRE: SdkKind = { isDotnet: true, defaults: { IsAspireHost: 'true', IsPackable: 'false' } };
export const MSTEST: SdkKind = { isDotnet: true, defaults: { IsTestProject: 'true', OutputType: UNKNOWN } };

/** The first that matches counts. */
const KINDS: readonly (readonly [RegExp, SdkKind])[] = [
  [
    /^Microsoft\.NET\.Sdk\.Web$/i,
    installed({ ...APP, ...using('Razor', 'StaticWebAssets', 'Publish', 'WebProjectSystem') }),
  ],
  [/^Microsoft\.NET\.Sdk\.Worker$/i, installed({ ...APP, ...using('Publish') })],
  [
    /^Microsoft\.NET\.Sdk\.(?:Blazor)?WebAssembly$/i,
    installed({ OutputType: 'Exe', ...using('Razor', 'StaticWebAssets', 'WebAssembly') }),
  ],
  [/^Microsoft\.NET\.Sdk\.Razor$/i, installed(using('StaticWebAssets'))],
  [/^Microsoft\.NET\.Sdk\.IL$/i, { isDotnet: true }],
  [/^(?:Microsoft\.NET\.Sdk(?:\.[\w.]+)?|FSharp\.NET\.Sdk)$/i, installed({})],
  [/^Microsoft\.Docker\.Sdk$/i, { installed: true, framework: 'native' }],
  [/^Aspire\.AppHost\.Sdk$/i, ASPIRE],
  [/^MSTest\.Sdk$/i, MSTEST],
  [
    /^Microsoft\.Build\.NoTargets$/i,
    { isDotnet: true, defaults: { ...BUILDS_NOTHING, UsingMicrosoftNoTargetsSdk: 'true' } },
  ],
  [
    /^Microsoft\.Build\.Traversal$/i,
    {
      isDotnet: true,
      framework: 'net45',
      defaults: { ...BUILDS_NOTHING, UsingMicrosoftTraversalSdk: 'true', IsTraversal: 'true' },
    },
  ],
  [
    /^(?:Microsoft\.Build\.Sql|MSBuild\.Sdk\.SqlProj)$/i,
    { framework: 'netstandard2.1', defaults: { OutputType: UNKNOWN } },
  ],
  [/^WixToolset\.Sdk$/i, { framework: 'native', defaults: { OutputType: 'Package' } }],
  [/^Microsoft\.VisualStudio\.JavaScript\.Sdk$/i, { framework: 'net6.0' }],
  [/^Microsoft\.Build\.(?:Artifacts|CopyOnWrite|RunVSTest)$/i, {}],
];

export function kindOf(name: string): SdkKind | undefined {
  return KINDS.find(([pattern]) => pattern.test(name))?.[1];
}

/** Reads the `msbuild-sdks` of a global.json, by lower-case name. */
export function readSdkVersions(file: SourceFile): ReadonlyMap<string, { version: string; line: number }> {
  if (!file.content.includes('msbuild-sdks')) return new Map();
  const { value, lineOf } = readJsonc(file);
  const sdks = isJsonObject(value) ? value['msbuild-sdks'] : undefined;
  const line = lineOf(sdks) ?? 1;
  return new Map(
    Object.entries(isJsonObject(sdks) ? sdks : {}).flatMap(([name, version]) =>
      typeof version === 'string' ? [[name.toLowerCase(), { version: version.trim(), line }] as const] : [],
    ),
  );
}
