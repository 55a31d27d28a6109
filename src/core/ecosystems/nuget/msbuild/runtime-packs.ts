// The runtime that a self-contained app ships. Restore fetches it as packages, and advisories name those packages.
import type { Framework } from '../framework.js';
import type { Properties } from './properties.js';
import { frameworkParts } from './framework-properties.js';
import { and, distinct, isKnown, or, splitList, type Truth, type Values } from './values.js';

/** An app that names no runtime identifier gets that of the build machine. One stands for each system. */
export const USUAL_RUNTIMES = ['win-x64', 'linux-x64', 'osx-arm64'];

/** These are out of support, so every current SDK takes the same patch. */
const LAST_PATCHES: Readonly<Record<string, string>> = {
  '3.0': '3.0.3',
  '3.1': '3.1.32',
  '5.0': '5.0.17',
  '6.0': '6.0.36',
  '7.0': '7.0.20',
};
const SHARED_FRAMEWORKS = ['Microsoft.NETCore.App', 'Microsoft.AspNetCore.App', 'Microsoft.WindowsDesktop.App'];
const PUBLISH_MODES = ['PublishSelfContained', 'PublishAot', 'PublishTrimmed', 'PublishSingleFile'];

export interface SharedFramework {
  readonly name: string;
  /** Its `RuntimeFrameworkVersion`, which is empty unless it is pinned. */
  readonly versions: Values;
}

export interface Deployment {
  /** The runtime identifiers that the project names. */
  readonly runtimes: readonly string[];
  readonly selfContained: Truth;
}

export function deploymentOf(properties: Properties): Deployment {
  const named = (property: string): string[] => properties.get(property).flatMap(splitList).filter(isKnown);
  const single = named('RuntimeIdentifier');
  const runtimes = distinct([...single, ...named('RuntimeIdentifiers'), ...named('PublishRuntimeIdentifier')]);
  const isApp = properties.get('OutputType').some((each) => !isKnown(each) || /exe$/i.test(each));
  const major = frameworkParts(properties.get('TargetFramework').find(Boolean) ?? '')?.version[0] ?? Infinity;
  const byPublishing = PUBLISH_MODES.map((name) => properties.isTrue(name)).reduce(or);
  // Before .NET 8, a runtime identifier alone made an app self-contained.
  const implied = or(byPublishing, single.length > 0 ? major < 8 : runtimes.length > 0 && major < 8 && undefined);
  const asked = or(
    properties.isTrue('PublishSelfContained'),
    properties.isTrue('SelfContained', () => implied),
  );
  // A library can be compiled to native code, which takes the runtime in.
  return { runtimes, selfContained: and(asked, isApp || (runtimes.length > 0 && properties.isTrue('PublishAot'))) };
}

/** Packs exist only for portable identifiers, so `win10-x64` takes `win-x64`, and `ubuntu.22.04-x64` `linux-x64`. */
function portable(runtime: string): string | undefined {
  const [, system = '', processor] = /^([a-z][\w.-]{0,60}?)-([a-z\d]+)(?:-aot)?$/.exec(runtime.toLowerCase()) ?? [];
  if (!processor || /^(?:android|ios|tvos|maccatalyst|browser|wasi)/.test(system)) return undefined;
  const family = /^(?:win|osx|freebsd|linux-musl|linux-bionic)/.exec(system)?.[0];
  return `${family ?? (system.startsWith('alpine') ? 'linux-musl' : 'linux')}-${processor}`;
}

export interface RuntimePack {
  readonly id: string;
  /** Empty when the installed SDK chooses the patch. */
  readonly version: string;
}

/** `ownShared` holds the project's own framework references, and `allShared` adds those of referenced projects. */
export function runtimePacks(
  properties: Properties,
  framework: Framework | undefined,
  ownShared: readonly SharedFramework[],
  allShared: () => readonly SharedFramework[],
): RuntimePack[] {
  if (framework?.family !== 'netcoreapp' || framework.version.major < 3) return [];
  // The runtimes of phones and browsers come with a workload.
  if (!['', 'windows'].includes(framework.platform) || properties.isTrue('UsingMicrosoftNETSdkWebAssembly')) return [];
  const { runtimes, selfContained } = deploymentOf(properties);
  const pinned = properties.get('RuntimeFrameworkVersion');
  // A pin with a runtime identifier is meant for `dotnet publish --self-contained`, unless the project says otherwise.
  const isPinned = [...pinned, ...ownShared.flatMap(({ versions }) => versions)].some(Boolean);
  const mayShipPin = isPinned && runtimes.length > 0 && properties.isTrue('SelfContained', () => true) !== false;
  if (selfContained === false && !mayShipPin) return [];

  const shared = allShared();
  const release = `${framework.version.major}.${framework.version.minor}`;
  const takesLatest = properties.isTrue('TargetLatestRuntimePatch', () => true);
  const unpinned = [
    ...(takesLatest === true ? [] : [`${release}.0`]),
    ...(takesLatest === false ? [] : [LAST_PATCHES[release] ?? '']),
  ];
  const usual = framework.platform === 'windows' ? ['win-x64'] : USUAL_RUNTIMES;
  const targets = runtimes.length > 0 ? distinct(runtimes.flatMap((each) => portable(each) ?? [])) : usual;
  return SHARED_FRAMEWORKS.flatMap((name) => {
    const uses = shared.filter((each) => each.name.toLowerCase().startsWith(name.toLowerCase()));
    const own = uses.flatMap(({ versions }) => versions);
    const written = own.some(Boolean) ? own.filter(Boolean) : pinned;
    const versions = uses.length > 0 ? distinct(written.flatMap((each) => each || unpinned)) : [];
    return targets
      .filter((runtime) => !name.includes('Windows') || runtime.startsWith('win'))
      .flatMap((runtime) => versions.map((version) => ({ id: `${name}.Runtime.${runtime}`, version })));
  });
}
