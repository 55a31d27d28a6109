import { getQueueToken } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { Interval } from '@nestjs/schedule';
import type { Queue } from 'bullmq';
import { HOUR_MS } from '../../core/model/units.js';
import { Database } from '../database/database.js';
import { BackgroundTasks } from '../jobs/background-tasks.js';
import { OutboxTask } from './outbox-task.entity.js';
import { takeDue } from './outbox.queries.js';
import type { TaskTicket } from './task.js';

const POLL_MS = 200;
const BATCH = 200;
const KEPT_MS = 72 * HOUR_MS;

/** Moves due tasks to BullMQ. Job ids are stable, so a task that is relayed twice is queued only once. */
@Injectable()
export class OutboxRelay {
  constructor(
    private readonly database: Database,
    private readonly background: BackgroundTasks,
    private readonly modules: ModuleRef,
  ) {}

  @Interval(POLL_MS)
  relay(): Promise<void> {
    return this.background.run('relay the outbox', async () => {
      while (!this.background.stopping.aborted && (await this.relayBatch()) === BATCH);
    });
  }

  @Interval(HOUR_MS)
  prune(): Promise<void> {
    const done = { dueAt: null, createdAt: { $lt: new Date(Date.now() - KEPT_MS) } };
    return this.background.run('prune the outbox', () => this.database.system().nativeDelete(OutboxTask, done));
  }

  private async relayBatch(): Promise<number> {
    const due = await takeDue(this.database.system(), BATCH);
    for (const name of new Set(due.map(({ queue }) => queue))) {
      const jobs = due
        .filter(({ queue }) => queue === name)
        .map(({ id, attempts }) => ({ name, data: { id, attempts }, opts: { jobId: `${id}-${attempts}` } }));
      await this.modules.get<Queue<TaskTicket>>(getQueueToken(name), { strict: false }).addBulk(jobs);
    }
    return due.length;
  }
}
