import { reconcileFindings } from './reconcile-findings.js';

const FLAW = { id: 'GHSA-1', aliases: [], severity: 'High' };
const installed = (...versions) => versions.map((version) => ({ ecosystem: 'npm', name: 'alpha', version }));
const matcher = (now, found, knows = true) => ({
  now,
  match: () => found,
  rulesOut: () => knows,
  isLeftOut: () => false,
  newId: () => `${now}`,
});
const { changed: stored } = reconcileFindings([], installed('1.0.0'), matcher(1, [FLAW]));

it('changes nothing when the same is found again', () => {
  expect(reconcileFindings(stored, installed('1.0.0'), matcher(2, [FLAW])).changed).toEqual([]);
});

it('gives a second vulnerable version the age of the first', () => {
  const { opened } = reconcileFindings(stored, installed('1.0.0', '1.1.0'), matcher(2, [FLAW]));
  expect(opened).toMatchObject([{ version: '1.1.0', firstSeenAt: 1 }]);
});

it.each(['1.0.0', '2.0.0'])('keeps a finding at %s when the advisories cannot rule it out', (version) => {
  expect(reconcileFindings(stored, installed(version), matcher(2, [], false)).changed).toEqual([]);
});

it('closes a finding whose package is gone, whatever the advisories know', () => {
  expect(reconcileFindings(stored, [], matcher(2, [], false)).fixed).toMatchObject([{ status: 'fixed', closedAt: 2 }]);
});

it('closes a finding as removed when its version was left out', () => {
  const { fixed, removed } = reconcileFindings(stored, [], { ...matcher(2, []), isLeftOut: () => true });
  expect([fixed, removed]).toMatchObject([[], [{ status: 'removed', closedAt: 2 }]]);
});

describe('a fixed finding whose version is installed again', () => {
  const fixed = { ...stored[0], id: 'old', status: 'fixed', closedAt: 2 };

  it('is withdrawn when the advisory no longer names it', () => {
    expect(reconcileFindings([fixed], installed('1.0.0'), matcher(3, [])).changed).toMatchObject([
      { status: 'withdrawn' },
    ]);
  });

  it('gives way to the open finding that moves to that version', () => {
    const open = { ...stored[0], version: '1.1.0' };
    const { changed, replaced } = reconcileFindings([fixed, open], installed('1.0.0'), matcher(3, [FLAW]));
    expect([changed, replaced]).toMatchObject([[{ id: open.id, version: '1.0.0' }], [{ id: 'old' }]]);
  });
});

it('keeps a finding with its own advisory when the flaws that it joined are parted', () => {
  const joined = { ...stored[0], vulnerability: { ...FLAW, aliases: ['GHSA-2'] } };
  const { opened } = reconcileFindings([joined], installed('1.0.0'), matcher(2, [{ ...FLAW, id: 'GHSA-2' }, FLAW]));
  expect(opened).toMatchObject([{ vulnerability: { id: 'GHSA-2' } }]);
});

it.each([
  ['found again', '1', [FLAW]],
  ['moved to other versions', '2', [FLAW]],
  ['fixed', '2', []],
])('does ten times the work for ten times the findings that are %s', (_, major, found) => {
  const stepsFor = (count) => {
    let steps = 0;
    const counted = (value) => new Proxy(value, { get: (target, key) => (steps++, target[key]) });
    const versions = (first) => installed(...Array.from({ length: count }, (_, n) => `${first}.0.${n}`));
    const { changed } = reconcileFindings([], versions(1), matcher(1, [FLAW]));
    const rulesOut = () => ++steps > 0;
    reconcileFindings(changed.map(counted), versions(major), { ...matcher(2, found), rulesOut });
    return steps;
  };
  expect(stepsFor(500) / stepsFor(50)).toBeLessThan(12);
});
