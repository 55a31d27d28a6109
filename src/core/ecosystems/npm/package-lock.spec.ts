import {
  audit,
  failure,
  fieldOf,
  jsonText,
  lockfile,
  packagesOf,
  vulnerability,
  warningsOf,
} from '../../../../test/support/core-audit.js';

const auditLock = (content, options?) => audit('package-lock.json', content, options);
const nested = (dependencies) => ({ lockfileVersion: 1, dependencies });
const beside = (manifest) => ({ files: [{ path: 'package.json', content: jsonText(manifest) }] });
const ONE = { version: '1.0.0' };
const MALWARE = { 'a@1.0.0': [vulnerability('MAL-1', 'Critical', { malicious: true }), vulnerability('GHSA-1')] };

describe('generations', () => {
  const tree = { a: { ...ONE, dependencies: { '@s/b': { version: '2.0.0', bundled: true } } } };
  const flat = lockfile({ a: ONE, 'a/node_modules/@s/b': { version: '2.0.0', inBundle: true } });

  it.each([
    ['an unversioned shrinkwrap', { dependencies: tree }],
    ['version 1', nested(tree)],
    ['version 2, whose "packages" wins', { ...flat, lockfileVersion: 2, dependencies: { stale: ONE } }],
    ['version 2 with an empty "packages"', { lockfileVersion: 2, packages: {}, dependencies: tree }],
    ['version 3', flat],
  ])('reads %s, bundled packages included', async (_name, content) => {
    const result = await audit('Web\\NPM-Shrinkwrap.json', content);
    expect(packagesOf(result)).toEqual(['@s/b@2.0.0', 'a@1.0.0']);
    expect(result).toMatchObject({ complete: true, warnings: [] });
  });

  it.each([[{ lockfileVersion: 1 }], [lockfile({})], [{ lockfileVersion: 3, packages: {} }]])(
    'says that %j has no packages',
    async (content) => {
      expect(await auditLock(content)).toMatchObject({ complete: true, warnings: [{ code: 'no-packages' }] });
    },
  );

  it.each([
    [{}],
    [[]],
    ['null'],
    [{ name: 'app', version: '1.0.0' }],
    [{ name: 'app', dependencies: { a: '^1.0.0' } }],
    [{ name: 'app', dependencies: {}, devDependencies: { a: '1.0.0' } }],
    [{ lockfileVersion: 3 }],
    [{ packages: [] }],
    [{ packages: {} }],
    [{ lockfileVersion: 3, packages: { a: ONE } }],
    [{ lockfileVersion: 1, dependencies: [] }],
  ])('refuses %j rather than calling it clean', async (content) => {
    await expect(auditLock(content)).rejects.toMatchObject(failure('invalid', /is not an npm lockfile/));
  });
});

describe('where a package comes from', () => {
  it.each([[lockfile({ old: { name: '@s/real', ...ONE } })], [nested({ old: { version: 'npm:@s/real@1.0.0' } })]])(
    'reports an alias under its real name (%#)',
    async (content) => {
      expect(packagesOf(await auditLock(content))).toEqual(['@s/real@1.0.0']);
    },
  );

  it('skips workspaces but audits their dependencies, as direct ones', async () => {
    const result = await auditLock(
      lockfile(
        { a: { link: true, resolved: 'tools/a' }, self: { link: true, resolved: '' }, hoisted: ONE, shadowed: ONE },
        { workspaces: { packages: ['tools/*'] } },
        {
          'tools/a': { name: 'a', ...ONE, dependencies: { hoisted: '1', shadowed: '2' } },
          'tools/a/node_modules/shadowed': { version: '2.0.0' },
          'tools/removed': { extraneous: true, dependencies: { gone: '1' } },
        },
      ),
      { advisories: MALWARE },
    );
    expect(packagesOf(result)).toEqual(['hoisted@1.0.0', 'shadowed@1.0.0', 'shadowed@2.0.0']);
    expect(result.reports.map(({ direct }) => direct)).toEqual([true, false, true]);
    expect(result).toMatchObject({ complete: true, unresolved: [], score: 100 });
  });

  it.each([
    [lockfile({ a: { ...ONE, resolved: 'git+ssh://git@git.example/o/a.git#abc' } })],
    [lockfile({ a: { link: true, resolved: '../a' } }, {}, { '../a': { ...ONE, dependencies: { b: '1' } } })],
    [lockfile({ a: { ...ONE, resolved: 'file:../a' } })],
    [nested({ a: { version: 'github:o/a#abc' } })],
    [nested({ a: { version: 'file:../a' } })],
    [{ dependencies: { a: { ...ONE, from: 'git://git.example/o/a.git' } } }],
  ])('lists git and outside folders as not from the registry, and stays complete (%#)', async (content) => {
    const result = await auditLock(content, { advisories: MALWARE });
    expect(result).toMatchObject({
      reports: [],
      complete: true,
      unresolved: [{ id: 'a', reason: 'not-from-registry' }],
    });
    expect(warningsOf(result)).toEqual(['not-from-registry']);
  });

  it.each([
    [lockfile({ a: { ...ONE, resolved: 'file:vendor/a.tgz' } })],
    [lockfile({ a: { ...ONE, resolved: 'https://cdn.example/a-1.0.0/a-1.0.0.tgz' } })],
    [nested({ a: { version: 'file:vendor/a-1.0.0.tgz' } })],
  ])('matches a tarball by name and version, malware aside (%#)', async (content) => {
    const { reports } = await auditLock(content, { advisories: MALWARE });
    expect(reports[0].enrichedVulnerabilities).toMatchObject([{ id: 'GHSA-1' }]);
  });

  it.each([
    'https://registry.example/a/-/a-1.0.0.tgz',
    'https://mirror.example/repository/npm/a/-/a-1.0.0.tgz#0123',
    'https://mirror.example/a/download/a-1.0.0.tgz?cache=0',
    'https://packages.example/download/a/1.0.0/0123abcd',
  ])('matches malware in a package served from %s', async (resolved) => {
    const result = await auditLock(lockfile({ a: { ...ONE, resolved } }), { advisories: MALWARE });
    expect(result).toMatchObject({ score: 0, complete: true });
  });

  it.each(['b/-/b-1.0.0.tgz', 'a/-/a-0.9.0.tgz', '@other/a/-/a-1.0.0.tgz'])(
    'says when an entry would download %s instead',
    async (path) => {
      const result = await auditLock(lockfile({ a: { ...ONE, resolved: `https://registry.example/${path}` } }));
      expect(result).toMatchObject({ complete: false, warnings: [{ code: 'resolved-mismatch' }] });
    },
  );

  it('keeps credentials in an address out of the result', async () => {
    const result = await auditLock(
      nested({
        a: { version: 'git+https://user:s3cret@git.example/a.git' },
        b: { version: 'https://cdn.example/b.tgz?token=s3cret' },
      }),
    );
    expect(result.unresolved).toEqual([
      { id: 'a', requested: 'git+https://git.example/a.git', reason: 'not-from-registry' },
      { id: 'b', requested: 'https://cdn.example/b.tgz', reason: 'no-version' },
    ]);
  });
});

describe('flags', () => {
  it('calls a version dev only if every copy is, and devOptional not at all', async () => {
    const dev = { ...ONE, dev: true };
    const content = lockfile({ a: dev, b: dev, c: { ...ONE, devOptional: true }, 'c/node_modules/b': ONE });
    expect(fieldOf(await auditLock(content), 'dev')).toEqual({ a: true, b: false, c: false });
  });

  it('cannot tell dev in a shrinkwrap from before the flag', async () => {
    expect(fieldOf(await auditLock({ dependencies: { a: ONE } }), 'dev')).toEqual({ a: null });
  });

  it('tells direct packages of a version 1 lockfile only with its package.json', async () => {
    const content = nested({ a: ONE, hoisted: ONE });
    expect(fieldOf(await auditLock(content), 'direct')).toEqual({ a: null, hoisted: null });
    const result = await auditLock(content, beside({ devDependencies: { a: '^1' } }));
    expect(fieldOf(result, 'direct')).toEqual({ a: true, hoisted: false });
  });
});

describe('odd entries', () => {
  it('falls back on the licence in the lockfile, in any of its forms', async () => {
    const licenses = { a: 'MIT', b: { type: 'ISC' }, c: ['MIT', { type: 'ISC' }], d: 7 };
    const entries = Object.entries(licenses).map(([name, license]) => [name, { ...ONE, license }]);
    const result = await auditLock(lockfile(Object.fromEntries(entries)));
    expect(fieldOf(result, 'license')).toEqual({ a: 'MIT', b: 'ISC', c: 'MIT OR ISC', d: 'unknown' });
  });

  it.each([
    [null, 'invalid'],
    ['1.0.0', 'invalid'],
    [{ version: 1 }, 'invalid'],
    [{ version: '.1.0' }, 'invalid'],
    [{ version: 'latest' }, 'invalid'],
    [{ ...ONE, name: '../up' }, 'invalid'],
    [{ link: true, resolved: 'nowhere' }, 'invalid'],
    [{}, 'no-version'],
  ])('loses only the entry %j, and says so', async (bad, reason) => {
    const result = await auditLock(lockfile({ bad, good: ONE }));
    expect(packagesOf(result)).toEqual(['good@1.0.0']);
    expect(result).toMatchObject({ grade: 'I', unresolved: [{ id: 'bad', reason }], warnings: [{ code: reason }] });
  });

  it('normalises the loose versions of old packages', async () => {
    expect(packagesOf(await auditLock(nested({ a: { version: 'v1.0.2beta' } })))).toEqual(['a@1.0.2-beta']);
  });

  it('says which declared dependencies the lockfile lacks, apart from what npm left out on purpose', async () => {
    const root = {
      dependencies: { a: '1', b: '^2', c: '1' },
      optionalDependencies: { c: '1' },
      peerDependencies: { d: '1' },
    };
    const result = await auditLock(lockfile({ a: ONE }, root), beside({ devDependencies: { e: '^3' } }));
    expect(result.unresolved).toEqual([
      { id: 'b', requested: '^2', reason: 'no-version' },
      { id: 'e', requested: '^3', reason: 'no-version' },
    ]);
    expect(warningsOf(result)).toContain('lockfile-out-of-date');
  });

  it('treats __proto__ and its like as plain names', async () => {
    const content = '{"dependencies": {"__proto__": {"version": "1.0.0"}, "constructor": {"version": "1.0.0"}}}';
    const result = await auditLock(content, beside('{"dependencies": {"__proto__": "1", "toString": "1"}}'));
    expect(packagesOf(result)).toEqual(['__proto__@1.0.0', 'constructor@1.0.0']);
    expect(result.unresolved).toMatchObject([{ id: 'toString' }]);
    expect({}).not.toHaveProperty('version');
  });
});

describe('lines', () => {
  const advisories = { 'a@1.0.0': [vulnerability('1')], 'a@2.0.0': [vulnerability('2')] };
  const flat = jsonText(
    lockfile({ b: { ...ONE, note: 'node_modules/a' }, 'b/node_modules/a': { version: '2.0.0' }, a: ONE }),
  );

  it.each([
    ['version 3', flat, [12, 9]],
    ['CRLF', flat.replaceAll('\n', '\r\n'), [12, 9]],
    ['escaped slashes', flat.replaceAll('/', '\\/'), [12, 9]],
    [
      'version 1',
      nested({ b: { ...ONE, requires: { a: '2' }, dependencies: { a: { version: '2.0.0' } } }, a: ONE }),
      [15, 10],
    ],
  ])('points at vulnerable entries in %s', async (_name, content, lines) => {
    const { reports } = await auditLock(content, { advisories });
    const path = 'package-lock.json';
    expect(reports.map(({ sources }) => sources)).toEqual([...lines.map((line) => [{ path, line }]), [{ path }]]);
  });
});
