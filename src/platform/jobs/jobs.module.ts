import { BullModule, BullRegistrar, WorkerHost } from '@nestjs/bullmq';
import { Global, Module, type OnApplicationBootstrap } from '@nestjs/common';
import { DiscoveryModule, DiscoveryService } from '@nestjs/core';
import { ScheduleModule } from '@nestjs/schedule';
import { createPostgresBackend, Queue, setDefaultBackendFactory, type QueueOptions } from 'bullmq';
import { Settings } from '../config/settings.js';
import { Database } from '../database/database.js';
import { Log } from '../logging/log.js';
import { BackgroundTasks } from './background-tasks.js';

function queueOptions(settings: Settings, database: Database): QueueOptions {
  // Finished jobs are removed, because their state is kept in our own tables.
  const defaultJobOptions = { removeOnComplete: true, removeOnFail: true };
  if (settings.redisUrl) return { connection: { url: settings.redisUrl }, prefix: 'lockwarden', defaultJobOptions };
  setDefaultBackendFactory(createPostgresBackend);
  const connection = { ...database.clientConfig, max: 2, migrate: true };
  return { connection: connection, defaultJobOptions };
}

/**
 * Sets up BullMQ on Redis, or else on the database. A module adds a queue with `BullModule.registerQueue` and a
 * `@Processor`. The processors are started here, in every role except `api`.
 */
@Global()
@Module({
  imports: [
    DiscoveryModule,
    ScheduleModule.forRoot(),
    BullModule.forRootAsync({
      inject: [Settings, Database],
      useFactory: queueOptions,
      extraOptions: { manualRegistration: true },
    }),
  ],
  providers: [BackgroundTasks],
  exports: [BackgroundTasks],
})
export class JobsModule implements OnApplicationBootstrap {
  constructor(
    private readonly settings: Settings,
    private readonly discovery: DiscoveryService,
    private readonly log: Log,
  ) {}

  onApplicationBootstrap(): void {
    const works = this.settings.role !== 'api';
    const providers = new Set(this.discovery.getProviders().map(({ instance }): unknown => instance));
    // There is a registrar once a queue has been registered.
    for (const instance of providers) if (works && instance instanceof BullRegistrar) instance.register();
    for (const instance of providers) {
      if (instance instanceof Queue) {
        instance.on('error', (error) => this.log.warn({ err: error, queue: instance.name }, 'Queue error'));
      } else if (works && instance instanceof WorkerHost) {
        const { worker } = instance as WorkerHost;
        worker.on('error', (error) => this.log.warn({ err: error, queue: worker.name }, 'Queue error'));
        worker.on('failed', (job, error) => this.log.error({ err: error, job: job?.name }, 'Job failed'));
      }
    }
  }
}
