/** The first pattern that matches decides the name. */
const SIGNS: readonly (readonly [RegExp, string])[] = [
  [/"bomFormat"\s*:|"spdxVersion"\s*:/, 'sbom.json'],
  [/<Project[\s>]/, 'project.csproj'],
  [/<packages[\s>]/, 'packages.config'],
  [/^# yarn lockfile v1|^__metadata:/m, 'yarn.lock'],
  [/^lockfileVersion:/m, 'pnpm-lock.yaml'],
  [/"lockfileVersion"\s*:\s*\d+,\s*"(?:configVersion|workspaces)"/, 'bun.lock'],
  [/"lockfileVersion"\s*:/, 'package-lock.json'],
  [/"projectFileDependencyGroups"\s*:/, 'project.assets.json'],
  [/"contentHash"\s*:/, 'packages.lock.json'],
  [/"(?:dev|optional)?dependencies"\s*:/i, 'package.json'],
];

/** A name to suggest for pasted text, since the name selects the parser. Empty when nothing fits. */
export function guessName(content: string): string {
  return SIGNS.find(([sign]) => sign.test(content))?.[1] ?? '';
}
