import { ECOSYSTEM_PARSERS } from '../ecosystems/lookup.js';
import type { SourceFile } from '../model/audit-request.js';
import { Failure } from '../model/errors.js';
import { FileRules } from '../model/file-patterns.js';
import type { ManifestParser, ParseContext, ParsedManifest } from '../model/manifest.js';
import { sbomParser } from '../sbom/sbom-parser.js';

/** Formats that belong to no single ecosystem are listed here. */
export const PARSERS: readonly ManifestParser[] = [...ECOSYSTEM_PARSERS, sbomParser];

/** Every walk finds its files through these rules, so no walk can skip a format that has a parser. */
export const FILE_RULES = new FileRules(PARSERS);

export function unsupportedFailure(path: string): Failure {
  const supported = PARSERS.flatMap((each) => each.label ?? each.files).join(', ');
  return new Failure('invalid', `${path} is not a supported manifest; give one of ${supported}.`);
}

export async function parseManifest(file: SourceFile, context: ParseContext): Promise<ParsedManifest> {
  const parser = FILE_RULES.parserOf(file) ?? PARSERS.find((each) => each.recognizes?.(file));
  if (!parser) throw unsupportedFailure(file.path);
  if (!/\S/.test(file.content)) throw new Failure('invalid', `${file.path} is empty.`);
  return parser.extract(file, context);
}
