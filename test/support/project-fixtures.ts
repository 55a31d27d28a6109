import { jsonText, lockfile } from './core-audit.js';
import { osvRecord, startOsvFake } from './osv-export.js';
import { eventually, TestService } from './service.js';

/** A service that may reach loopback, and knows one npm and one NuGet advisory, both fixed in 2.0.0. */
export async function startProjectService() {
  const osv = await startOsvFake([
    osvRecord({ id: 'GHSA-npm', name: 'left-pad', fixed: '2.0.0' }),
    osvRecord({ id: 'GHSA-net', ecosystem: 'nuget', name: 'Acme.Json', fixed: '2.0.0', label: 'CRITICAL' }),
  ]);
  const service = await TestService.start({ OSV_URL: osv.url, OUTBOUND_ALLOW_CIDRS: '127.0.0.1/32' });
  await eventually(async () => expect((await service.anonymous.get('/api/health')).body.advisories.source).toBe('osv'));
  return { service, close: () => Promise.all([service.dispose(), osv.close()]) };
}

export const npmLock = (version) =>
  jsonText(lockfile({ 'left-pad': { version } }, { dependencies: { 'left-pad': '*' } }));

export const nugetLock = (resolved) =>
  jsonText({
    version: 1,
    dependencies: { 'net8.0': { 'Acme.Json': { type: 'Direct', requested: `[${resolved}, )`, resolved } } },
  });

export const upload = (version) => ({ filename: 'package-lock.json', content: npmLock(version) });

export const IN_BACKGROUND = { prefer: 'respond-async' };

let projects = 0;

/** Creates a project, and gives shorthands for its routes. */
export async function createProject({ admin }, fields = {}) {
  const { status, body, text } = await admin.post('/api/projects', { name: `project ${++projects}`, ...fields });
  if (status !== 201) throw new Error(`HTTP ${status}: ${text}`);
  const path = `/api/projects/${body.id}`;
  return {
    ...body,
    path,
    scan: (request = undefined, headers = {}) => admin.post(`${path}/scan`, request, headers),
    read: async () => (await admin.get(path)).body,
    scans: async () => (await admin.get(`${path}/scans`)).body.items,
    openFindings: async () => (await admin.get(`/api/vulnerabilities/summary?projectId=${body.id}`)).body.total,
    ended: (scanId) =>
      eventually(async () => {
        const details = (await admin.get(`${path}/scans/${scanId}`)).body;
        expect(details.scan.finishedAt).not.toBeNull();
        return details;
      }, 50_000),
  };
}

export async function eventsOf(service, { id }) {
  const tasks = await service.sql("select payload from outbox_task where queue = 'events' order by created_at");
  return tasks.map(({ payload }) => JSON.parse(payload)).filter(({ data }) => data.projectId === id);
}
