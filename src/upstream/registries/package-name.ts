import type { Ecosystem } from '../../core/model/ecosystem.js';

const RULES: Record<Ecosystem, { readonly maxLength: number; readonly pattern: RegExp }> = {
  // Old names may hold capitals and `~'!()*`. None of these characters has a meaning in a path.
  npm: { maxLength: 214, pattern: /^(?:@[\w.~'!()*-]+\/(?!\.\.?$)|(?![._]))[\w.~'!()*-]+$/ },
  // Words joined by single dots or hyphens, where a word is .NET's Unicode `\w+`.
  nuget: { maxLength: 128, pattern: /^[\p{L}\p{Mn}\p{Nd}\p{Pc}]+(?:[.-][\p{L}\p{Mn}\p{Nd}\p{Pc}]+)*$/u },
};

/** False for text that no registry could hold a package under, and that could alter a URL's path. */
export function isPackageName(ecosystem: Ecosystem, name: string): boolean {
  const { maxLength, pattern } = RULES[ecosystem];
  return name.length <= maxLength && pattern.test(name);
}
