import type { EcosystemDefinition, PackageRef } from '../model/ecosystem.js';
import { listSome } from '../model/excerpt.js';
import type { AdvisoryIndex } from './advisory-index.js';
import type { AdvisoryGap } from '../model/vulnerability.js';

/** The ids of the records that could not be read, by the name key of each package that they are known to be about. */
export type UnreadableByPackage = ReadonlyMap<string, readonly string[]> | 'too-many';

/** The advisories that name one of these packages, but cannot say whether its version is affected. */
export function uncheckedGaps(
  index: AdvisoryIndex,
  unreadable: UnreadableByPackage | undefined,
  packages: readonly PackageRef[],
): AdvisoryGap[] {
  const unversioned: string[] = [];
  const unread: string[] = [];
  for (const { ecosystem, name, version } of packages) {
    if (ecosystem !== index.ecosystem.name) continue;
    for (const id of index.undecided(name, version)) unversioned.push(`${id} (${name})`);
    if (typeof unreadable !== 'object' || unreadable.size === 0) continue;
    for (const id of unreadable.get(index.ecosystem.nameKey(name)) ?? []) unread.push(`${id} (${name})`);
  }
  return [
    ...gapOf('advisory-without-versions', 'name no version that can be compared', unversioned),
    ...gapOf('advisory-unreadable', 'could not be read from the feed', unread),
    ...(unreadable === 'too-many' ? [tooManyGap(index.ecosystem)] : []),
  ];
}

function gapOf(code: AdvisoryGap['code'], cause: string, items: readonly string[]): AdvisoryGap[] {
  if (items.length === 0) return [];
  const advice = 'Read them at https://osv.dev to see whether they apply.';
  return [{ code, message: `These advisories ${cause}, so they were not checked: ${listSome(items)}. ${advice}` }];
}

function tooManyGap(ecosystem: EcosystemDefinition): AdvisoryGap {
  return {
    code: 'advisory-unreadable',
    message:
      `So many ${ecosystem.osvName} advisories could not be read that any package may be affected. ` +
      'The log has the causes; check OSV_URL.',
  };
}
