import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { verifyTarget } from './targets.js';

const TARGETS = 4;
export const MANIFEST = { filename: 'package.json', content: JSON.stringify({ dependencies: { lodash: '4.17.15' } }) };

/** The traffic, and the record of every write that was acknowledged. */
export class Workload {
  /** Each project's name, by its id. */
  projects = new Map();
  scans = [];
  runs = [];
  /** `{ key, revoked }` */
  keys = [];
  writes = 0;
  scanned = [];
  targets = [];

  constructor(stage) {
    this.stage = stage;
    this.caller = stage.caller;
  }

  async prepare() {
    for (const schedule of ['daily', 'weekly', undefined]) this.scanned.push(await this.createProject({ schedule }));
    for (let index = 0; index < TARGETS; index += 1) {
      this.targets.push(await verifyTarget(this.stage, { scheduled: index < 2 }));
    }
  }

  start() {
    const streams = [
      [400, (turn) => this.scan(turn)],
      [400, (turn) => this.scan(turn, { prefer: 'respond-async' })],
      [500, (turn) => this.pentest(turn)],
      [700, (turn) => this.changeProjects(turn)],
      [1500, (turn) => this.changeKeys(turn)],
      [1000, () => this.stage.turns.give()],
    ];
    this.streams = streams.map(async ([pauseMs, step]) => {
      for (let turn = 0; !this.stopped; turn += 1) {
        await step(turn).catch((error) => this.stage.problems.add(error.message));
        await setTimeout(pauseMs);
      }
    });
  }

  /** Writes under way are repeated until they are answered, so none is left in doubt. */
  async stop() {
    this.stopped = true;
    await Promise.all(this.streams ?? []);
  }

  async write(...request) {
    const answer = await this.caller.expect(...request);
    this.writes += 1;
    return answer;
  }

  async remove(path) {
    await this.caller.remove(path);
    this.writes += 1;
  }

  async createProject(fields) {
    const { id, name } = await this.write('POST', '/api/projects', {
      name: randomUUID(),
      manifest: MANIFEST,
      ...fields,
    });
    this.projects.set(id, name);
    return id;
  }

  async changeProjects(turn) {
    const id = await this.createProject();
    if (turn % 2 === 0) {
      const name = `renamed ${randomUUID()}`;
      await this.write('PATCH', `/api/projects/${id}`, { name });
      this.projects.set(id, name);
    } else {
      await this.remove(`/api/projects/${id}`);
      this.projects.delete(id);
    }
  }

  async changeKeys(turn) {
    const { id, key } = await this.write('POST', '/api/api-keys', { name: 'Pipeline', scopes: ['projects.read'] });
    const revoked = turn % 2 === 1;
    if (revoked) await this.remove(`/api/api-keys/${id}`);
    // A replay leaves out the key itself.
    if (key) this.keys.push({ id, key, revoked });
  }

  async scan(turn, headers) {
    const projectId = this.scanned[turn % this.scanned.length];
    this.scans.push((await this.write('POST', `/api/projects/${projectId}/scan`, {}, headers)).scan.id);
  }

  /** Like a pipeline, it starts a target's next run only after the last, which keeps the queue under its limit. */
  async pentest(turn) {
    const target = this.targets[turn % TARGETS];
    if (target.runId && (await this.caller.expect('GET', `/api/pentest/ci/${target.runId}`)).phase !== 'finished')
      return;
    const order = { targetId: target.id, authorizationConfirmed: true };
    target.runId = (await this.write('POST', '/api/pentest/ci', order)).runId;
    this.runs.push(target.runId);
  }
}
