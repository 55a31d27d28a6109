// Plays random histories of several projects against the service, and compares it with a plain model after each step.
import fc from 'fast-check';
import { osvRecord, startOsvFake } from '../support/osv-export.js';
import { eventually, TestService } from '../support/service.js';
import { lockfileOf, WatchedProject } from '../support/watched-project.js';

const SEED = Number(process.env.MODEL_SEED ?? 1);
const ROUNDS = Number(process.env.MODEL_ROUNDS ?? 24);
const PROJECTS = 4;
const ROUNDS_PER_SYNC = 8;
const NAMES = ['alpha', 'beta', 'gamma'];
const VERSIONS = ['1.0.0', '2.0.0', '3.0.0'];
const FOLDERS = ['web', 'admin', 'tools'];
const IDS = ['GHSA-1', 'GHSA-2', 'GHSA-3', 'GHSA-4'];
const LEVELS = ['critical', 'high', 'moderate', 'low'];

/** It never changes, so that each sync makes one generation, and none follows while the states are compared. */
const NUGET_RECORD = osvRecord({ id: 'GHSA-nuget', ecosystem: 'NuGet', name: 'Unused' });

const one = (choices) => fc.constantFrom(...choices);
const versions = fc.dictionary(one(NAMES), one(VERSIONS), { noNullPrototype: true });
const advisory = fc.record({
  names: fc.subarray(NAMES, { minLength: 1, maxLength: 2 }),
  fixed: one(VERSIONS.slice(1)),
  level: one(LEVELS),
  isWithdrawn: one([false, false, false, true]),
});
const scope = { id: one(IDS), isOwn: one([true, true, false]), package: one([undefined, ...NAMES]) };
const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      kind: one(['scan', 'upload', 'exclude']),
      folders: fc.subarray(FOLDERS, { minLength: 1 }),
      edit: versions,
      broken: one([undefined, undefined, undefined, ...FOLDERS]),
    }),
  },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant('move'), folder: one(FOLDERS) }) },
  {
    weight: 2,
    arbitrary: fc.record({ kind: fc.constant('triage'), ...scope, state: one(['accepted_risk', 'confirmed']) }),
  },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant('take back'), ...scope }) },
);

let draws = 0;
const draw = (arbitrary) => fc.sample(arbitrary, { seed: SEED * 100_000 + draws++, numRuns: 1, unbiased: true })[0];

const advisories = new Map();
const decisions = new Map();
const statusesSeen = new Set();
let feeds, service, api;

async function sync(ids) {
  for (const id of ids) advisories.set(id, draw(advisory));
  const marker = `GHSA-sync-${draws}`;
  const records = [...advisories].map(([id, { names, fixed, level, isWithdrawn }]) =>
    osvRecord({
      id,
      label: level.toUpperCase(),
      affected: names.flatMap((name) => osvRecord({ name, fixed }).affected),
      ...(isWithdrawn && { withdrawn: new Date().toISOString() }),
    }),
  );
  // Without these, a few withdrawals would look like a damaged export.
  const padding = Array.from({ length: 50 }, (_, index) => osvRecord({ id: `GHSA-pad-${index}`, name: 'unused' }));
  await feeds.publish([...records, ...padding, NUGET_RECORD, osvRecord({ id: marker, name: 'unused' })]);
  await eventually(async () => expect((await api.get(`/api/vulnerabilities/${marker}`)).status).toBe(200));
  await eventually(async () => expect((await api.get('/api/vulnerabilities/summary')).body.projects.outdated).toBe(0));
}

class ProjectModel {
  manifests = new Map(FOLDERS.map((folder) => [folder, { path: folder, versions: draw(versions) }]));
  /** The folders of the last scan. */
  scanned = [];
  isComplete = true;
  history = [];

  constructor(readonly project) {}

  async play(action) {
    this.history.push(action);
    const { kind } = action;
    if (kind === 'triage' || kind === 'take back') return this.decide(action);
    if (kind === 'move') {
      await this.scan(FOLDERS);
      this.manifests.get(action.folder).path = `moved-${this.history.length}`;
      return expect((await this.scan(FOLDERS)).changes).toEqual({ new: [], fixed: [], removed: [] });
    }
    const folders = kind === 'scan' ? FOLDERS : action.folders;
    // Only a manifest that is then read is edited, since the service cannot know of any other edit.
    const [edited] = action.folders;
    this.manifests.get(edited).versions = action.edit;
    const others = FOLDERS.filter((folder) => !folders.includes(folder)).map(
      (folder) => this.manifests.get(folder).path,
    );
    await this.scan(
      folders,
      action.broken === edited ? undefined : action.broken,
      kind === 'exclude' ? others : undefined,
    );
  }

  scan(folders, broken, excluded) {
    this.scanned = folders.filter((folder) => folder !== broken);
    this.isComplete = !folders.includes(broken);
    const manifests = folders.map((folder) => {
      const { path, versions } = this.manifests.get(folder);
      return { path: `${path}/package-lock.json`, content: folder === broken ? '{' : lockfileOf(versions) };
    });
    return this.project.scan({ manifests, excluded });
  }

  async decide({ kind, id, isOwn, package: name, state }) {
    const narrowing = { ...(isOwn && { projectId: this.project.id }), ...(name && { package: name }) };
    const key = [id, narrowing.projectId, name].join();
    const path = `/api/vulnerabilities/${id}/triage`;
    if (kind === 'take back') {
      const { status } = await api.delete(`${path}?${new URLSearchParams(narrowing)}`);
      return expect(status).toBe(decisions.delete(key) ? 204 : 404);
    }
    const { status } = await api.put(path, { ...narrowing, state, reason: 'Modelled' });
    const { isWithdrawn, names } = advisories.get(id);
    expect([200, ...(isWithdrawn ? [400, 404] : name && !names.includes(name) ? [400] : [])]).toContain(status);
    if (status === 200) decisions.set(key, state);
  }

  isSuppressed(id, name) {
    const scopes = [
      [this.project.id, name],
      [this.project.id, ''],
      ['', name],
      ['', ''],
    ];
    return scopes.map((each) => decisions.get([id, ...each].join())).find(Boolean) === 'accepted_risk';
  }

  installedIn(folders) {
    return folders.flatMap((folder) => Object.entries(this.manifests.get(folder).versions));
  }

  async check() {
    const [findings, summary, current] = await Promise.all([
      this.project.findings('state=all&limit=200'),
      this.project.summary(),
      this.project.current(),
    ]);
    const labelOf = ({ id, package: name, version }) => `${id} ${name}@${version}`;
    const withStatus = (status) => findings.filter((finding) => finding.status === status);
    for (const { status } of findings) statusesSeen.add(status);

    const installed = this.installedIn(FOLDERS).map((each) => each.join('@'));
    expect(withStatus('fixed').filter((each) => installed.includes(`${each.package}@${each.version}`))).toEqual([]);

    const expected = this.installedIn(this.scanned).flatMap(([name, version]) =>
      [...advisories]
        .filter(([, { names, fixed, isWithdrawn }]) => !isWithdrawn && names.includes(name) && version < fixed)
        .map(([id]) => labelOf({ id, package: name, version })),
    );
    const open = withStatus('open');
    // A broken manifest keeps what it held open as well.
    if (this.isComplete) expect(open.map(labelOf).sort()).toEqual([...new Set(expected)].sort());
    else expect(open.map(labelOf)).toEqual(expect.arrayContaining(expected));
    expect(open.map(({ suppressed }) => suppressed)).toEqual(
      open.map((each) => this.isSuppressed(each.id, each.package)),
    );

    const counted = open.filter(({ suppressed }) => !suppressed);
    const counts = Object.fromEntries(
      LEVELS.map((level) => [level, counted.filter(({ id }) => advisories.get(id).level === level).length]),
    );
    const common = { suppressed: open.length - counted.length, complete: this.isComplete };
    expect(summary.warnings.map(({ code }) => code)).toEqual(this.isComplete ? [] : ['incomplete-scans']);
    expect(summary).toMatchObject({ ...counts, ...common });
    expect(current).toMatchObject({
      ...common,
      vulnerabilities: counts,
      passed: this.isComplete && counts.critical + counts.high === 0,
    });
    expect(current.score === 100).toBe(counted.length === 0);
    return current;
  }
}

beforeAll(async () => {
  feeds = await startOsvFake([NUGET_RECORD]);
  service = await TestService.start({ OSV_URL: feeds.url, ADVISORY_SYNC_SECONDS: '1' });
  api = service.admin;
});
afterAll(() => Promise.all([service.dispose(), feeds.close()]));

it(
  'never calls a finding fixed while a manifest holds its version, and gives one state everywhere',
  async () => {
    await sync(IDS);
    const models = [];
    while (models.length < PROJECTS) {
      models.unshift(new ProjectModel(await WatchedProject.create(api)));
      await models[0].scan(FOLDERS);
    }
    for (let round = 1; round <= ROUNDS; round++) {
      if (round % ROUNDS_PER_SYNC === 0) await sync(draw(fc.subarray(IDS, { minLength: 1 })));
      for (const model of models) await model.play(draw(step));
      const states = await Promise.all(
        models.map((model) =>
          model.check().catch((error) => {
            error.message += `\nSeed ${SEED}, after ${JSON.stringify(model.history.slice(-8))}`;
            throw error;
          }),
        ),
      );
      expect((await api.get('/api/projects')).body.items.map(({ current }) => current)).toEqual(states);
      const { days } = (await api.get('/api/vulnerabilities/trend')).body;
      const total = states.flatMap(({ vulnerabilities }) => Object.values(vulnerabilities)).reduce((a, b) => a + b);
      expect([(await api.get('/api/vulnerabilities/summary')).body.total, days.at(-1)?.total ?? 0]).toEqual([
        total,
        total,
      ]);
    }
    expect([...statusesSeen]).toEqual(expect.arrayContaining(['open', 'fixed', 'removed']));
  },
  ROUNDS * 10_000,
);
