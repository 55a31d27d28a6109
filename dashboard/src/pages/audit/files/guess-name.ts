/** The first pattern that matches decides the name. */
const SIGNS: readonly (readonly [RegExp, string])[] = [
  [/"bomFormat"\s*:|"spdxVersion"\s*:/, 'sbom.json'],
  [/xmlns(?::\w+)?=["']https?:\/\/cyclonedx\.org\/schema\/bom/, 'bom.xml'],
  [/^[ \t]*#:(?:package|project|sdk)\s/m, 'app.cs'],
  [/<Project[\s>]/, 'project.csproj'],
  [/<packages[\s>]/, 'packages.config'],
  [/^# yarn lockfile v1|^__metadata:/m, 'yarn.lock'],
  [/^lockfileVersion:/m, 'pnpm-lock.yaml'],
  [/"lockfileVersion"\s*:\s*\d+,\s*"(?:configVersion|workspaces)"/, 'bun.lock'],
  [/"lockfileVersion"\s*:/, 'package-lock.json'],
  [/"projectFileDependencyGroups"\s*:/, 'project.assets.json'],
  [/"contentHash"\s*:/, 'packages.lock.json'],
  [/"runtimeTarget"\s*:/, 'app.deps.json'],
  [/"tools"\s*:\s*\{\s*"[^"]+"\s*:\s*\{\s*"(?:version|commands)"|"isRoot"\s*:/, 'dotnet-tools.json'],
  [/"defaultProvider"\s*:|"libraries"\s*:\s*\[/, 'libman.json'],
  [/"version"\s*:\s*"\d",\s*"(?:specifiers|packages|npm|jsr|redirects|remote|workspace)"/, 'deno.lock'],
  [/^NUGET\s+remote:/m, 'paket.lock'],
  [/^[ \t]*nuget[ \t]+\w/m, 'paket.dependencies'],
  [/"(?:dev|optional)?dependencies"\s*:/i, 'package.json'],
  [/"(?:npm|jsr):[@\w/]/, 'deno.json'],
];

/** A name to suggest for pasted text, since the name selects the parser. Empty when nothing fits. */
export function guessName(content: string): string {
  return SIGNS.find(([sign]) => sign.test(content))?.[1] ?? '';
}
