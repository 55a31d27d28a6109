import type { JsonObject } from '../model/read-json.js';
import type { SbomInput } from './sbom-input.js';
import { writeCycloneDx } from './write-cyclonedx.js';
import { writeSpdx } from './write-spdx.js';

export const SBOM_FORMATS = ['cyclonedx', 'spdx'] as const;
export type SbomFormat = (typeof SBOM_FORMATS)[number];

export function writeSbom(format: SbomFormat, input: SbomInput): JsonObject {
  return format === 'spdx' ? writeSpdx(input) : writeCycloneDx(input);
}
