import { lockfile, packagesOf, vulnerability, warningsOf } from '../../../../test/support/core-audit.js';
import { auditTree, LOCK_WRITERS, rootOverrides } from '../../../../test/support/npm-locks.js';

const { npm, pnpm, bun, berry, classic } = LOCK_WRITERS;
const FORMATS = Object.entries(LOCK_WRITERS);
const ROOT = { dependencies: { a: '1.0.0' } };
/** `a` requires `m`, which is locked at 1.2.8. */
const PACKAGES = { 'a@1.0.0': { dependencies: { m: '^1.2.0' } }, 'm@1.2.8': {} };

function expectComplete(result) {
  expect(result).toMatchObject({ complete: true, warnings: [] });
}

function expectOutOfDate(result, pinned) {
  expect(result.complete).toBe(false);
  expect(warningsOf(result)).toContain('lockfile-out-of-date');
  if (pinned) expect(packagesOf(result)).toContain(pinned);
}

describe.each(FORMATS)('%s', (format, write) => {
  const command = { berry: 'yarn', classic: 'yarn' }[format] ?? format;
  const overriding = (table) => ({ ...ROOT, ...rootOverrides(format, table) });

  it.each([
    'https://git.example/api/packages/acme/npm/%40s%2Fm/-/1.2.8/m-1.2.8.tgz',
    'https://files.example/blobs/0123abcd.tgz',
    `https://gitlab.com/api/v4/projects/1/${'a'.repeat(40)}.tgz`,
  ])('keeps the malware record of what was asked for by range and lies at %s', async (url) => {
    const packages = { 'a@1.0.0': { dependencies: { '@s/m': '^1.2.0' } }, '@s/m@1.2.8': { url } };
    const advisories = { '@s/m@1.2.8': [vulnerability('MAL-1', 'Critical', { malicious: true })] };
    expect(await auditTree(write(ROOT, packages), { advisories })).toMatchObject({ score: 0, complete: true });
  });

  it.each(['dependencies', 'optionalDependencies'])('checks a pin in %s that is not locked yet', async (section) => {
    const manifest = { ...ROOT, [section]: { ...ROOT[section], added: '2.0.0' } };
    const result = await auditTree({ ...write(ROOT, PACKAGES), 'package.json': manifest });
    expectOutOfDate(result, 'added@2.0.0');
    expect(result.warnings).toEqual([
      expect.objectContaining({ message: expect.stringContaining(`Run ${command} install`) }),
    ]);
  });

  it('checks both versions when a pin has changed', async () => {
    const result = await auditTree({ ...write(ROOT, PACKAGES), 'package.json': { dependencies: { a: '0.9.0' } } });
    expectOutOfDate(result);
    expect(packagesOf(result)).toEqual(['a@0.9.0', 'a@1.0.0', 'm@1.2.8']);
  });

  it.each([
    ['1.2.5', 'm@1.2.5'],
    ['<1.2.6', undefined],
    ['npm:fork@1.0.0', 'fork@1.0.0'],
  ])('notices the new override %s', async (m, pinned) => {
    expectOutOfDate(await auditTree({ ...write(ROOT, PACKAGES), 'package.json': overriding({ m }) }), pinned);
  });

  it.each([{ m: '1.2.8' }, { m: '^1.2.6' }, { unused: '1.0.0' }])(
    'accepts %j, which changes nothing',
    async (table) => {
      expectComplete(await auditTree({ ...write(ROOT, PACKAGES), 'package.json': overriding(table) }));
    },
  );

  describe('locked under an override', () => {
    const packages = { 'a@1.0.0': { dependencies: { m: '0.0.8' } }, 'm@1.2.8': {} };
    const locked = write(ROOT, packages, { overrides: { m: '1.2.8' } });

    it('is complete', async () => expectComplete(await auditTree(locked)));

    it('notices that it changed', async () => {
      expectOutOfDate(await auditTree({ ...locked, 'package.json': overriding({ m: '1.2.5' }) }), 'm@1.2.5');
    });

    it('notices that it is gone', async () => {
      // pnpm does not record the ranges that packages ask for.
      expectOutOfDate(await auditTree({ ...locked, 'package.json': ROOT }), format === 'pnpm' ? undefined : 'm@0.0.8');
    });
  });

  it("lets the root override a workspace's own dependency", async () => {
    const workspaces = { 'pk/w': { name: 'w', dependencies: { m: '1.2.5' } } };
    const result = await auditTree(write({}, { 'm@1.2.8': {} }, { workspaces, overrides: { m: '1.2.8' } }));
    expectComplete(result);
    expect(packagesOf(result)).toEqual(['m@1.2.8']);
  });

  describe('a folder that is installed as a package', () => {
    const local = { name: 'local', dependencies: { m: '^1.2.0' } };
    const protocol = format === 'berry' ? 'portal' : 'file';
    const files = write(
      { dependencies: { local: `${protocol}:libs/local` } },
      { 'm@1.2.8': {} },
      { folders: { 'libs/local': local } },
    );

    it('is locked', async () => expectComplete(await auditTree(files)));

    it('is compared with its package.json', async () => {
      const changed = { ...local, dependencies: { m: '1.2.5' } };
      expectOutOfDate(await auditTree({ ...files, 'libs/local/package.json': changed }), 'm@1.2.5');
    });

    it('does not take the lockfile with it when it is broken', async () => {
      const result = await auditTree({ ...files, 'libs/local/package.json': '{' });
      expect([packagesOf(result), warningsOf(result)]).toEqual([['m@1.2.8'], ['unreadable-manifest']]);
    });
  });
});

describe('overrides that select', () => {
  it.each([
    ['npm', { overrides: { a: { m: '1.2.5' } } }],
    ['npm', { overrides: { 'a@1': { m: { '.': '1.2.5' } } } }],
    ['npm', { overrides: { 'm@<1.2.6': '1.2.5' } }],
    ['npm', { overrides: { a: { m: '1.2.5' }, m: '1.2.8' } }],
    ['pnpm', { pnpm: { overrides: { 'a@1>m': '1.2.5' } } }],
    ['pnpm', { resolutions: { 'm@>=1.2.6': '1.2.5' } }],
    ['berry', { resolutions: { 'a/m': 'npm:1.2.5' } }],
    ['berry', { resolutions: { 'm@npm:^1.2.0': 'patch:m@npm%3A1.2.5#./m.patch' } }],
    ['classic', { resolutions: { '**/a/m': '1.2.5' } }],
    ['bun', { resolutions: { '**/m': '1.2.5' } }],
  ])('are noticed by %s as %j', async (format, settings) => {
    const files = { ...LOCK_WRITERS[format](ROOT, PACKAGES), 'package.json': { ...ROOT, ...settings } };
    expectOutOfDate(await auditTree(files), 'm@1.2.5');
  });

  it.each([
    ['npm', { overrides: { other: { m: '1.2.5' } } }],
    ['npm', { overrides: { 'a@2': { m: '1.2.5' }, 'm@0': '0.2.4', a: '$a' } }],
    ['pnpm', { pnpm: { overrides: { 'other>m': '1.2.5' } } }],
    ['pnpm', { packageManager: 'pnpm@11.0.0', pnpm: { overrides: { m: '1.2.5' } } }],
    ['berry', { resolutions: { 'other/m': '1.2.5', 'm@^1.0.0': '1.2.5' } }],
    ['bun', { overrides: { a: { m: '1.2.5' } } }],
  ])('leave %s complete as %j', async (format, settings) => {
    expectComplete(
      await auditTree({ ...LOCK_WRITERS[format](ROOT, PACKAGES), 'package.json': { ...ROOT, ...settings } }),
    );
  });

  it("reach all of a package's descendants in npm", async () => {
    const root = { dependencies: { top: '1.0.0' } };
    const files = npm(root, { 'top@1.0.0': ROOT, ...PACKAGES });
    expectOutOfDate(
      await auditTree({ ...files, 'package.json': { ...root, overrides: { top: { m: '1.2.5' } } } }),
      'm@1.2.5',
    );
  });

  it('do not excuse the project itself when they name another parent', async () => {
    const files = pnpm({ dependencies: { m: '1.2.8' } }, PACKAGES, { overrides: { 'a>m': '1.2.8' } });
    const manifest = { ...files['package.json'], dependencies: { m: '1.2.5' } };
    expectOutOfDate(await auditTree({ ...files, 'package.json': manifest }), 'm@1.2.5');
  });

  it('are read from pnpm-workspace.yaml', async () => {
    const files = {
      ...pnpm(ROOT, PACKAGES),
      'pnpm-workspace.yaml': 'catalog: {m: 1.2.5}\noverrides:\n  m: "catalog:"\n',
    };
    expectOutOfDate(await auditTree(files), 'm@1.2.5');
  });

  it('spare what a package bundles', async () => {
    const installed = {
      a: { version: '1.0.0', dependencies: { m: '0.0.8' } },
      'a/node_modules/m': { version: '0.0.8', inBundle: true },
    };
    expectComplete(
      await auditTree({
        'package-lock.json': lockfile(installed, ROOT),
        'package.json': { ...ROOT, overrides: { m: '1.2.8' } },
      }),
    );
  });
});

describe.each([
  ['pnpm', (catalogs) => ({ 'pnpm-workspace.yaml': catalogs })],
  ['berry', (catalogs) => ({ '.yarnrc.yml': catalogs })],
  ['bun', (catalogs, root) => ({ 'package.json': { ...root, ...catalogs } })],
  ['bun', (catalogs, root) => ({ 'package.json': { ...root, workspaces: { packages: [], ...catalogs } } })],
])('a catalog of %s', (format, settings) => {
  describe.each([
    ['catalog:', (m) => ({ catalog: { m } })],
    ['catalog:old', (m) => ({ catalog: { m: '9' }, catalogs: { old: { m } } })],
  ])('named by %s', (specifier, catalogs) => {
    const root = { dependencies: { m: specifier } };
    const files = LOCK_WRITERS[format](root, { 'm@1.2.8': {} });

    it('is complete while it allows what is locked', async () => {
      expectComplete(await auditTree({ ...files, ...settings(catalogs('^1.2.6'), root) }));
    });

    it('has its pin checked when it does not', async () => {
      expectOutOfDate(await auditTree({ ...files, ...settings(catalogs('1.2.5'), root) }), 'm@1.2.5');
    });
  });
});

it('reads the lockfile beside a broken pnpm-workspace.yaml, but not as complete', async () => {
  const result = await auditTree({ ...pnpm(ROOT, PACKAGES), 'pnpm-workspace.yaml': 'catalog: [' });
  expect([result.packageCount, result.complete, warningsOf(result)]).toEqual([2, false, ['unreadable-manifest']]);
});

it('accepts an optional dependency that pnpm was told to ignore', async () => {
  const files = pnpm(ROOT, PACKAGES);
  files['pnpm-lock.yaml'].ignoredOptionalDependencies = ['@native/*'];
  expectComplete(
    await auditTree({ ...files, 'package.json': { ...ROOT, optionalDependencies: { '@native/x': '1' } } }),
  );
});

it.each([
  [{ dependencies: { a: '1.0.0', m: 'https://files.example/m.tgz' } }],
  [{ ...ROOT, overrides: { m: 'https://files.example/m.tgz' } }],
])('keeps a tarball that %j asks for apart from malware, though a package asks for it by range', async (root) => {
  const files = npm(root, { ...PACKAGES, 'm@1.2.8': { url: 'https://files.example/m.tgz' } });
  const advisories = { 'm@1.2.8': [vulnerability('MAL-1', 'Critical', { malicious: true })] };
  expect(await auditTree(files, { advisories })).toMatchObject({ score: 100, complete: true });
});

it('audits the package.json of a former workspace by itself', async () => {
  const gen = { dependencies: { m: '1.2.5' } };
  const result = await auditTree({
    'package-lock.json': lockfile({}, {}, { 'tools/gen': { ...gen, extraneous: true } }),
    'tools/gen/package.json': gen,
  });
  expect([packagesOf(result), warningsOf(result)]).toEqual([['m@1.2.5'], ['direct-only']]);
});

it.each([npm, pnpm, bun, classic])(
  'does not compare a workspace with the lockfile that it left behind (%#)',
  async (write) => {
    const workspaces = { 'pk/w': { name: 'w', dependencies: { m: '^1.2.0' } } };
    const [[name, leftover]] = Object.entries(write({ dependencies: { m: '0.0.8' } }, { 'm@0.0.8': {} }));
    const result = await auditTree({ ...write({}, { 'm@1.2.8': {} }, { workspaces }), [`pk/w/${name}`]: leftover });
    expectComplete(result);
    expect(packagesOf(result)).toEqual(['m@0.0.8', 'm@1.2.8']);
  },
);

describe.each([pnpm, berry])('a linked folder, for which nothing is installed (%#)', (write) => {
  const auditLinked = (local) =>
    auditTree(write({ dependencies: { a: '1.0.0', local: 'link:local' } }, PACKAGES, { folders: { local } }));

  it('is in order without dependencies', async () => {
    expectComplete(await auditLinked({ name: 'local', peerDependencies: { a: '1' } }));
  });

  it('needs a lockfile of its own for any', async () => {
    expect(warningsOf(await auditLinked({ name: 'local', dependencies: { x: '1.0.0' } }))).toEqual(['direct-only']);
  });
});

describe('Rush', () => {
  const web = { name: '@acme/web', dependencies: { m: '^1.2.0' } };

  describe.each([
    ['common/config/rush', '../..'],
    ['common/config/rush/variants/next', '../..'],
    ['common/config/subspaces/tools', '../../..'],
  ])('with its lockfile in %s', (folder, up) => {
    const lock = pnpm({}, { 'm@1.2.8': {} }, { workspaces: { [`${up}/apps/web`]: web } })['pnpm-lock.yaml'];
    const files = { [`js/${folder}/pnpm-lock.yaml`]: lock, 'js/apps/web/package.json': web };

    it('locks its projects', async () => expectComplete(await auditTree(files)));

    it('says to run rush update when a project has changed', async () => {
      const result = await auditTree({ ...files, 'js/apps/web/package.json': { dependencies: { m: '1.2.5' } } });
      expectOutOfDate(result, 'm@1.2.5');
      expect(result.warnings[0].message).toContain('Run rush update');
    });

    it('compares the overrides of pnpm-config.json', async () => {
      const config = '// Settings\n{ "globalOverrides": { "m": "1.2.5" } }';
      expectOutOfDate(await auditTree({ ...files, 'js/common/config/rush/pnpm-config.json': config }), 'm@1.2.5');
    });
  });

  it('locks projects as tarballs when it uses no workspaces', async () => {
    const temp = { version: '0.0.0', resolved: 'file:projects/web.tgz', dependencies: web.dependencies };
    const files = {
      'rush.json': {
        projects: [
          { packageName: '@acme/web', projectFolder: 'apps/web' },
          { packageName: 'ui', projectFolder: 'ui' },
        ],
      },
      'common/config/rush/npm-shrinkwrap.json': lockfile({ '@rush-temp/web': temp, m: { version: '1.2.8' } }),
      'apps/web/package.json': { ...web, devDependencies: { ui: '1.0.0' } },
    };
    expect(await auditTree(files)).toMatchObject({ complete: true, packageCount: 1 });
    expectOutOfDate(
      await auditTree({ ...files, 'apps/web/package.json': { dependencies: { x: '1.0.0' } } }),
      'x@1.0.0',
    );
  });
});

describe('a package.json that no lockfile covers', () => {
  it.each([{}, { type: 'module' }, { custom: 1 }, { workspaces: ['*'] }])(
    'is no fault of a tree as %j',
    async (stub) => {
      const files = { ...npm(ROOT, PACKAGES), 'x/package.json': stub, 'x/y/package.json': {} };
      expectComplete(await auditTree(files));
    },
  );

  it.each([
    [{}, 'package-lock.json that npm install'],
    [{ 'package.json': { packageManager: 'bun@1.2.0' } }, 'bun.lock that bun install'],
    [{ 'package.json': { devEngines: { packageManager: { name: 'yarn' } } } }, 'yarn.lock that yarn install'],
    [pnpm(ROOT, PACKAGES), 'pnpm-lock.yaml that pnpm install'],
    [{ 'rush.json': {} }, 'rush update'],
  ])("gets advice for the repository's package manager (%#)", async (files, advice) => {
    const { warnings } = await auditTree({ ...files, 'tools/x/package.json': ROOT });
    expect(warnings.find(({ code }) => code === 'direct-only').message).toContain(advice);
  });
});
