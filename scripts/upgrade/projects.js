import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { bodyOf } from '../../test/support/people.js';
import { eventually } from '../../test/support/service.js';
import { lockfileOf } from '../../test/support/watched-project.js';
import { WITHDRAWAL } from './feeds.js';
import { GIT_TOKEN } from './surroundings.js';

export const FAR_AHEAD = '2099-06-30T00:00:00.000Z';

const POLICY = `policy:
  maxSeverity: high
  blockedLicenses: [GPL-3.0-only]
  ignore:
    - { id: CVE-2024-900002, package: acme-parser, reason: It reads our own files only, expires: 2099-06-30 }
`;
const NUGET_LOCK = JSON.stringify({
  version: 1,
  dependencies: { 'net8.0': { 'Acme.Json': { type: 'Direct', requested: '[1.0.0, )', resolved: '1.0.0' } } },
});

/** A lockfile with version 1.0.0 of each of `names`, and the versions of `others`. */
export const lockWith = (names, others = {}) =>
  lockfileOf({ ...Object.fromEntries(names.map((name) => [`acme-${name}`, '1.0.0'])), ...others });
const upload = (content, files = []) => ({ filename: 'package-lock.json', content, files });

/** Findings that stay, are fixed, come back and are withdrawn, under a policy that fails. */
async function storeUpload(admin, create, scan) {
  const id = await create({ name: 'Störefront "web"' });
  const always = ['template', 'template-lite', 'router', 'charts'];
  for (const content of [
    lockWith([...always, 'parser', 'archive', 'logger']),
    lockWith([...always, 'parser'], { 'acme-archive': '2.0.0' }),
    lockWith([...always, 'logger'], { 'acme-archive': '2.0.0', 'acme-parser': '1.1.0' }),
  ]) {
    bodyOf(
      await admin.put(`/api/projects/${id}/manifest`, upload(content, [{ path: '.service.yml', content: POLICY }])),
    );
    await scan(id);
  }
  await scan(id, { ref: 'refs/pull/7/merge', ...upload(lockWith(['archive'])) });
  return id;
}

async function storeRepository(git, create, scan) {
  const files = { 'web/package-lock.json': lockWith(['template', 'archive']), 'api/packages.lock.json': NUGET_LOCK };
  git.commit({ ...files, '.service.yml': POLICY });
  git.commit({ 'web/package-lock.json': lockWith(['parser']) }, { branch: 'next' });
  const id = await create({ name: 'linked', repository: { url: git.url, token: GIT_TOKEN } });
  await scan(id);
  git.commit({ 'web/package-lock.json': lockWith(['template', 'router'], { 'acme-archive': '2.0.0' }) });
  await scan(id);
  await scan(id, { ref: 'next' });
  return id;
}

async function storeTriage(admin, projects) {
  const decide = async (id, decision) => bodyOf(await admin.put(`/api/vulnerabilities/${id}/triage`, decision));
  const soon = new Date(Date.now() + 1500);
  await decide('TEST-json', { state: 'accepted_risk', reason: 'Until the next release', expiresAt: soon });
  await decide('CVE-2024-900001', { state: 'accepted_risk', reason: 'No user’s template', expiresAt: FAR_AHEAD });
  await decide('TEST-template', { state: 'confirmed', reason: 'Reachable here', projectId: projects.linked });
  await decide('TEST-router', { state: 'confirmed', reason: 'To be looked at', projectId: projects.uploaded });
  await decide('TEST-router', {
    state: 'false_positive',
    reason: 'That route is not mounted',
    expiresAt: FAR_AHEAD,
    projectId: projects.uploaded,
  });
  await setTimeout(Math.max(0, soon - Date.now()));
}

/** Gives the projects' ids. */
export async function storeProjects({ admin, surroundings: { git, feeds }, sync, withSchedules }) {
  const create = async (fields) => bodyOf(await admin.post('/api/projects', fields)).id;
  const scan = async (id, request = {}) => bodyOf(await admin.post(`/api/projects/${id}/scan`, request));
  const projects = {
    uploaded: await storeUpload(admin, create, scan),
    linked: await storeRepository(git, create, scan),
    licensed: await create({
      name: 'licensed',
      manifest: upload(lockWith(['charts', 'logger'])),
      licensePolicy: { mode: 'blocklist', licenses: ['GPL-3.0-only'] },
      ...(withSchedules && { schedule: 'weekly' }),
    }),
    failing: await create({ name: 'failing', repository: { url: git.url, branch: 'next', token: GIT_TOKEN } }),
    unscanned: await create({ name: 'unscanned', targetFramework: 'net8.0', defaultRef: 'trunk' }),
  };
  await scan(projects.licensed);
  await scan(projects.failing);
  const repository = { url: git.url, token: 'an-expired-token' };
  bodyOf(await admin.patch(`/api/projects/${projects.failing}`, { repository }));
  assert.equal((await admin.post(`/api/projects/${projects.failing}/scan`)).status, 502);

  await feeds.publish(WITHDRAWAL);
  await sync();
  await eventually(async () => {
    assert.equal(bodyOf(await admin.get('/api/vulnerabilities?state=withdrawn')).items.length, 2);
  });
  await storeTriage(admin, projects);
  await scan(projects.uploaded);
  return projects;
}
