import { excerpt, listSome } from '../../../model/excerpt.js';
import type { Notice } from '../../../model/manifest.js';
import type { Gap, Requirement } from './catalog.js';

const SEND_LOCK = 'send packages.lock.json or obj/project.assets.json';

const named = (requirements: readonly Requirement[]): string =>
  listSome(requirements.map(({ reference }) => `${reference.id} ${reference.range}`));

/** What one restore could not see. */
export interface Unseen {
  /** The references that decided a version, but whose own dependencies are unknown. */
  readonly requirements: readonly Requirement[];
  readonly cutShort: boolean;
}

/** One notice for each cause, however many restores a project took. */
export function restoreNotices(restores: readonly Unseen[]): Notice[] {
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
      `Transitive packages were not checked, since no NuGet registry could be asked what ${listSome([...unserved.values()])} depend on. Set NUGET_INDEX_URL, or ${SEND_LOCK}.`,
    );
  }
  const unanswered = lacking('unavailable');
  const outage = unanswered[0]?.match.gap;
  if (outage?.status === 'unavailable') {
    add(
      'registry-unavailable',
      `The registry gave no answer (${excerpt(outage.reason)}), so the dependencies of ${named(unanswered)} were not checked. Audit again shortly, or ${SEND_LOCK}.`,
    );
  }
  const missing = lacking('not-found');
  if (missing.length > 0) {
    add(
      'dependencies-unknown',
      `The registry has no version for ${named(missing)}, so their dependencies were not checked. Add their feed to PRIVATE_REGISTRIES, or ${SEND_LOCK}.`,
    );
  }
  if (cutShort || lacking('pending').length > 0) {
    add(
      'graph-too-large',
      `The package graph is too large to resolve, so only part was checked. Instead, ${SEND_LOCK}.`,
    );
  }
  return notices;
}
