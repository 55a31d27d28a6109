import { randomUUID } from 'node:crypto';

/** A package-lock.json from `{ name: version }`. */
export function lockfileOf(versions) {
  const installed = Object.entries(versions).map(([name, version]) => [`node_modules/${name}`, { version }]);
  const packages = { '': { dependencies: versions }, ...Object.fromEntries(installed) };
  return JSON.stringify({ lockfileVersion: 3, packages });
}

function bodyOf({ status, text, body }) {
  if (status >= 300) throw new Error(`HTTP ${status}: ${text}`);
  return body;
}

/** A project as the vulnerability inventory sees it, through the API. */
export class WatchedProject {
  constructor(
    readonly client,
    readonly id,
  ) {}

  /** With versions, it is scanned too. */
  static async create(client, versions = undefined) {
    const project = new WatchedProject(client, bodyOf(await client.post('/api/projects', { name: randomUUID() })).id);
    if (versions) await project.install(versions);
    return project;
  }

  async scan(request) {
    const { scan } = bodyOf(await this.client.post(`/api/projects/${this.id}/scan`, request));
    return bodyOf(await this.client.get(`/api/projects/${this.id}/scans/${scan.id}`));
  }

  install(versions, request = {}) {
    return this.scan({ manifests: [{ path: 'package-lock.json', content: lockfileOf(versions) }], ...request });
  }

  async findings(filter = '') {
    return bodyOf(await this.client.get(`/api/vulnerabilities?projectId=${this.id}&${filter}`)).items;
  }

  async current() {
    return bodyOf(await this.client.get(`/api/projects/${this.id}`)).current;
  }

  async summary() {
    return bodyOf(await this.client.get(`/api/vulnerabilities/summary?projectId=${this.id}`));
  }
}
