import { Injectable } from '@nestjs/common';
import type { AuditRequest, SourceFile } from '../../core/model/audit-request.js';
import { Failure } from '../../core/model/errors.js';
import { LIMITS } from '../../core/model/limits.js';
import { normalizePath } from '../../core/model/paths.js';
import { MEGABYTE } from '../../core/model/units.js';
import type { Principal } from '../../platform/access/principal.js';
import { Database } from '../../platform/database/database.js';
import { findProject } from './find-project.js';
import { unpack } from './packing.js';
import type { ChangeUploadDto, ManifestDto } from './project-request.dto.js';
import type { ProjectDto, StoredFilesDto } from './project.dto.js';
import { ProjectUpload, type Project } from './project.entity.js';
import { ProjectsService } from './projects.service.js';
import { ScanCapacity } from './scans/scan-capacity.js';
import { readsOutdatedUpload } from './scans/scan-request.js';

/** Lists a project's uploaded files, and changes some of them. */
@Injectable()
export class UploadsService {
  constructor(
    private readonly database: Database,
    private readonly projects: ProjectsService,
    private readonly capacity: ScanCapacity,
  ) {}

  list(caller: Principal, id: string): Promise<StoredFilesDto> {
    return this.withStored(caller, id, (_, stored) => ({
      files: filesIn(stored).map(({ path, content }) => ({ path, bytes: Buffer.byteLength(content) })),
    }));
  }

  change(caller: Principal, id: string, { manifests = [], remove = [] }: ChangeUploadDto): Promise<ProjectDto> {
    if (manifests.length + remove.length === 0) throw new Failure('invalid', 'Send manifests, remove, or both.');
    return this.withStored(caller, id, (project, stored) => {
      const gone = new Set([...remove, ...manifests.map(({ path }) => path)].map(normalizePath));
      const isKept = ({ path }: SourceFile): boolean => !gone.has(normalizePath(path));
      // The files that stay would count as new, and could close the findings of a later scan as fixed.
      if (readsOutdatedUpload(project, {}) && filesIn(stored).some(isKept)) {
        const message = "The stored files are older than those of the project's last scan. Replace or remove them all.";
        throw new Failure('conflict', message);
      }
      const manifest = {
        manifests: [...auditedIn(stored).filter(isKept), ...manifests],
        files: stored.files?.filter(isKept),
      };
      refuseIfUnfit(manifest);
      return this.projects.change(caller, id, { manifest }, (locked) => {
        if (locked.upload?.uploadedAt === project.upload?.uploadedAt) return;
        throw new Failure('conflict', 'Someone else changed the stored files at the same moment. Try again.');
      });
    });
  }

  private async withStored<Result>(
    caller: Principal,
    id: string,
    work: (project: Project, stored: AuditRequest) => Result | Promise<Result>,
  ): Promise<Result> {
    const em = this.database.forOrganization(caller.organizationId);
    const project = await findProject(em, caller, id);
    return this.capacity.toReadUpload(project, async () => {
      const upload = await em.findOne(ProjectUpload, { projectId: id });
      return work(project, upload ? await unpack<AuditRequest>(upload.files) : {});
    });
  }
}

function auditedIn({ filename, content = '', manifests = [] }: AuditRequest): readonly SourceFile[] {
  return filename === undefined ? manifests : [{ path: filename, content }];
}

function filesIn(upload: AuditRequest): SourceFile[] {
  return [...auditedIn(upload), ...(upload.files ?? [])];
}

/** What is stored must stay within what one request could upload. */
function refuseIfUnfit(upload: ManifestDto): void {
  if (auditedIn(upload).length === 0) throw new Failure('invalid', 'That would leave no manifest to scan.');
  const bytes = filesIn(upload).reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
  if (bytes <= LIMITS.manifestBodyBytes) return;
  throw new Failure('too-large', `The stored files would be larger than ${LIMITS.manifestBodyBytes / MEGABYTE} MB.`);
}
