import type { EntityManager } from '@mikro-orm/postgresql';
import { Failure } from '../../../core/model/errors.js';
import { BackgroundTasks } from '../../../platform/jobs/background-tasks.js';
import { Handles, TaskWorker, type TaskContext } from '../../../platform/outbox/task-worker.js';
import { Task } from '../../../platform/outbox/task.js';
import { lockProject } from '../find-project.js';
import { unpack } from '../packing.js';
import { Project } from '../project.entity.js';
import { AuditProject, type ProjectAudit } from './audit-project.js';
import { failsScan, RecordScan } from './record-scan.js';
import { filesGivenIn } from './scan-request.js';
import type { StartScanDto } from './scan.dto.js';
import { PENDING, Scan, ScanContent } from './scan.entity.js';

interface ScanTask {
  readonly projectId: string;
  readonly scanId: string;
}

export const SCAN_TASK = new Task<ScanTask>('scans');

/** A scan that crashes its process is given up after this many attempts. */
const MAX_ATTEMPTS = 4;
/** The address may be changed through another process, so a fetch looks for that this often. */
const RELINK_POLL_MS = 2000;

/** Adds to the caller's unit of work. `request` is a packed `StartScanDto`. */
export function queueScan(em: EntityManager, { id: scanId, projectId, organizationId }: Scan, request?: Buffer): void {
  if (request) em.create(ScanContent, { organizationId, scanId, request });
  SCAN_TASK.add(em, organizationId, { projectId, scanId });
}

@Handles(SCAN_TASK, 4)
export class ScanWorker extends TaskWorker<ScanTask> {
  constructor(
    private readonly auditor: AuditProject,
    private readonly recorder: RecordScan,
    private readonly background: BackgroundTasks,
  ) {
    super();
  }

  protected async handle(task: ScanTask, { organizationId, attempt }: TaskContext): Promise<void> {
    const end = (write: (em: EntityManager, project: Project, scan: Scan) => Promise<unknown>): Promise<void> =>
      this.database.forOrganization(organizationId).transactional(async (em) => {
        const project = await lockProject(em, task.projectId);
        const scan = await em.findOne(Scan, { id: task.scanId, status: { $in: PENDING } });
        if (scan) await write(em, project, scan);
      });

    // A repeated task ends here if the scan has finished, or was deleted with its project.
    const reader = this.database.forOrganization(organizationId);
    if (!(await reader.nativeUpdate(Scan, { id: task.scanId, status: { $in: PENDING } }, { status: 'running' })))
      return;
    const startedAt = new Date();
    const project = await reader.findOne(Project, task.projectId);
    if (!project) return;
    const stored = await reader.findOne(ScanContent, { scanId: task.scanId });
    const request = stored?.request ? await unpack<StartScanDto>(stored.request) : {};
    const fail = (failure: Failure): Promise<void> =>
      end((em, locked, scan) => this.recorder.fail(em, locked, scan, { project, request, startedAt }, failure));
    try {
      if (attempt > MAX_ATTEMPTS) {
        return await fail(
          new Failure('conflict', `The scan was cut short ${MAX_ATTEMPTS} times; see the service's log.`),
        );
      }
      const audit = await this.auditWhileLinked(project, request);
      // Files that came with the request are as old as the request, however long it waited.
      await end((em, locked, scan) =>
        this.recorder.complete(em, locked, scan, audit, filesGivenIn(project, request) ? scan.createdAt : startedAt),
      );
    } catch (error) {
      if (!failsScan(error) || this.background.stopping.aborted) throw error;
      if (await reader.count(Project, { id: task.projectId })) await fail(error);
    }
  }

  /** A fetch that hangs on a former address would keep its slot from the scan of the corrected one. */
  private async auditWhileLinked(project: Project, request: StartScanDto): Promise<ProjectAudit> {
    const { id, organizationId, repositoryUrl } = project;
    const relinked = new AbortController();
    const check = async (): Promise<void> => {
      if (!(await this.database.forOrganization(organizationId).count(Project, { id, repositoryUrl })))
        relinked.abort();
    };
    const timer = repositoryUrl ? setInterval(() => void check().catch(() => undefined), RELINK_POLL_MS) : undefined;
    try {
      return await this.auditor.audit(project, request, AbortSignal.any([this.background.stopping, relinked.signal]));
    } catch (error) {
      if (!relinked.signal.aborted || !failsScan(error)) throw error;
      throw new Failure('conflict', 'The repository was changed or unlinked while it was being read.');
    } finally {
      clearInterval(timer);
    }
  }
}
