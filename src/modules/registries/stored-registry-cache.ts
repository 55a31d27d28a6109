import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { HOUR_MS } from '../../core/model/units.js';
import { Database } from '../../platform/database/database.js';
import { BackgroundTasks } from '../../platform/jobs/background-tasks.js';
import { FRESH_MS } from '../../upstream/registries/cached-package.js';
import type { PackageRecord } from '../../upstream/registries/package-record.js';
import type { RegistryCacheStore, StoredPackage } from '../../upstream/registries/registry-cache-store.js';
import { RegistryPackage } from './registry-package.entity.js';
import { deleteAllButNewest, selectPackages, upsertPackages } from './registry-package.queries.js';

const KEPT_MS = 30 * 24 * HOUR_MS;
const MAX_ROWS = 200_000;
/** Short statements, since the embedded database runs one at a time and requests wait behind each. */
const BATCH = { read: 1_000, write: 200 };

@Injectable()
export class StoredRegistryCache implements RegistryCacheStore, OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly background: BackgroundTasks,
  ) {}

  async read(keys: readonly string[]): Promise<StoredPackage[]> {
    const em = this.database.system();
    const packages: StoredPackage[] = [];
    for (let start = 0; start < keys.length; start += BATCH.read) {
      for (const row of await selectPackages(em, keys.slice(start, start + BATCH.read))) {
        packages.push({ ...row, record: row.record === null ? null : (JSON.parse(row.record) as PackageRecord) });
      }
    }
    return packages;
  }

  async write(packages: readonly StoredPackage[]): Promise<void> {
    const em = this.database.system();
    const rows = packages.map((stored) => ({ ...stored, record: stored.record && JSON.stringify(stored.record) }));
    for (let start = 0; start < rows.length; start += BATCH.write) {
      await upsertPackages(em, rows.slice(start, start + BATCH.write));
    }
  }

  /** A service that never runs for a whole hour must prune too. */
  onApplicationBootstrap(): void {
    void this.prune();
  }

  @Interval(HOUR_MS)
  prune(): Promise<void> {
    return this.background.run('prune the registry cache', async () => {
      const em = this.database.system();
      const olderThan = (ms: number): { $lt: Date } => ({ $lt: new Date(Date.now() - ms) });
      await em.nativeDelete(RegistryPackage, {
        $or: [{ fetchedAt: olderThan(KEPT_MS) }, { record: null, fetchedAt: olderThan(FRESH_MS.notFound) }],
      });
      await deleteAllButNewest(em, MAX_ROWS);
    });
  }
}
