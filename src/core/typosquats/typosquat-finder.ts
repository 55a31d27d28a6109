import type { Typosquat } from '../model/ecosystem.js';
import { inLatinLetters, NOT_ASCII, withoutAccents } from './name-forms.js';

/** No registry allows a longer name, so nothing longer can be installed. */
const MAX_NAME_LENGTH = 214;

interface Checker {
  find(name: string): Typosquat | undefined;
}

/** Makes a definition's `findTyposquat` from its own checker, which is built on first use. */
export function typosquatFinder(OwnChecker: new () => Checker): Checker['find'] {
  let checker: Checker | undefined;
  return (name) =>
    name.length > MAX_NAME_LENGTH ? undefined : (findDisguised(name) ?? (checker ??= new OwnChecker()).find(name));
}

/** Letters from another alphabet have no honest use in a Latin name, however little known the original is. */
function findDisguised(name: string): Typosquat | undefined {
  if (!NOT_ASCII.test(name)) return undefined;
  const latin = inLatinLetters(name);
  if (latin === name || !/[a-z]/i.test(name) || NOT_ASCII.test(withoutAccents(latin))) return undefined;
  return { similarTo: latin, reason: `Passes for ${latin} by using look-alike or invisible Unicode characters` };
}
