import { randomUUID } from 'node:crypto';
import type { EntityManager } from '@mikro-orm/postgresql';
import type { RaisedEvent, ServiceEvent } from '../../core/model/events.js';
import { Handles, TaskWorker, type TaskContext } from './task-worker.js';
import { Task } from './task.js';

export const EVENT_TASK = new Task<RaisedEvent>('events');

/** Adds an event to the caller's unit of work, so that it commits together with the change that it reports. */
export function raise(em: EntityManager, organizationId: string, event: ServiceEvent): void {
  EVENT_TASK.add(em, organizationId, { ...event, id: randomUUID(), timestamp: new Date().toISOString() });
}

/** A subscriber may be called more than once for the same event. */
export type Subscriber = (event: RaisedEvent, organizationId: string) => Promise<void>;

@Handles(EVENT_TASK, 4)
export class Events extends TaskWorker<RaisedEvent> {
  private readonly subscribers: Subscriber[] = [];

  /** Call it from a constructor or `onModuleInit`, before workers start. */
  subscribe(subscriber: Subscriber): void {
    this.subscribers.push(subscriber);
  }

  protected async handle(event: RaisedEvent, { organizationId }: TaskContext): Promise<void> {
    for (const subscriber of this.subscribers) await subscriber(event, organizationId);
  }
}
