// Files that a search of a tree names without reading them. The dashboard's file picker uses this module too.
import type { SourceFile } from './audit-request.js';
import { pathMatcher } from './file-patterns.js';
import { LIMITS } from './limits.js';
import { baseName, normalizePath } from './paths.js';

const words = (text: string): string[] => text.split(/\s+/);

/** Their lockfiles, and the manifests of those that often have no lockfile. */
const isOfOtherEcosystem = pathMatcher(
  words(`Cargo.lock go.mod go.sum Gopkg.lock glide.lock poetry.lock Pipfile.lock uv.lock pdm.lock pylock.toml pylock.*.toml
    requirements.txt requirements-*.txt pixi.lock conda-lock.yml Gemfile.lock gems.locked composer.lock pom.xml
    gradle.lockfile *-gradle.lockfile build.gradle build.gradle.kts build.sbt *.sbt.lock pubspec.lock mix.lock rebar.lock
    Podfile.lock Package.resolved Cartfile.resolved conan.lock vcpkg.json renv.lock cabal.project.freeze stack.yaml.lock
    cpanfile.snapshot shard.lock bower.json`),
);

/** The names that the formats recommend, and those that generators write by default. */
const isSbom = pathMatcher([
  ...words('bom *.bom sbom* *sbom *.cdx cyclonedx *.cyclonedx').flatMap((stem) => [`${stem}.json`, `${stem}.xml`]),
  ...words('*.spdx *.spdx.json *.spdx.xml *.spdx.yaml *.spdx.yml *.spdx.rdf spdx.json'),
]);

export type UnauditedKind = 'other-ecosystem' | 'sbom';

export function unauditedKindOf(path: string): UnauditedKind | undefined {
  const name = baseName(normalizePath(path));
  return isOfOtherEcosystem(name) ? 'other-ecosystem' : isSbom(name) ? 'sbom' : undefined;
}

/** Stands in for the content of such a file. It is not empty, since an SBOM that is sent empty must remain an error. */
export const NOT_READ = '(not read)';

/** Whether a search read this SBOM, which it does where it finds no manifest. */
export function isReadSbom({ path, content }: SourceFile): boolean {
  return content !== NOT_READ && unauditedKindOf(path) === 'sbom';
}

/** A warning lists this many files of a kind. */
export const NAMED_FILES = 20;

/** Orders paths so that every file name comes once before any comes again. */
export function eachNameFirst(paths: readonly string[]): string[] {
  const seen = new Map<string, number>();
  const ranked = [...paths].sort().map((path) => {
    const rank = (seen.get(baseName(path)) ?? 0) + 1;
    seen.set(baseName(path), rank);
    return { path, rank };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ path }) => path);
}

/** Keeps one path more than a warning lists, so that thousands of them cannot take a tree past the limit on files. */
export function placeholdersFor(paths: readonly string[], otherFiles: number): SourceFile[] {
  return (['other-ecosystem', 'sbom'] as const)
    .flatMap((kind) => eachNameFirst(paths.filter((path) => unauditedKindOf(path) === kind)).slice(0, NAMED_FILES + 1))
    .slice(0, Math.max(0, LIMITS.files - otherFiles))
    .map((path) => ({ path, content: NOT_READ }));
}
