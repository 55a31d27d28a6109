import {
  audit,
  failure,
  fieldOf,
  jsonText,
  lockfile,
  packagesOf,
  vulnerability,
  warningsOf,
} from '../../../test/support/core-audit.js';
import { cycloneDx, library, spdx, spdxPackage } from '../../../test/support/sbom-samples.js';

const read = (document, options) => audit('export.txt', document, options);
const A = library('a', '1.0.0');
const SPDX_A = spdxPackage('a', '1.0.0');

describe('recognition', () => {
  it.each([
    ['CycloneDX', cycloneDx([A])],
    ['SPDX', spdx([SPDX_A])],
    ["GitHub's wrapper", { sbom: spdx([SPDX_A]) }],
    ['an attestation', { predicate: cycloneDx([A]) }],
    ['sorted keys and a byte order mark', `\uFEFF${jsonText({ a: 'x'.repeat(9000), ...spdx([SPDX_A]) })}`],
  ])('reads %s under any name, without the project itself', async (_, document) => {
    const result = await read(document);
    expect([packagesOf(result), result.complete]).toEqual([['a@1.0.0'], true]);
  });

  it('leaves a file to the parser that owns its name', async () => {
    const lock = { ...cycloneDx([A]), ...lockfile({ b: { version: '2.0.0' } }) };
    expect(packagesOf(await audit('package-lock.json', lock))).toEqual(['b@2.0.0']);
  });

  it.each([
    ['<rdf:RDF xmlns:spdx="http://spdx.org/rdf/terms#"/>', /is SPDX XML/],
    ['# Made by hand\r\nSPDXVersion: SPDX-2.3\r\n', /is SPDX tag-value/],
    ['spdxVersion: "SPDX-2.3"', /is SPDX YAML/],
    [{ '@context': 'https://spdx.org/rdf/3.0.1/spdx-context.jsonld' }, /is SPDX 3/],
    ['{"bomFormat": "CycloneDX", ', /not valid JSON/],
    ['// Exported\n{"bomFormat": "CycloneDX"}', /a comment at line 1/],
    [{ bomFormat: 'CycloneDX' }, /no "components"/],
    [{ spdxVersion: 'SPDX-2.3' }, /no "packages"/],
    [cycloneDx([{ ...A, components: { b: 1 } }]), /"components" is not a list/],
    [[cycloneDx([A])], /is not an SBOM/],
    [{ components: [A] }, /not a supported manifest/],
  ])('refuses %j with the cause', async (document, message) => {
    await expect(read(document)).rejects.toMatchObject(failure('invalid', message));
  });
});

describe('components', () => {
  it.each([
    [{ purl: 'pkg:npm/%40s/b@1.0.0?vcs_url=%zz#lib' }, '@s/b@1.0.0'],
    [{ purl: 'pkg:npm/@s/b@v1.0.0' }, '@s/b@1.0.0'],
    [{ purl: 'pkg:npm/%40s%2Fb@1.0.0' }, '@s/b@1.0.0'],
    [{ purl: 'pkg:npm/JSONStream@1.0.0' }, 'JSONStream@1.0.0'],
    [{ purl: 'pkg:npm/jsonstream@1.0.0', name: 'JSONStream' }, 'JSONStream@1.0.0'],
    [{ purl: 'pkg:npm/b', version: '2.0.0' }, 'b@2.0.0'],
    [{ purl: 'pkg:NuGet/Some.Lib@4.3' }, 'Some.Lib@4.3.0'],
  ])('reads %j as %s', async (component, expected) => {
    expect(packagesOf(await read(cycloneDx([component])))).toEqual([expected]);
  });

  it.each([
    [{ purl: 'pkg:maven/org.x/b@1?repository_url=https://u:secret@h' }, 'pkg:maven/org.x/b@1', 'unsupported'],
    [{ version: '1.0.0' }, '1.0.0', 'unsupported'],
    [{ type: 'application' }, '', 'unsupported'],
    [{ purl: 'npm/b@1.0.0' }, 'npm/b@1.0.0', 'invalid'],
    [{ purl: 'pkg:npm/b@one' }, 'one', 'invalid'],
    [{ purl: 'pkg:npm/b' }, '', 'no-version'],
    [{ purl: 'pkg:npm/b@%5E1.0.0' }, '^1.0.0', 'not-pinned'],
    [{ purl: 'pkg:nuget/b@1.*' }, '1.*', 'not-pinned'],
  ])('reports %j as not checked', async (component, requested, reason) => {
    const result = await read(cycloneDx([A, { name: 'b', ...component }]));
    expect(result).toMatchObject({ packageCount: 1, complete: false, unresolved: [{ id: 'b', requested, reason }] });
  });

  it('finds nested components, and the line of a vulnerable one', async () => {
    const document = cycloneDx([{ ...A, components: [library('b', '2.0.0')] }]);
    const line =
      jsonText(document)
        .split('\n')
        .findIndex((text) => text.includes('npm/b@')) + 1;
    const result = await read(document, { advisories: { 'b@2.0.0': [vulnerability('X')] } });
    expect(fieldOf(result, 'sources').b).toEqual([{ path: 'export.txt', line }]);
  });

  it('checks a subject that stands alone, and subjects of which there are several', async () => {
    expect(packagesOf(await read(cycloneDx([])))).toEqual(['app@1.0.0']);
    expect(packagesOf(await read(spdx([SPDX_A], ['DOCUMENT DESCRIBES a'])))).toEqual(['a@1.0.0', 'app@1.0.0']);
  });

  it('reads scope and licences from CycloneDX', async () => {
    const development = [{ name: 'cdx:npm:package:development', value: 'true' }];
    const licenses = [{ license: { id: 'ISC' } }, { expression: 'MIT OR 0BSD' }];
    const result = await read(
      cycloneDx([
        library('a', '1.0.0', { scope: 'required', licenses }),
        library('b', '1.0.0', { scope: 'excluded' }),
        library('c', '1.0.0', { scope: 'optional' }),
        library('d', '1.0.0', { scope: 'required', properties: development }),
      ]),
    );
    expect(fieldOf(result, 'dev')).toEqual({ a: false, b: true, c: null, d: true });
    expect(fieldOf(result, 'license').a).toBe('ISC AND (MIT OR 0BSD)');
  });
});

describe('the graph', () => {
  it('looks through a node that stands for a lockfile', async () => {
    const lock = { type: 'application', name: 'yarn.lock', 'bom-ref': 'lock' };
    const dependencies = [
      ['app', 'lock'],
      ['lock', 'a'],
      ['a', 'b'],
    ].map(([ref, to]) => ({ ref, dependsOn: [to] }));
    const result = await read(cycloneDx([lock, A, library('b', '1.0.0'), library('c', '1.0.0')], { dependencies }));
    expect([fieldOf(result, 'direct'), result.complete]).toEqual([{ a: true, b: false, c: null }, true]);
  });

  it('marks as dev what SPDX reaches through development edges alone', async () => {
    const packages = [...'abcd'].map((name) => spdxPackage(name, '1.0.0'));
    const edges = [
      'a DEPENDENCY_OF app',
      'b DEV_DEPENDENCY_OF app',
      'b DEPENDS_ON c',
      'b DEPENDS_ON d',
      'a DEPENDS_ON d',
    ];
    const result = await read(spdx(packages, [...edges, 'c DEPENDS_ON b']));
    expect(fieldOf(result, 'dev')).toEqual({ a: false, b: true, c: true, d: false });
    expect(fieldOf(result, 'direct')).toEqual({ a: true, b: true, c: false, d: false });
  });
});

describe('completeness', () => {
  it.each([
    ['an incomplete composition', cycloneDx([A], { compositions: [{ aggregate: 'incomplete_third_party_only' }] })],
    ['an unknown composition', cycloneDx([A], { compositions: [{ aggregate: 'unknown', assemblies: ['app'] }] })],
    [
      'an edge to an unlisted package',
      cycloneDx([A], { dependencies: [{ ref: 'a', dependsOn: ['pkg:npm/b@1.0.0'] }] }),
    ],
    ['unasserted dependencies', spdx([SPDX_A], ['app DEPENDS_ON NOASSERTION'])],
    ['contents in another document', spdx([SPDX_A], ['app CONTAINS DocumentRef-x:SPDXRef-b'])],
  ])('is lost to %s', async (_, document) => {
    const result = await read(document);
    expect([result.complete, warningsOf(result)]).toEqual([false, ['sbom-incomplete']]);
  });

  it('does not rest on the vulnerabilities that the document lists', async () => {
    const compositions = [{ aggregate: 'incomplete', vulnerabilities: [] }];
    expect((await read(cycloneDx([A], { compositions }))).complete).toBe(true);
  });
});
