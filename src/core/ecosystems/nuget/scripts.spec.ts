import { packagesOf } from '../../../../test/support/core-audit.js';
import { auditManifests, auditTree, messageOf, searchTree } from '../../../../test/support/core-tree.js';

it.each([
  ['a.fsx', '#r "nuget: Acme.Json, 1.2"'],
  ['a.fsx', '  #r "nuget: Include=Acme.Json, Version=1.2.0"'],
  ['a.CSX', '#r "nuget:Acme.Json,[1.2.0]" // pinned'],
  ['build.cake', '#addin nuget:https://user:secret@feed.example/v3?package=Acme.Json&version=1.2.0&prerelease'],
  ['build.cake', '#tool "dotnet:?version=1.2.0&package=Acme.Json"'],
])('checks the package in %s with %s, and sends nothing else of it', async (path, line) => {
  const content = `// #r "nuget: Other, 1.0"\r\n${line}\r\nrun("secret")`;
  const { files } = await searchTree({ [path]: content, 'plain.fsx': 'run()' });
  expect(files).toEqual([{ path, content: expect.not.stringContaining('secret') }]);
  for (const result of [await auditManifests(files), await auditTree({ [path]: content })]) {
    expect(packagesOf(result)).toEqual(['Acme.Json@1.2.0']);
    expect(result).toMatchObject({ complete: true, reports: [{ sources: [{ path, line: 2 }] }] });
  }
});

it('names what it cannot check', async () => {
  const result = await auditTree({ 'a.fsx': '#i "nuget: https://feed.example"\n#r "nuget: Latest"' });
  expect(messageOf(result, 'script-packages')).toMatch(/require was not checked.*no exact version: Latest\./);
});
