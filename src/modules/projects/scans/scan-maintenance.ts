import { LockMode, type EntityManager } from '@mikro-orm/postgresql';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { DAY_MS } from '../../../core/model/units.js';
import { Settings } from '../../../platform/config/settings.js';
import { Database } from '../../../platform/database/database.js';
import { BackgroundTasks } from '../../../platform/jobs/background-tasks.js';
import { Poller } from '../../../platform/jobs/poller.js';
import { hasSource, Project } from '../project.entity.js';
import { defaultRefOf } from '../refs.js';
import { nextRun } from '../schedule.js';
import { queueScan } from './scan-worker.js';
import { PENDING, Scan } from './scan.entity.js';
import { deleteOldScans } from './scan.queries.js';

/** After downtime every project is due. Only a few rescans are queued at a time, so that requested scans need not wait. */
const MAX_PENDING_RESCANS = 8;
const PRUNE_BATCH = 200;

@Injectable()
export class ScanMaintenance implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly background: BackgroundTasks,
    private readonly poller: Poller,
    private readonly settings: Settings,
  ) {}

  onApplicationBootstrap(): void {
    void this.prune();
    this.poller.add({
      name: 'queue rescans',
      when: () => ({ sql: 'exists (select from project where next_scan_at <= ?)', values: [new Date()] }),
      run: () => this.database.system().transactional(queueDueRescans),
    });
  }

  @Interval(DAY_MS / 24)
  prune(): Promise<void> {
    const before = new Date(Date.now() - this.settings.scanRetentionDays * DAY_MS);
    return this.background.run('prune scans', async () => {
      const em = this.database.system();
      while (!this.background.stopping.aborted && (await deleteOldScans(em, before, PRUNE_BATCH)) === PRUNE_BATCH);
    });
  }
}

/** A project's next run commits with its task, under its lock, so only one process queues it. */
async function queueDueRescans(em: EntityManager): Promise<void> {
  const limit = MAX_PENDING_RESCANS - (await em.count(Scan, { status: { $in: PENDING }, trigger: 'schedule' }));
  if (limit <= 0) return;
  const now = new Date();
  const due = await em.find(
    Project,
    { nextScanAt: { $lte: now } },
    { orderBy: { nextScanAt: 'asc' }, limit, lockMode: LockMode.PESSIMISTIC_PARTIAL_WRITE },
  );
  for (const project of due) {
    const { id: projectId, organizationId, schedule, nextScanAt } = project;
    project.nextScanAt = schedule && nextRun(schedule, now, nextScanAt ?? now);
    if (!hasSource(project)) continue;
    queueScan(em, em.create(Scan, { organizationId, projectId, trigger: 'schedule', ref: defaultRefOf(project) }));
  }
}
