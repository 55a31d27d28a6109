import { assetsOf } from '../../../test/support/restored-files.js';
import { GIT_LIMITS } from '../../upstream/git/git-limits.js';
import { LIMITS } from '../model/limits.js';
import { collectFiles } from './collect-files.js';
import { FILE_RULES } from './parse-manifest.js';

const SOURCE = [
  'App/App.csproj',
  'bin/package-lock.json',
  'packages/obj/package.json',
  'App/web/bin/yarn.lock',
  'App/obj/project.assets.json',
];
const BUILT = ['App/obj/App.csproj.nuget.g.props', 'App/obj/Debug/Generated.cs', 'App/Bin/Debug/package.json'];
const PATHS = [...BUILT, ...SOURCE];

function entriesOf(paths) {
  return [...new Set(paths.map((path) => path.split('/')[0]))].map((name) => {
    const inside = paths.filter((path) => path.startsWith(`${name}/`)).map((path) => path.slice(name.length + 1));
    return inside.length > 0 ? { name, list: () => entriesOf(inside) } : { name, read: () => Buffer.from('{}') };
  });
}

it('walks into bin and obj unless a .NET project lies beside them', async () => {
  const { files } = await collectFiles(entriesOf(PATHS), { entries: 99, fileBytes: 99, textBytes: 99 }, Error);
  expect(files.map(({ path }) => path).sort()).toEqual(SOURCE.toSorted());
});

it('tells the same build output in a flat list', () => {
  expect(PATHS.filter(FILE_RULES.buildOutputTest(PATHS))).toEqual(BUILT);
});

const file = (name, content) => ({ name, read: () => (typeof content === 'string' ? Buffer.from(content) : content) });
const folder = (name, ...entries) => ({ name, list: () => entries });
const SMALL = { entries: 99, fileBytes: 99, textBytes: 99 };

it('counts no ordinary source file against a limit or as skipped', async () => {
  const entries = [
    file('Large.cs', 'class A {}'.repeat(99)),
    file('Lfs.cs', 'version https://git-lfs.github.com/spec/v1\n'),
    file('Locked.cs', { reason: 'it could not be read' }),
    file(`${'Long'.repeat(300)}.cs`, 'class A {}'),
    file('app.cs', `#:package A@1.0\n${'A();'.repeat(20)}`),
    file('large-app.cs', `#:package A@1.0\n${'A();'.repeat(99)}`),
  ];
  expect(await collectFiles(entries, SMALL, Error)).toEqual({
    files: [{ path: 'app.cs', content: '#:package A@1.0\n' }],
    skipped: [{ path: 'large-app.cs', reason: expect.stringContaining('larger') }],
  });
});

it('opens a source file that git holds at many paths once', async () => {
  const read = import.meta.jest.fn(() => Buffer.from('class A {}'));
  await collectFiles(
    ['A.cs', 'B.cs'].map((name) => ({ name, id: '1', read })),
    SMALL,
    Error,
  );
  expect(read).toHaveBeenCalledTimes(1);
});

it('passes over build output that cannot be read', async () => {
  const entries = [
    file('A.csproj', '<Project/>'),
    folder('obj', file('project.assets.json', { reason: 'it is locked' })),
  ];
  expect((await collectFiles(entries, SMALL, Error)).skipped).toEqual([]);
});

describe('restored projects', () => {
  const restored = (count, assets) =>
    Array.from({ length: count }, (_, i) =>
      folder(`P${i}`, file('P.csproj', '<Project/>'), folder('obj', file('project.assets.json', assets))),
    );

  it('fit into a request when their assets files would not', async () => {
    const assets = assetsOf({ A: { version: '1.0.0' } });
    assets.libraries['A/1.0.0'].files = ['x'.repeat(LIMITS.manifestBodyBytes / 100)];
    const { files } = await collectFiles(restored(200, JSON.stringify(assets)), GIT_LIMITS, Error);
    expect(files).toHaveLength(400);
    expect(JSON.stringify(files).length).toBeLessThan(200_000);
  });

  it('are all kept when there is no room for every assets file', async () => {
    const { files } = await collectFiles(restored(1200, '{}'), GIT_LIMITS, Error);
    expect([files.length, files.filter(({ path }) => path.endsWith('proj')).length]).toEqual([LIMITS.files, 1200]);
  });
});
