import type { SourceFile } from '../model/audit-request.js';
import { Failure } from '../model/errors.js';
import { bunLockParser } from '../ecosystems/npm/bun-lock.js';
import { packageJsonParser } from '../ecosystems/npm/package-json.js';
import { packageLockParser } from '../ecosystems/npm/package-lock.js';
import { pnpmLockParser } from '../ecosystems/npm/pnpm-lock.js';
import { yarnLockParser } from '../ecosystems/npm/yarn-lock.js';
import { packagesLockParser } from '../ecosystems/nuget/packages-lock.js';
import { projectAssetsParser } from '../ecosystems/nuget/project-assets.js';
import { centralPackagesParser } from '../ecosystems/nuget/central-packages.js';
import { packagesConfigParser } from '../ecosystems/nuget/packages-config.js';
import { projectFileParser } from '../ecosystems/nuget/project-file.js';
import { sbomParser } from '../sbom/sbom-parser.js';
import { pathMatcher } from '../model/file-patterns.js';
import type { ManifestParser, ParseContext, ParsedManifest } from '../model/manifest.js';

/** The first that accepts a file reads it. */
const PARSERS: readonly ManifestParser[] = [
  packageLockParser,
  yarnLockParser,
  pnpmLockParser,
  bunLockParser,
  packageJsonParser,
  packagesLockParser,
  projectAssetsParser,
  projectFileParser,
  packagesConfigParser,
  centralPackagesParser,
  sbomParser,
];

export async function parseManifest(file: SourceFile, context: ParseContext): Promise<ParsedManifest> {
  const parser = PARSERS.find((each) => pathMatcher(each.files)(file.path) || each.recognizes?.(file));
  if (!parser) {
    const supported = PARSERS.flatMap((each) => each.label ?? each.files).join(', ');
    throw new Failure('invalid', `${file.path} is not a supported manifest; send one of ${supported}.`);
  }
  if (!/\S/.test(file.content)) throw new Failure('invalid', `${file.path} is empty.`);
  return parser.extract(file, context);
}
