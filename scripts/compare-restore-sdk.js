// Compares what the SDK sets and adds with `dotnet restore`. It needs a build, and no network.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { projectFileParser } from '../dist/src/core/ecosystems/nuget/project-file.js';
import { FileTree } from '../dist/src/core/model/file-tree.js';
import { SDK_PROJECTS } from './compare-restore/sdk-projects.js';
import { CONFIG, runRestore, writeFile, writePackage } from './compare-restore/workspace.js';

const [dotnet] = process.argv.slice(2);
if (!dotnet) {
  console.error('Usage: node scripts/compare-restore-sdk.js <dotnet command>');
  process.exit(2);
}

/** The SDK builds with these, and Lockwarden does not list them. */
const BUILD_TOOLS = /\.Ref\/|\.Host\.|ILLink|ILCompiler|NativeAOT|ReferenceAssemblies|DotNetAppHost/;
// Without the second property, restore fetches every shared framework in case a package needs one.
const PROPS = `<Project><PropertyGroup><EnableWindowsTargeting>true</EnableWindowsTargeting>
  <DisableTransitiveFrameworkReferenceDownloads>true</DisableTransitiveFrameworkReferenceDownloads>
  <MSBuildEnableWorkloadResolver>false</MSBuildEnableWorkloadResolver></PropertyGroup></Project>`;

const projects = SDK_PROJECTS.map(([properties, items = '', sdk = 'Microsoft.NET.Sdk', extension = 'csproj'], n) => {
  const values = Object.entries(properties).map(([name, value]) => `<${name}>${value}</${name}>`);
  const content = `<Project Sdk="${sdk}"><PropertyGroup>${values.join('')}</PropertyGroup><ItemGroup>${items}</ItemGroup></Project>`;
  return { path: `S${n}/S${n}.${extension}`, content };
});
const folder = mkdtempSync(join(tmpdir(), 'compare-restore-sdk-'));
mkdirSync(join(folder, 'feed'));
writeFile(folder, 'nuget.config', CONFIG);
writeFile(folder, 'Directory.Build.props', PROPS);
writeFile(
  folder,
  'all.slnx',
  `<Solution>${projects.map(({ path }) => `<Project Path="${path}" />`).join('')}</Solution>`,
);
for (const { path, content } of projects) writeFile(folder, path, content);

const lowest = (range) => /[^[(,\s\]]+/.exec(range)[0];

function readAssets({ path }, run) {
  const file = join(folder, path, '../obj/project.assets.json');
  if (!existsSync(file))
    throw new Error(`Restore did not finish in ${folder}: ${run.error ?? run.stdout.slice(-2000)}`);
  const { project, libraries, logs = [] } = JSON.parse(readFileSync(file, 'utf8'));
  const [{ dependencies = {}, downloadDependencies = [] }] = Object.values(project.frameworks);
  const downloads = downloadDependencies.flatMap(({ name, version }) =>
    version.split(';').map((range) => `${name}/${lowest(range)}`),
  );
  return {
    asked: [...Object.entries(dependencies).map(([id, { version }]) => `${id}/${lowest(version)}`), ...downloads],
    restored: [...Object.keys(libraries), ...downloads].filter((key) => !BUILD_TOOLS.test(key)),
    errors: logs.filter(({ level }) => level === 'Error').map(({ message }) => message),
  };
}

// The first restore fails, but shows what the SDK asks for. The feed then gets an empty package for each request.
const first = runRestore(dotnet, folder);
for (const key of new Set(projects.flatMap((project) => readAssets(project, first).asked)))
  await writePackage(folder, ...key.split('/'));
const second = runRestore(dotnet, folder);

const releases = async (packages) =>
  packages.map(({ version }) => ({ status: 'found', releases: new Map([[version, []]]) }));
const counts = { equal: 0, named: 0, different: 0 };
for (const project of projects) {
  const { restored, errors } = readAssets(project, second);
  const tree = new FileTree(project, [{ path: 'Directory.Build.props', content: PROPS }]);
  const { dependencies, notices } = await projectFileParser.extract(tree.manifest, { tree, registry: { releases } });
  const ours = dependencies.map(({ name, version }) => `${name}/${version}`);
  const missed = restored.filter((key) => !ours.includes(key));
  const differences = [
    ...errors,
    ...missed
      .filter((key) => !notices.some(({ message }) => message.includes(key.split('/')[0])))
      .map((key) => `restore:    ${key}`),
    ...ours.filter((key) => !restored.includes(key)).map((key) => `Lockwarden: ${key}`),
  ];
  counts[differences.length > 0 ? 'different' : missed.length > 0 ? 'named' : 'equal'] += 1;
  if (differences.length > 0) console.log([join(folder, project.path), ...differences].join('\n  '));
}
console.log(
  `Of ${projects.length} projects, ${counts.equal} are equal, ${counts.named} have a warning that names the rest, and ${counts.different} differ.`,
);
if (counts.different === 0) rmSync(folder, { recursive: true });
else process.exitCode = 1;
