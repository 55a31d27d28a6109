import type { Outcome } from '../../core/gate/outcome.js';
import type { JsonObject } from '../../core/model/read-json.js';
import { findPolicyFile } from '../../core/policy/find-policy-file.js';
import type { SbomFormat } from '../../core/sbom/write-sbom.js';
import { auditLocally } from '../local/local-sources.js';
import type { TreeRequest } from './read-target.js';

/** What `POST /api/audit` answers. */
export async function auditStandalone(files: TreeRequest): Promise<Outcome> {
  const { result, exploitationLoaded } = await auditLocally(files, files.skipped);
  if (!findPolicyFile([...files.manifests, ...(files.files ?? [])])) return result;
  const { applyPolicy, withPolicyGaps } = await import('../../core/policy/apply-policy.js');
  return {
    ...withPolicyGaps({ files }, result),
    policy: applyPolicy({ files }, result, { now: Date.now(), exploitationLoaded }),
  };
}

/** What `POST /api/sbom` answers. */
export async function sbomStandalone(files: TreeRequest, format: SbomFormat, name: string): Promise<JsonObject> {
  const { inventory, result } = await auditLocally(files, files.skipped);
  const { randomUUID } = await import('node:crypto');
  const { writeSbom } = await import('../../core/sbom/write-sbom.js');
  const { VERSION } = await import('../../platform/config/version.js');
  return writeSbom(format, {
    name,
    inventory,
    result,
    createdAt: new Date(),
    serial: randomUUID(),
    toolVersion: VERSION,
  });
}
