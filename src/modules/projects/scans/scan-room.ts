import { Injectable } from '@nestjs/common';
import { LIMITS } from '../../../core/model/limits.js';
import { ByteBudget } from '../../../platform/load/byte-budget.js';
import type { Project } from '../project.entity.js';
import { filesGivenIn } from './scan-request.js';
import type { StartScanDto } from './scan.dto.js';
import type { Scan } from './scan.entity.js';

const ROOM = { bytes: 2 * LIMITS.manifestBodyBytes, waiters: 64, waitMs: 60_000 };
/** A repository's size is not known before it is fetched, so eight fit at once. */
const REPOSITORY_BYTES = ROOM.bytes / 8;
const REPORT_BYTES_PER_PACKAGE = 1024;

/** Bounds the requests whose cost lies in stored or fetched data, which the admission of bodies cannot see. */
@Injectable()
export class ScanRoom {
  private readonly uploads = new ByteBudget(ROOM, 'scans of large uploads');
  private readonly repositories = new ByteBudget(ROOM, 'scans of repositories');
  private readonly reports = new ByteBudget(ROOM, 'large reports');

  toScan<Result>(project: Project, request: StartScanDto, work: () => Promise<Result>): Promise<Result> {
    if (project.repositoryUrl === null) return this.uploads.during(project.uploadBytes, work);
    return filesGivenIn(project, request) ? work() : this.repositories.during(REPOSITORY_BYTES, work);
  }

  toRead<Result>({ summary }: Scan, work: () => Promise<Result>): Promise<Result> {
    return this.reports.during((summary?.packageCount ?? 0) * REPORT_BYTES_PER_PACKAGE, work);
  }
}
