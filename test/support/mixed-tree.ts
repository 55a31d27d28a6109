// One repository with many ways to declare a package, which every way of scanning must read alike.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { jsonText } from './core-audit.js';
import { npmLock } from './project-fixtures.js';
import { assetsOf } from './restored-files.js';
import { scratchFolder } from './storage.js';

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

export const MIXED_TREE = {
  '.service.yml': 'policy:\n  exclude:\n    - { path: test/fixtures, reason: never installed }\n',
  '.config/dotnet-tools.json': jsonText({ version: 1, isRoot: true, tools: { 'acme.tool': { version: '1.0.0' } } }),
  'paket.lock': utf16('NUGET\r\n  remote: feed\r\n    Acme.Paket (1.1)\r\n'),
  'edge/deno.lock': jsonText({ version: '5', specifiers: { 'npm:by-deno@1': '1.2.0' }, npm: { 'by-deno@1.2.0': {} } }),
  'web/libman.json': jsonText({ defaultProvider: 'cdnjs', libraries: [{ library: 'twitter-bootstrap@4.0.0' }] }),
  'web/Web.csproj': `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>
    <ItemGroup><PackageReference Include="Acme.Web" Version="1.3.0" /></ItemGroup></Project>`,
  'web/Program.cs': 'Console.WriteLine();\n',
  'web/obj/project.assets.json': jsonText(
    assetsOf({
      'Acme.Web': { version: '1.3.0', asked: '[1.3.0, )', needs: { 'Acme.Json': '1.0.0' } },
      'Acme.Json': { version: '1.0.0' },
    }),
  ),
  'tools/report.cs': utf16('#:package Acme.App@1.4.0\r\nConsole.WriteLine();\r\n'),
  'tools/check.fsx': '#r "nuget: Acme.Script, 1.5.0"\n',
  'native/Cargo.lock': 'version = 4\n',
  'test/fixtures/old/package-lock.json': npmLock('1.0.0'),
};

export const MIXED_PACKAGES = [
  'Acme.App@1.4.0',
  'Acme.Json@1.0.0',
  'Acme.Paket@1.1.0',
  'Acme.Script@1.5.0',
  'Acme.Web@1.3.0',
  'acme.tool@1.0.0',
  'bootstrap@4.0.0',
  'by-deno@1.2.0',
];

export function writeMixedTree() {
  const root = scratchFolder();
  for (const [path, content] of Object.entries(MIXED_TREE)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

/** What must not depend on how the files arrived. */
export const outcomeOf = ({ reports, warnings, excluded, complete }) => ({
  packages: reports.map(({ id, installedVersion }) => `${id}@${installedVersion}`).sort(),
  warnings: warnings.map(({ code }) => code).sort(),
  excluded: excluded.flatMap(({ paths }) => paths),
  complete,
});
