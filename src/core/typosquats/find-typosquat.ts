import type { Ecosystem } from '../model/ecosystem.js';
import { LIMITS } from '../model/limits.js';
import type { Typosquat } from './imitation-rules.js';
import { inLatinLetters, NOT_ASCII, withoutAccents } from './name-forms.js';
import { NpmTyposquats } from './npm-typosquats.js';
import { NugetTyposquats } from './nuget-typosquats.js';

export type { Typosquat };

/** npm's limit on a name; NuGet's is 100. Nothing longer can be installed. */
const MAX_NAME_LENGTH = 214;

interface Checker {
  find(name: string): Typosquat | undefined;
}

const CHECKERS: Record<Ecosystem, new () => Checker> = { npm: NpmTyposquats, nuget: NugetTyposquats };
const loaded: Partial<Record<Ecosystem, { checker: Checker; answers: Map<string, Typosquat | null> }>> = {};

/** The popular package that a name seems to imitate, and how. */
export function findTyposquat(ecosystem: Ecosystem, name: string): Typosquat | undefined {
  if (name.length > MAX_NAME_LENGTH) return undefined;
  const { checker, answers } = (loaded[ecosystem] ??= {
    checker: new CHECKERS[ecosystem](),
    answers: new Map<string, Typosquat | null>(),
  });
  let answer = answers.get(name);
  if (answer === undefined) {
    // Starting over is cheaper than tracking recency on every hit, since an answer takes microseconds.
    if (answers.size >= LIMITS.packages) answers.clear();
    // A name may be a slice of a whole manifest, which the engine would keep alive for as long as the slice.
    const copy = structuredClone(name);
    answer = (NOT_ASCII.test(copy) ? findDisguised(copy, checker) : checker.find(copy)) ?? null;
    answers.set(copy, answer);
  }
  return answer ?? undefined;
}

/** Letters borrowed from another alphabet have no honest use in a Latin name, however little known the original is. */
function findDisguised(name: string, checker: Checker): Typosquat | undefined {
  const latin = inLatinLetters(name);
  if (latin !== name && /[a-z]/i.test(name) && !NOT_ASCII.test(withoutAccents(latin))) {
    return { similarTo: latin, reason: `Passes for ${latin} by using look-alike or invisible Unicode characters` };
  }
  return checker.find(name);
}
