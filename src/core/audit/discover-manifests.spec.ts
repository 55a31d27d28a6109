import { jsonText, lockfile } from '../../../test/support/core-audit.js';
import { FileTree } from '../model/file-tree.js';
import { selectManifests } from './discover-manifests.js';
import { FILE_RULES } from './parse-manifest.js';

const audited = (files) =>
  selectManifests(new FileTree(Object.entries(files).map(([path, content]) => ({ path, content: jsonText(content) }))))
    .audited;
const blank = (paths) => Object.fromEntries(paths.split(' ').map((path) => [path, '{}']));

it.each([
  ['manifest', 'web/yarn.lock src\\App\\App.FSPROJ packages.App.lock.json Directory.Packages.props cabin/package.json'],
  ['companion', '.service.yml build/Versions.props Directory.Build.targets'],
  [undefined, 'README.md node_modules/a/package.json .git/package.json'],
])('knows a file as %s by its path', (role, paths) => {
  expect(paths.split(' ').filter((path) => FILE_RULES.roleOf(path) !== role)).toEqual([]);
});

it.each([
  ['package.json package-lock.json npm-shrinkwrap.json yarn.lock', 'npm-shrinkwrap.json yarn.lock'],
  ['App/package-lock.json app/package.json', 'App/package-lock.json app/package.json'],
  ['A/A.csproj A/packages.lock.json B/B.csproj', 'A/packages.lock.json B/B.csproj'],
  ['A/A.csproj A/obj/project.assets.json', 'A/A.csproj'],
  ['A.csproj B.csproj packages.A.lock.json', 'B.csproj packages.A.lock.json'],
  ['A.csproj B.csproj packages.lock.json', 'A.csproj B.csproj packages.lock.json'],
  ['Directory.Packages.props a/A.csproj b/Directory.Packages.props x.props', 'a/A.csproj b/Directory.Packages.props'],
  ['bom.json node_modules/a/package.json .service.yml', 'bom.json'],
])('of %s audits %s', (sent, expected) => {
  expect(audited(blank(sent))).toEqual(expected.split(' '));
});

it.each([
  ['package-lock.json', lockfile({}, {}, { 'packages/ui': {} })],
  [
    'pnpm-lock.yaml',
    "lockfileVersion: '9.0'\nimporters:\n\n  .: {}\n\n  packages/ui: {}\npackages:\n  packages/demo: {}\n",
  ],
  ['yarn.lock', '__metadata:\r\n  version: 8\r\n"@s/ui@*":\r\n  resolution: "@s/ui@workspace:packages/ui"\r\n'],
  ['bun.lock', '{"workspaces": {"": {}, "packages/ui": {},},}'],
])('lets %s cover only the workspaces that it records', (name, content) => {
  const files = { ...blank('packages/ui/package.json packages/demo/package.json'), [name]: content };
  expect(audited(files)).toEqual([name, 'packages/demo/package.json'].sort());
});

it.each([[['./packages/*', 'apps/**', '!packages/d*o']], [{ packages: ['packages/u*/', '**/site'] }]])(
  'takes the members of a Yarn 1 lockfile from the workspaces %j',
  (workspaces) => {
    const members = blank('packages/ui/package.json apps/a/site/package.json');
    const others = blank('packages/demo/package.json packages/ui/test/package.json');
    const files = { ...members, ...others, 'package.json': { workspaces }, 'yarn.lock': '# yarn lockfile v1' };
    expect(audited(files)).toEqual([...Object.keys(others), 'yarn.lock']);
  },
);
