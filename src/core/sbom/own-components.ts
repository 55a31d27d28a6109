import type { ListedComponent } from './listing.js';

/** Projects are named after these too, and share the word with packages that are not theirs. */
const SHARED_FAMILY = /^(?:microsoft|system|azure|@types)$/;

/** `Shop.Core` and `@shop/core` belong to the families `shop` and `@shop`. */
const familyOf = (name: string): string => name.toLowerCase().split(/[./]/, 1)[0] ?? '';

/** Returns a test for the subject's own projects, which generators list like packages though no registry has them. */
export function firstPartyTest(components: readonly ListedComponent[]): (component: ListedComponent) => boolean {
  const subjects = components.filter(({ isSubject }) => isSubject);
  // A document that describes every package that it lists has no project to go by.
  const family = subjects.length === 1 ? familyOf(subjects[0]?.name ?? '') : '';
  const isDistinctive = family !== '' && !SHARED_FAMILY.test(family);
  return ({ kind, name, isSubject }) =>
    kind === 'application' || (isDistinctive && !isSubject && [family, `@${family}`].includes(familyOf(name)));
}
