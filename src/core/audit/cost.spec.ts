import { execFileSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { failure, lockfile, packagesOf } from '../../../test/support/core-audit.js';
import {
  auditWithPolicy,
  MANIFEST_SHAPES,
  POLICY_SHAPES,
  request,
  table,
  times,
  TREE_SHAPES,
} from '../../../test/support/growing-inputs.js';
import { MORE_MANIFEST_SHAPES } from '../../../test/support/growing-formats.js';
import { items, project, properties, reference } from '../../../test/support/msbuild.js';
import { FILE_RULES, PARSERS } from './parse-manifest.js';

const SIZE = 100;
const RANDOM = fc.sample(fc.noBias(fc.nat()), { seed: 1, numRuns: 4999 });

const SHAPES_BY_FILE = { ...MANIFEST_SHAPES, ...MORE_MANIFEST_SHAPES };
const SHAPES = [
  ...Object.entries(SHAPES_BY_FILE).flatMap(([filename, shapes]) =>
    Object.entries(shapes).map(([name, make]) => [
      `${filename} with ${name}`,
      (...size) => request(filename, ...make(...size)),
    ]),
  ),
  ...Object.entries(POLICY_SHAPES).map(([name, make]) => [`a policy with ${name}`, make]),
  ...Object.entries(TREE_SHAPES).map(([name, make]) => [`a tree of ${name}`, make]),
];

it.each(PARSERS.map((parser) => [parser.label ?? parser.files[0], parser]))(
  'has several shapes for the parser of %s',
  (_, parser) => {
    const own = Object.entries(SHAPES_BY_FILE).filter(
      ([path]) =>
        (FILE_RULES.parserOf({ path }) ?? PARSERS.find((each) => each.recognizes?.({ path, content: '' }))) === parser,
    );
    expect(own.flatMap(([, shapes]) => Object.keys(shapes)).length).toBeGreaterThan(1);
  },
);

describe('ten times the input runs at most fifteen times as many blocks of code', () => {
  let counts;
  beforeAll(() => {
    let drawn = 0;
    const pick = (below) => RANDOM[drawn++ % RANDOM.length] % below;
    const input = JSON.stringify(
      SHAPES.map(([, make]) => ({ warmUp: make(SIZE, pick), small: make(SIZE, pick), large: make(10 * SIZE, pick) })),
    );
    counts = JSON.parse(execFileSync(process.execPath, ['test/support/count-work.js'], { input, encoding: 'utf8' }));
  });

  it.each(SHAPES.map(([name], index) => [name, index]))('for %s', (_, index) => {
    const growth = counts[index].large / counts[index].small;
    // A shape whose work hardly grows does not reach the code that it was written for.
    expect(growth).toBeGreaterThan(5);
    expect(growth).toBeLessThanOrEqual(15);
  });
});

// Counting cannot see inside regular expressions and built-in searches. If one of them took quadratic time on these
// inputs, it would run for minutes, and so past the tests' timeout.
describe('long texts', () => {
  // An audit never yields to timers, so the pause after it lets an overdue timeout fail the test.
  const auditInTime = (files) => auditWithPolicy(files).finally(() => setTimeout(1));
  const spaces = ' '.repeat(900_000);
  const long = 'a'.repeat(4_000_000);
  const withProperties = (values) => request('App.csproj', project(properties(values), items(reference('A', '$(V)'))));
  const searched = { A: 'a'.repeat(900_000), B: `${'a'.repeat(200_000)}b${'a'.repeat(200_000)}` };

  it.each([
    ['spaces in a property function', withProperties({ X: `$([a]::${spaces}!)`, V: '1.0' }), 'A@1.0.0'],
    ['calls before spaces', withProperties({ X: `$(Y${'.Trim()'.repeat(100_000)}${spaces})`, V: '1.0' }), 'A@1.0.0'],
    ['a search from the end', withProperties({ ...searched, V: '1.0$(A.LastIndexOf($(B)))' }), 'A@1.0.0-1'],
    ['a search from the start', withProperties({ ...searched, V: '1.0$(A.IndexOf($(B)))' }), 'A@1.0.0-1'],
    ['a test for a part', withProperties({ ...searched, V: '1.0-$(A.Contains($(B)))' }), 'A@1.0.0-False'],
    ['a replacement', withProperties({ ...searched, V: "1.$(A.Replace($(B), '').Length)" }), 'A@1.900000.0'],
    [
      'a list of imports',
      request('App.csproj', project(`<Import Project="${'a;'.repeat(200_000)}" />`, items(reference('A', '1.0')))),
      'A@1.0.0',
    ],
    [
      'an address that many workspaces lead to',
      request(
        'package-lock.json',
        lockfile(
          { a: { version: '1.0.0', resolved: `https://x/${long}` } },
          {},
          table(2000, (i) => [`w${i}`, {}]),
        ),
        table(2000, (i) => [`w${i}/package.json`, { dependencies: { a: '1' }, devDependencies: { a: '2' } }]),
      ),
      'a@1.0.0',
    ],
    [
      'an address that many snapshots share',
      request('pnpm-lock.yaml', {
        lockfileVersion: '9.0',
        importers: { '.': {} },
        packages: { 'a@1.0.0': { resolution: { tarball: `https://x/${long}` } } },
        snapshots: table(30_000, (i) => [`a@1.0.0(p@${i})`, {}]),
      }),
      'a@1.0.0',
    ],
    [
      'a padded reference with many edges',
      request('app.cdx.json', {
        bomFormat: 'CycloneDX',
        components: [{ purl: 'pkg:npm/a@1.0.0' }],
        dependencies: [{ ref: `${spaces}a`, dependsOn: times(200_000, () => 'b') }],
      }),
      'a@1.0.0',
    ],
    [
      'workspace patterns that nearly match',
      request('yarn.lock', 'a@1:\n  version "1.0.0"\n', {
        'package.json': { workspaces: times(500, (i) => `*${'a'.repeat(250)}b${i}`) },
        ...table(500, (i) => [`${'a'.repeat(1000)}${i}/package.json`, {}]),
      }),
      'a@1.0.0',
    ],
  ])('reads %s', async (_, files, expected) => {
    expect(packagesOf(await auditInTime(files))).toEqual([expected]);
  });

  it.each([
    ['name', `<PackageReference Include="${'a'.repeat(900_000)}" />`],
    ['metadata', `<PackageReference Include="A" PrivateAssets="${'a;'.repeat(400_000)}" />`],
  ])('refuses an item with a long %s that is copied many times', async (_, item) => {
    const copies = '<PackageReference Include="@(PackageReference)" />'.repeat(15);
    await expect(auditInTime(request('App.csproj', project(items(item + copies))))).rejects.toMatchObject(
      failure('too-large', /too many steps/),
    );
  });
});
