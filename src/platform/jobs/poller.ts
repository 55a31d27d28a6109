import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Settings } from '../config/settings.js';
import { Database } from '../database/database.js';
import { Log } from '../logging/log.js';
import { BackgroundTasks } from './background-tasks.js';

/** A boolean SQL expression, with the values of its placeholders. */
export interface Condition {
  readonly sql: string;
  readonly values: readonly unknown[];
}

interface PolledWork {
  readonly name: string;
  /** Whether a process with ROLE=api does it too. */
  readonly inEveryRole?: boolean;
  /** Says whether there may be work to do. Another process may get to it first. */
  readonly when: () => Condition | boolean;
  readonly run: () => Promise<unknown>;
}

/** Asks once a second, in one statement, which background work is due. An idle process makes no other regular query. */
@Injectable()
export class Poller {
  private readonly works: PolledWork[] = [];

  constructor(
    private readonly database: Database,
    private readonly background: BackgroundTasks,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  add(work: PolledWork): void {
    if (work.inEveryRole || this.settings.role !== 'api') this.works.push(work);
  }

  @Interval(1000)
  poll(): Promise<void> {
    return this.background.runInEveryRole('look for due work', async () => {
      const works = [...this.works];
      const conditions = works.map((work) => this.conditionOf(work));
      const [row] = await this.database.system().execute<Record<number, boolean>[]>(
        `select ${conditions.map(({ sql }, index) => `(${sql}) as "${index}"`).join(', ')}`,
        conditions.flatMap(({ values }) => values),
      );
      for (const [index, { name, run }] of works.entries()) {
        if (row?.[index]) void this.background.runInEveryRole(name, run);
      }
    });
  }

  /** A condition that fails must not hold up the other work. */
  private conditionOf({ name, when }: PolledWork): Condition {
    try {
      const condition = when();
      return typeof condition === 'boolean' ? { sql: String(condition), values: [] } : condition;
    } catch (error) {
      this.log.error({ err: error, task: name }, 'Background work failed');
      return { sql: 'false', values: [] };
    }
  }
}
