import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { osvRecord } from '../../../test/support/osv-export.js';
import { npm } from './npm/definition.js';
import { nuget } from './nuget/definition.js';

/** Reads lines of `name version`, from the manifest and from the companion beside it. */
function extract(source, { tree }) {
  const files = [source, tree.beside(source, 'shared.leaves')].filter(Boolean);
  const dependencies = files.flatMap(({ path, content }) =>
    [...content.matchAll(/^(?:#leaf )?(\S+) (\d+)$/gm)].map(([, name, version]) => ({
      ecosystem: 'tea',
      name,
      version,
      origin: 'registry',
      direct: true,
      dev: false,
      license: null,
      file: { path, linesOf: (places) => places },
      place: 1,
    })),
  );
  return { ecosystems: ['tea'], dependencies, unresolved: [], notices: [] };
}

const tea = {
  name: 'tea',
  osvName: 'TeaHouse',
  isPackageName: (name) => /^\w+$/.test(name),
  nameKey: (name) => name.toUpperCase(),
  versions: {
    parse: (text) => (/^\d+$/.test(text) ? { number: +text } : undefined),
    compare: (a, b) => a.number - b.number,
  },
  normalizeVersion: (text) => (/^\d+$/.test(text) ? text : undefined),
  isVersionRange: () => false,
  purlType: 'teapot',
  starterAdvisories: [['TEA-1', '', 'High', 'It oversteeps', { oolong: '<10' }]],
  parsers: [
    { files: ['Teafile'], companions: ['*.leaves'], outputFolders: ['brewed'], installFolders: ['caddy'], extract },
    { files: ['brewed/tea.assets'], extract },
    { files: ['*.script'], containing: '#leaf', extract },
  ],
};

// This stands for the one line that a new ecosystem adds to the list.
import.meta.jest.unstable_mockModule('./index.js', () => ({ DEFINITIONS: { npm, nuget, tea } }));
const { DEFINITIONS } = await import('./index.js');
const { readTarget } = await import('../../cli/scan/read-target.js');
const { AdvisoryIndex } = await import('../advisories/advisory-index.js');
const { readOsvRecord } = await import('../advisories/osv-record.js');
const { createSnapshot } = await import('../advisories/snapshot.js');
const { FILE_RULES } = await import('../audit/parse-manifest.js');
const { auditJob } = await import('../audit/audit-job.js');
const { RegistryHub } = await import('../../upstream/registries/registry-hub.js');

async function audit(files, feeds = {}) {
  const advisories = createSnapshot(DEFINITIONS, feeds, { now: 0, maxAgeDays: 0 });
  const registry = new RegistryHub({ defaults: {} }).forAudit({ includePrivate: false, deadlineMs: 1000 });
  return (await auditJob({ files, now: 0 }, { advisories, registry })).result;
}

async function scanFolder(files, feeds = {}) {
  const root = mkdtempSync(join(tmpdir(), 'lockwarden-ecosystem-'));
  try {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
    const { request } = await readTarget(root);
    return await audit(request, feeds);
  } finally {
    rmSync(root, { recursive: true });
  }
}

const findingsOf = ({ reports }) =>
  Object.fromEntries(
    reports.map(({ purl, enrichedVulnerabilities }) => [purl, enrichedVulnerabilities.map(({ id }) => id)]),
  );

describe('an ecosystem that is added by its definition alone', () => {
  it('has its file found by a folder scan, and matched by its own name and version rules', async () => {
    const result = await scanFolder({ 'shop/Teafile': 'Oolong 9\noolong 10' });
    expect(findingsOf(result)).toEqual({ 'pkg:teapot/Oolong@9': ['TEA-1'], 'pkg:teapot/oolong@10': [] });
    expect(result.reports[0]).toMatchObject({ recommendedVersion: '10', sources: [{ path: 'shop/Teafile' }] });
    expect(result.warnings).toContainEqual({ code: 'starter-data', message: expect.stringContaining('TeaHouse') });
  });

  it('is matched against the OSV records that bear its OSV name', async () => {
    const record = osvRecord({ id: 'TEA-2', ecosystem: 'TeaHouse', name: 'sencha', fixed: '4' });
    const index = AdvisoryIndex.of(tea, [readOsvRecord(record, tea).advisory]);
    const result = await scanFolder({ Teafile: 'sencha 3' }, { tea: { loaded: { index, count: 1, syncedAt: 0 } } });
    expect(findingsOf(result)).toEqual({ 'pkg:teapot/sencha@3': ['TEA-2'] });
    expect(result.complete).toBe(true);
  });

  it('is read from an SBOM by its purl type', async () => {
    const content = JSON.stringify({
      bomFormat: 'CycloneDX',
      specVersion: '1.6',
      components: [{ name: 'oolong', purl: 'pkg:teapot/oolong@2' }],
    });
    const result = await audit({ filename: 'bom.json', content });
    expect(findingsOf(result)).toEqual({ 'pkg:teapot/oolong@2': ['TEA-1'] });
  });

  it("has its parsers' patterns decide what a walk gathers, on disk and in a flat list alike", async () => {
    const wanted = {
      'a/Teafile': 'manifest 1',
      'a/shared.leaves': 'companion 1',
      'a/brewed/tea.assets': 'wantedOutput 1',
      'b/run.script': '#leaf marked 1',
    };
    const files = {
      ...wanted,
      'a/brewed/Teafile': 'output 1',
      'a/caddy/x/Teafile': 'installed 1',
      'b/other.script': 'unmarked 1',
    };
    const { reports } = await scanFolder(files);
    expect(reports.map(({ id }) => id)).toEqual(['companion', 'manifest', 'marked', 'wantedOutput']);

    const isBuilt = FILE_RULES.buildOutputTest(Object.keys(files));
    const picked = Object.entries(files).filter(
      ([path, content]) => FILE_RULES.roleOf(path) && !isBuilt(path) && FILE_RULES.keeps({ path, content }),
    );
    expect(Object.fromEntries(picked)).toEqual(wanted);
  });
});
