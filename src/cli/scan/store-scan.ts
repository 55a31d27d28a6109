import { randomUUID } from 'node:crypto';
import type { AuditResult } from '../../core/model/audit-result.js';
import { Failure } from '../../core/model/errors.js';
import type { Outcome } from '../../core/gate/outcome.js';
import { LIMITS } from '../../core/model/limits.js';
import { MAX_PATH_LENGTH } from '../../core/model/file-tree.js';
import type { ApiClient } from '../api-client.js';
import { say } from '../terminal.js';
import type { Target } from './read-target.js';
import { defaultBranchOf, revisionOf } from './revision.js';

interface Project {
  readonly id: string;
  readonly defaultRef: string;
}

interface Stored extends Pick<Outcome, 'policy' | 'suppressed'> {
  readonly scan: { readonly id: string; readonly projectId: string; readonly ref: string };
  readonly changes?: unknown;
}

/** Scans the files as a ref of the named project, which is created if there is none. */
export async function storeScan(
  client: ApiClient,
  target: Target,
  name: string,
  ref: string | undefined,
): Promise<Outcome & Stored> {
  const revision = revisionOf(target.checkout, ref);
  const project =
    (await findProject(client, name)) ??
    (await createProject(client, name, defaultBranchOf(target.checkout, revision)));
  const excluded = target.excluded
    .filter((path) => path.length <= MAX_PATH_LENGTH && !/\p{Cc}/u.test(path) && path.trim() !== '')
    .slice(0, LIMITS.files);
  const { pathPrefix } = target.location;
  // Without the whole list of exclusions, the service must not take a missing file for a deleted one.
  const scannedFolder = excluded.length === target.excluded.length ? target.location.scannedFolder : undefined;
  const { result, ...stored } = await client.post<Stored & { result?: AuditResult }>(
    `/api/projects/${project.id}/scan`,
    {
      body: { ...target.request, ...revision, excluded, pathPrefix, scannedFolder },
      idempotencyKey: randomUUID(),
    },
  );
  if (!result) throw client.unexpectedResponse();
  say(`Stored as ${stored.scan.ref} of ${name}: ${client.url}/projects/${project.id}`);
  if (stored.scan.ref !== project.defaultRef)
    say(`The project's findings follow ${project.defaultRef}, and are unchanged.`);
  return { ...result, ...stored };
}

async function findProject(client: ApiClient, name: string): Promise<Project | undefined> {
  const { items } = await client.get<{ items?: Project[] }>(`/api/projects?name=${encodeURIComponent(name)}`);
  if (!items) throw client.unexpectedResponse();
  return items[0];
}

async function createProject(client: ApiClient, name: string, defaultRef: string | undefined): Promise<Project> {
  try {
    return await client.post<Project>('/api/projects', { body: { name, defaultRef }, idempotencyKey: randomUUID() });
  } catch (error) {
    // A parallel job may have created it meanwhile.
    const project = error instanceof Failure && error.kind === 'conflict' && (await findProject(client, name));
    if (!project) throw error;
    return project;
  }
}
