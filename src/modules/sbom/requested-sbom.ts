import { randomUUID } from 'node:crypto';
import type { Audited } from '../../core/audit/run-audit.js';
import type { JsonObject } from '../../core/model/read-json.js';
import { writeSbom } from '../../core/sbom/write-sbom.js';
import { VERSION } from '../../platform/config/version.js';
import type { SbomRequestDto } from './sbom.dto.js';

export function requestedSbom(body: SbomRequestDto, audited: Audited): JsonObject {
  return writeSbom(body.format ?? 'cyclonedx', {
    ...audited,
    name: body.name ?? body.filename ?? 'project',
    createdAt: new Date(),
    serial: randomUUID(),
    toolVersion: VERSION,
  });
}
