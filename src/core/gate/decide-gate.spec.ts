import { evaluatePolicy } from '../policy/evaluate-policy.js';
import { Baseline } from './baseline.js';
import { decideGate } from './decide-gate.js';

function pkg({ version = '1.0.0', path = 'a/package-lock.json', dev = false, license = 'MIT', ...flaw } = {}) {
  const vulnerability = {
    id: 'GHSA-a',
    aliases: [],
    severity: 'High',
    malicious: false,
    knownExploited: false,
    ...flaw,
  };
  const own = { id: 'risky', ecosystem: 'npm', installedVersion: version, latestVersion: '2.0.0', license, dev };
  return { ...own, sources: [{ path }], enrichedVulnerabilities: [vulnerability] };
}

function outcome(reports, rules = undefined, { complete = true, confinedTo = undefined } = {}) {
  const result = { reports, complete, score: 50, warnings: [], typosquatWarnings: [], licenseIssues: [] };
  const file = { path: 'a/.service.yml', content: `policy: { ${rules} }`, confinedTo };
  const context = { now: 0, exploitationLoaded: { kev: true, epss: true } };
  return rules ? { ...result, policy: evaluatePolicy(file, result, context) } : result;
}

const FIRST = { id: 'GHSA-a', aliases: ['CVE-1'], fixedVersion: '1.1.0' };
const LATER = { id: 'GHSA-b', aliases: ['CVE-2'], fixedVersion: '1.2.0' };
const FUSED = { id: 'GHSA-a', aliases: ['CVE-1', 'CVE-2', 'GHSA-b'], fixedVersion: '1.2.0' };

const withViolations = (result, change) => ({
  ...result,
  policy: { ...result.policy, violations: result.policy.violations.map(change) },
});
const against = (earlier, now) => decideGate(now, { baseline: new Baseline(earlier) }).conclusion;

describe.each([undefined, 'maxSeverity: high', 'ignoreDev: false'])('a baseline, with the rules %s', (rules) => {
  it.each([
    ['the same finding', [pkg()], [pkg()], 'passed'],
    ['an upgrade that is still affected', [pkg()], [pkg({ version: '1.1.0' })], 'passed'],
    ['a renamed advisory', [pkg()], [pkg({ id: 'GHSA-b', aliases: ['GHSA-a'] })], 'passed'],
    [
      'a replaced advisory of the same CVE',
      [pkg({ aliases: ['CVE-1'] })],
      [pkg({ id: 'GHSA-b', aliases: ['CVE-1'] })],
      'passed',
    ],
    ['an advisory that gained a fix', [pkg()], [pkg({ fixedVersion: '1.1.0' })], 'passed'],
    ['an alias with another fix', [pkg(FIRST)], [pkg({ ...LATER, aliases: ['GHSA-a'] })], 'failed'],
    ['the first flaw of an entry that version 0.1 fused', [pkg(FUSED)], [pkg(FIRST)], 'passed'],
    ['the later flaw of such an entry', [pkg(FUSED)], [pkg(LATER)], 'failed'],
    ['that flaw, once the first is fixed', [pkg(FUSED)], [pkg({ ...LATER, version: '1.1.0' })], 'failed'],
    ['another advisory', [pkg()], [pkg({ id: 'GHSA-ab' })], 'failed'],
    ['one more affected version', [pkg()], [pkg(), pkg({ version: '0.9.0' })], 'failed'],
    ['another manifest', [pkg()], [pkg({ path: 'b/package-lock.json' })], 'failed'],
    ['a raised severity', [pkg({ severity: 'Low' })], [pkg()], 'failed'],
    ['news of exploitation', [pkg()], [pkg({ knownExploited: true })], 'failed'],
    ['a package that now ships', [pkg({ dev: true })], [pkg()], 'failed'],
  ])('evaluates %s', (_, before, after, conclusion) => {
    expect(against(outcome(before, rules), outcome(after, rules))).toBe(conclusion);
  });
});

it('does not let a baseline outlive an ignore', () => {
  const ignoring = outcome([pkg()], 'maxSeverity: high, ignore: [{ id: GHSA-a, reason: unused }]');
  expect(against(ignoring, ignoring)).toBe('passed');
  expect(against(ignoring, outcome([pkg()], 'maxSeverity: high'))).toBe('failed');
});

it.each([
  ['maxVulnerabilities: 0', {}, { id: 'GHSA-b' }],
  ['minSecurityScore: 100', {}, { id: 'GHSA-b' }],
  ['allowedLicenses: [ISC]', {}, { version: '1.1.0' }],
  ['failOnKnownExploited: true', { knownExploited: true }, { id: 'GHSA-b', knownExploited: true }],
  ['maxSeverity: none', { malicious: true }, { id: 'MAL-1', malicious: true }],
])('covers an old violation of %s, and not a new one', (rules, old, fresh) => {
  const earlier = outcome([pkg(old)], rules);
  expect([decideGate(earlier, {}).conclusion, against(earlier, earlier)]).toEqual(['failed', 'passed']);
  expect(against(earlier, outcome([pkg(fresh)], rules))).toBe('failed');
});

it('reads no message to learn what a violation is about', () => {
  const reworded = (reports) =>
    withViolations(outcome(reports, 'allowedLicenses: [ISC]'), (each) => ({ ...each, message: 'Reworded.' }));
  const earlier = reworded([pkg()]);
  expect(decideGate(earlier, {}).findings).toMatchObject([{ standing: 'failing' }]);
  expect([against(earlier, earlier), against(earlier, reworded([pkg({ version: '1.1.0' })]))]).toEqual([
    'passed',
    'failed',
  ]);
});

it('opens a baseline of version 0.1, whose violations name only the package', () => {
  const rules = 'blockedLicenses: [GPL-3.0-only]';
  const saved = (reports) =>
    withViolations(outcome(reports, rules), ({ rule, message, package: name }) => ({ rule, message, package: name }));
  const [gpl, mit] = [pkg({ license: 'GPL-3.0' }), pkg({ version: '1.0.0-beta' })];
  expect(against(saved([gpl]), outcome([gpl], rules))).toBe('passed');
  expect(against(saved([gpl, mit]), outcome([gpl, mit], rules))).toBe('passed');
  expect(against(saved([gpl, mit]), outcome([gpl, { ...mit, license: 'GPL-3.0' }], rules))).toBe('failed');
});

it('does not take an unknown licence in a baseline for the one that it turns out to be', () => {
  const having = (license) => outcome([pkg({ license })], 'allowedLicenses: [MIT]');
  expect(against(having('unknown'), having('unknown'))).toBe('passed');
  expect(against(having('unknown'), having('GPL-3.0'))).toBe('failed');
});

it.each([undefined, 'maxSeverity: none'])(
  'fails on a licensePolicy, with the rules %s, unless the baseline did',
  (rules) => {
    const clean = outcome([pkg({ severity: 'Low' })], rules);
    const broken = {
      ...clean,
      licenseIssues: [{ id: 'risky', installedVersion: '1.0.0', license: 'MIT', reason: 'No' }],
    };
    expect(decideGate(broken, {})).toMatchObject({ conclusion: 'failed', violations: [{ rule: 'licensePolicy' }] });
    expect([against(clean, broken), against(broken, broken)]).toEqual(['failed', 'passed']);
  },
);

it.each([
  ['ignoreDev: true', undefined, 'failed'],
  ['ignoreDev: true', 'Critical', 'passed'],
  ['maxSeverity: high', 'Critical', 'failed'],
  ['maxSeverity: none', undefined, 'passed'],
  ['maxSeverity: none', 'High', 'failed'],
])('evaluates a High under { %s } and --fail-on %s', (rules, failOn, conclusion) => {
  expect(decideGate(outcome([pkg()], rules), { failOn }).conclusion).toBe(conclusion);
});

it('never covers a rule that could not be checked', () => {
  for (const unjudged of [
    outcome([], 'nonsense: 1'),
    outcome([pkg({ knownExploited: null })], 'failOnKnownExploited: true'),
  ]) {
    expect(against(unjudged, unjudged)).toBe('undecided');
  }
});

it("keeps a subfolder's policy from ignoring findings in the rest of the tree", () => {
  const rules = 'maxSeverity: none, failOnIncomplete: false, ignore: [{ id: GHSA-a, reason: unused }]';
  const conclusionOf = (reports, complete = true) =>
    decideGate(outcome(reports, rules, { complete, confinedTo: 'a' }), {}).conclusion;
  expect(conclusionOf([pkg()])).toBe('passed');
  expect(conclusionOf([pkg({ path: 'ab/package-lock.json' })])).toBe('failed');
  expect(conclusionOf([], false)).toBe('undecided');
});
