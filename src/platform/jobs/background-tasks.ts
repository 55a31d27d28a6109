import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Settings } from '../config/settings.js';
import { Log } from '../logging/log.js';

/**
 * Runs periodic tasks. A task never overlaps itself or starts after shutdown begins, and its failure is only logged.
 */
@Injectable()
export class BackgroundTasks implements OnModuleDestroy {
  private readonly running = new Map<string, Promise<void>>();
  private readonly shutdown = new AbortController();

  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  /** This signal aborts when shutdown begins. Long tasks must watch it. */
  get stopping(): AbortSignal {
    return this.shutdown.signal;
  }

  /** Runs a task, unless this process has ROLE=api and so leaves background work to the workers. */
  async run(name: string, work: () => Promise<unknown>): Promise<void> {
    if (this.settings.role !== 'api') await this.runInEveryRole(name, work);
  }

  async runInEveryRole(name: string, work: () => Promise<unknown>): Promise<void> {
    if (this.stopping.aborted || this.running.has(name)) return;
    const done = this.attempt(name, work);
    this.running.set(name, done);
    await done;
    this.running.delete(name);
  }

  async onModuleDestroy(): Promise<void> {
    this.shutdown.abort();
    await Promise.all(this.running.values());
  }

  private async attempt(name: string, work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.log.error({ err: error, task: name }, 'Background work failed');
    }
  }
}
