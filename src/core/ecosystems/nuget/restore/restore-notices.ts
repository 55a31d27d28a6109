import { excerpt, listSome } from '../../../model/excerpt.js';
import type { Notice } from '../../../model/manifest.js';
import type { Gap, Requirement } from './catalog.js';

const USE_RESTORE = 'scan after dotnet restore, or with a packages.lock.json';
/** Restore keeps a file-based app's assets file outside the repository, where no scan finds it. */
export const LOCK_FILE_APP =
  'give the app a folder of its own, add #:property RestorePackagesWithLockFile=true to it, and scan after dotnet restore';

const named = (requirements: readonly Requirement[]): string =>
  listSome(requirements.map(({ reference }) => `${reference.id} ${reference.range}`));

/** What one restore could not see. */
export interface Unseen {
  /** The references that decided a version, but whose own dependencies are unknown. */
  readonly requirements: readonly Requirement[];
  readonly cutShort: boolean;
}

/** One notice for each cause, however many restores a project took. */
export function restoreNotices(restores: readonly Unseen[], remedy = USE_RESTORE): Notice[] {
  const deciding = restores.flatMap(({ requirements }) => requirements);
  const cutShort = restores.some((each) => each.cutShort);
  const notices: Notice[] = [];
  const add = (code: string, message: string): number => notices.push({ code, message, incomplete: true });
  const lacking = (status: Gap['status']): Requirement[] =>
    deciding.filter(({ match }) => match.gap?.status === status);

  const unserved = new Map(lacking('no-registry').map(({ key, reference }) => [key, reference.id]));
  if (unserved.size > 0) {
    add(
      'direct-only',
      `Transitive packages were not checked, since no NuGet registry could be asked what ${listSome([...unserved.values()])} depend on. Set NUGET_INDEX_URL, or ${remedy}.`,
    );
  }
  const unanswered = lacking('unavailable');
  const outage = unanswered[0]?.match.gap;
  if (outage?.status === 'unavailable') {
    add(
      'registry-unavailable',
      `The registry gave no answer (${excerpt(outage.reason)}), so the dependencies of ${named(unanswered)} were not checked. Audit again shortly, or ${remedy}.`,
    );
  }
  const missing = lacking('not-found');
  if (missing.length > 0) {
    add(
      'dependencies-unknown',
      `The registry has no version for ${named(missing)}, so their dependencies were not checked. Add their feed to PRIVATE_REGISTRIES, or ${remedy}.`,
    );
  }
  if (cutShort || lacking('pending').length > 0) {
    add('graph-too-large', `The package graph is too large to resolve, so only part was checked. Instead, ${remedy}.`);
  }
  return notices;
}

/** These have a runtime.json that brings libraries with known flaws, such as System.Private.Uri. */
function bringsRuntimePackages({ id, version }: { readonly id: string; readonly version: string }): boolean {
  return /^Microsoft\.NETCore\.(?:Targets|App)$/i.test(id) && /^[12]\./.test(version);
}

/** A package's runtime.json can add packages for a runtime identifier, and a registry does not list what it holds. */
export function runtimeNotices(packages: readonly { readonly id: string; readonly version: string }[]): Notice[] {
  if (packages.length === 0) return [];
  const known = packages.filter(bringsRuntimePackages).map(({ id, version }) => `${id} ${version}`);
  const cause =
    known.length > 0
      ? `The packages that ${listSome(known)} adds for the project's runtime identifier were not checked.`
      : "A few packages add others for a runtime identifier. If any of this project's do, those were not checked.";
  return [
    { code: 'runtime-packages', message: `${cause} To check them, ${USE_RESTORE}.`, incomplete: known.length > 0 },
  ];
}
