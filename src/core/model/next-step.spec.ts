import { nextStep } from './next-step.js';

const pkg = (more) => ({
  id: 'a',
  installedVersion: '1.0.0',
  enrichedVulnerabilities: [{ malicious: false }],
  ...more,
});
// The messages are empty, because the step must not depend on them.
const gaps = (...warnings) => ({ gaps: { warnings: warnings.map((each) => ({ message: '', ...each })) } });
const UNLOCKED = { code: 'direct-only', path: 'tool/package.json', excludeLine: '- { path: x }' };

it.each([
  [{ worst: pkg({ recommendedVersion: '2.0.0' }), ...gaps(UNLOCKED) }, 'Upgrade a@1.0.0 to 2.0.0 first.'],
  [{ worst: pkg({ recommendedVersion: '2.0.0', paths: [['p@1', 'a@1.0.0']] }) }, 'p@1 brings it in'],
  [{ worst: pkg({ enrichedVulnerabilities: [{ malicious: true }] }) }, 'Remove the malware a@1.0.0'],
  [{ worst: pkg() }, 'add an ignore'],
  [{ worst: pkg(), place: 'dashboard' }, 'triage'],
  [{ worst: pkg(), violations: [{ rule: 'invalidPolicy' }] }, 'Correct .service.yml'],
  [{ violations: [{ rule: 'blockedLicenses', package: 'b' }] }, 'Replace b'],
  [gaps(UNLOCKED), /tool\/package\.json.*- \{ path: x \}$/],
  [gaps({ code: 'direct-only' }), 'dotnet restore'],
  [gaps(UNLOCKED, { code: 'starter-data' }), 'lockwarden advisories sync'],
  [gaps({ code: 'something-new' }), 'Follow the warnings'],
  [{}, 'in CI'],
  [{ inCi: true }, 'on a schedule'],
])('chooses the next step (%#)', (situation, expected) => {
  expect(nextStep({ place: 'command', violations: [], ...situation })).toMatch(expected);
});
