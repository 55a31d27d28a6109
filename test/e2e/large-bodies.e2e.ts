import { gzipSync } from 'node:zlib';
import { eventually } from '../support/service.js';
import { SharedService } from '../support/shared-service.js';

const MEGABYTE = 1024 * 1024;
const PADDING = ' '.repeat(3 * MEGABYTE);
const content = JSON.stringify({ dependencies: { lodash: '4.17.15', expresss: '1.0.0', ms: '^2' } });
const BODY = { filename: 'package.json', content, files: [{ path: '.service.yml', content: 'failOn: high' }] };
const heavy = (body) => JSON.stringify(body) + PADDING;

let service;
beforeAll(async () => {
  service = await SharedService.join();
});

test.each([
  ['/api/audit', { ...BODY, skipped: [{ path: 'web/yarn.lock', reason: 'it is a link' }] }, 200],
  ['/api/scan', BODY, 200],
  ['/api/scan', { ...BODY, manifests: [] }, 400],
  ['/api/audit', { ...BODY, content: '{' }, 400],
  ['/api/sbom', { ...BODY, format: 'other' }, 400],
])('a heavy request to %s gets the answer of a light one (%#)', async (path, body, status) => {
  const [light, padded] = [await service.admin.post(path, body), await service.admin.post(path, heavy(body))];
  expect([light.status, padded.status]).toEqual([status, status]);
  expect(padded.body).toEqual(light.body);
  expect(padded.headers.get('content-type')).toBe(light.headers.get('content-type'));
});

test('a heavy lockfile of thousands of packages gets the answer of a light one', async () => {
  const installed = Array.from({ length: 4500 }, (_, at) => [`node_modules/filler-${at}`, { version: '1.0.0' }]);
  const packages = { '': {}, ...Object.fromEntries(installed), 'node_modules/lodash': { version: '4.17.15' } };
  const body = { filename: 'package-lock.json', content: JSON.stringify({ lockfileVersion: 3, packages }) };
  const light = (await service.admin.post('/api/audit', body)).body;
  expect(light.vulnerabilityCount).toBeGreaterThan(0);
  expect((await service.admin.post('/api/audit', heavy(body))).text).toBe(JSON.stringify(light));
});

test('a heavy SBOM, sent compressed, lists the same', async () => {
  const { components, vulnerabilities } = (await service.admin.post('/api/sbom', BODY)).body;
  expect(vulnerabilities).not.toHaveLength(0);
  const { body } = await service.admin.post('/api/sbom', gzipSync(heavy(BODY)), { 'content-encoding': 'gzip' });
  expect(body).toMatchObject({ components, vulnerabilities });
});

test('a heavy upload is checked, and scanned', async () => {
  const create = (text) =>
    service.admin.post('/api/projects', {
      name: 'big',
      manifest: { filename: 'package.json', content: text + PADDING },
    });
  expect((await create('{')).status).toBe(400);
  const { id } = (await create(content)).body;
  await service.admin.post(`/api/projects/${id}/scan`, {});
  await eventually(async () => {
    expect((await service.admin.get(`/api/vulnerabilities?projectId=${id}`)).text).toContain('lodash');
  });
});

test.each([
  ['values', `{"files":[${'{},'.repeat(2 * MEGABYTE)}`, 413, 'over 20000 values'],
  ['levels', '['.repeat(MEGABYTE), 400, 'nested more than 200'],
])('a body of too many %s is refused before it is parsed', async (_, unfinished, status, cause) => {
  const answer = await service.admin.post('/api/projects', unfinished);
  expect([answer.status, answer.body.error]).toEqual([status, expect.stringContaining(cause)]);
});
