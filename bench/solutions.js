// Compares the CPU time of `lockwarden scan` on generated solutions of 50 and 500 projects. It needs a build.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { randomFrom } from '../scripts/compare-restore/generate.js';
import { median, report } from './timing.js';

const COMMAND = fileURLToPath(new URL('../dist/src/cli/launcher.cjs', import.meta.url));
const PRINT_CPU = `data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.cpuUsage())))`;
const PACKAGES = 100;
const RUNS = 5;

const lines = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join('\n');

/** Each project references five packages and three earlier projects, so the later ones reach much of the solution. */
function writeSolution(folder, projects) {
  const random = randomFrom(1);
  const below = (limit) => Math.floor(random() * limit);
  const write = (path, content) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  };
  write(
    'Directory.Build.props',
    `<Project><PropertyGroup><ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally></PropertyGroup>
    <ItemGroup Condition="'$(Configuration)' == 'Debug'"><PackageReference Include="Package0" /></ItemGroup></Project>`,
  );
  const versions = lines(PACKAGES, (n) => `<PackageVersion Include="Package${n}" Version="1.0.${n}" />`);
  write('Directory.Packages.props', `<Project><ItemGroup>${versions}</ItemGroup></Project>`);
  for (let n = 0; n < projects; n += 1) {
    const link = (other) => `<ProjectReference Include="../P${other}/P${other}.csproj" />`;
    write(
      `P${n}/P${n}.csproj`,
      `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>
      <ItemGroup>${lines(5, () => `<PackageReference Include="Package${below(PACKAGES)}" />`)}
      ${lines(Math.min(n, 3), () => link(below(n)))}</ItemGroup></Project>`,
    );
  }
}

function cpuOfScan(folder, projects) {
  const env = { PATH: process.env.PATH, OFFLINE: 'true', LOCKWARDEN_CACHE_DIR: join(folder, '../cache') };
  const args = ['--import', PRINT_CPU, COMMAND, 'scan', folder, '--format', 'json'];
  const { stdout, stderr } = spawnSync(process.execPath, args, { env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (!stdout.startsWith('{') || stdout.includes('unreadable-manifest'))
    throw new Error(`The scan of ${projects} projects did not read them all: ${stderr}`);
  const { user, system } = JSON.parse(stderr.trim().split('\n').at(-1));
  return (user + system) / 1000;
}

const home = mkdtempSync(join(tmpdir(), 'bench-solutions-'));
try {
  const [, small, large] = [1, 50, 500].map((projects) => {
    const folder = join(home, String(projects));
    writeSolution(folder, projects);
    const time = median(Array.from({ length: RUNS }, () => cpuOfScan(folder, projects)));
    console.log(`${projects} projects: ${time.toFixed(0)} ms of CPU`);
    return time;
  });
  report('500 projects against 50', large / small, (ratio) => ratio <= 15, 'at most 15');
} finally {
  rmSync(home, { recursive: true });
}
