import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { BackgroundTasks } from '../jobs/background-tasks.js';
import { Database } from './database.js';

/** The embedded database has no autovacuum. */
@Injectable()
export class DatabaseMaintenance {
  constructor(
    private readonly database: Database,
    private readonly background: BackgroundTasks,
  ) {}

  @Interval(60_000)
  vacuum(): Promise<void> {
    return this.background.run('vacuum', async () => this.database.embedded?.maintain());
  }
}
