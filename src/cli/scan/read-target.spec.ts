import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readTarget } from './read-target.js';

it.each([
  ['{ "msbuild-sdks": { "MSTest.Sdk": "3.6.4" } }', ['tests/Tests.csproj', 'global.json']],
  ['{ "sdk": { "version": "10.0.100" } }', ['Tests.csproj']],
])('takes %s from above a project only if it names project SDKs', async (content, paths) => {
  const root = mkdtempSync(join(tmpdir(), 'read-target-'));
  try {
    for (const folder of ['.git', 'tests']) mkdirSync(join(root, folder));
    writeFileSync(join(root, 'global.json'), content);
    writeFileSync(join(root, 'tests/Tests.csproj'), '<Project Sdk="MSTest.Sdk" />');
    const { manifests, files = [] } = (await readTarget(join(root, 'tests'))).request;
    expect([...manifests, ...files].map(({ path }) => path)).toEqual(paths);
  } finally {
    rmSync(root, { recursive: true });
  }
});
