import { EVENT_NAMES } from '../model/events.js';
import { bodyOf, shownUrl } from './payloads.js';
import { sampleEvent } from './samples.js';

const LINKS = { dashboardUrl: 'https://lockwarden.example/projects/1', runUrl: 'https://lockwarden.example/runs/1' };
const sample = (name) => ({ ...sampleEvent(name, LINKS), id: 'id', timestamp: '2030-01-01T00:00:00.000Z' });

function policyFailure(text, count = 1) {
  const event = sample('policy.failed');
  const finding = { ...event.digest.worst[0], summary: text, package: text };
  return {
    ...event,
    digest: { worst: Array(count).fill(finding), complete: false, ref: text },
    data: {
      ...event.data,
      projectName: text,
      vulnerabilities: { critical: count, high: 0, medium: 0, low: 0 },
      violations: Array(count).fill({ rule: 'maxSeverity', message: text }),
    },
  };
}

function nodesOf(value) {
  return typeof value === 'object' && value !== null ? [value, ...Object.values(value).flatMap(nodesOf)] : [];
}

describe.each(['slack', 'teams'])('a %s message', (type) => {
  it.each(EVENT_NAMES)('for %s names its subject and links to it', (name) => {
    const news = name === 'scan.failed' ? 'refused the token' : 'High';
    expect(bodyOf(type, sample(name))).toMatch(
      new RegExp(`Sample (project|target).*${news}.*https://lockwarden\\.example/`, 's'),
    );
  });

  it('has the grade and the worst findings, and says when the scan was incomplete', () => {
    expect(bodyOf(type, sample('scan.completed'))).toMatch(/Grade.{1,12}B.*lodash 4\.17\.15.*fixed in 4\.17\.21/);
    expect(bodyOf(type, sample('scan.completed'))).not.toContain('Incomplete');
    expect(bodyOf(type, policyFailure('x', 20))).toMatch(/Incomplete.*12 more vulnerabilities/);
  });

  it("keeps users' text out of everything that is read as markup", () => {
    const body = bodyOf(type, policyFailure('HOSTILE <!channel> [a](https://evil.example) <https://evil.example|b>'));
    const holders = nodesOf(JSON.parse(body)).filter((node) =>
      Object.values(node).some((each) => /^[^[]*HOSTILE/.test(each) && typeof each === 'string'),
    );
    expect(holders.length).toBeGreaterThan(2);
    for (const node of holders) expect(node.mrkdwn === false || /^(plain_text|TextRun)$/.test(node.type)).toBe(true);
    expect(body).not.toMatch(type === 'slack' ? /<!channel|https:\/\/evil|\]\(/ : /https:\/\/evil|\]\(/);
  });

  it('breaks mentions and bare hosts in a name', () => {
    const event = sample('scan.completed');
    const body = bodyOf(type, {
      ...event,
      data: { ...event.data, projectName: '@everyone @1user evil.example 192.0.2.9' },
    });
    expect(body).not.toMatch(/@everyone|@1user|evil\.example|192\.0\.2\.9/);
  });

  it('accounts for findings that triage suppresses', () => {
    const event = policyFailure('x', 20);
    const body = bodyOf(type, { ...event, digest: { ...event.digest, suppressed: 3 } });
    expect(body).toMatch(/9 more vulnerabilities.*3 suppressed by triage/);
  });
});

describe.each(['&', '山', '🙂', '"', '.a', '\u0001', '](', 'www.'])('a huge scan full of %j', (filler) => {
  const event = policyFailure(filler.repeat(5000), 1000);

  it("stays inside Slack's limits", () => {
    const { blocks } = JSON.parse(bodyOf('slack', event));
    expect(blocks.length).toBeLessThanOrEqual(50);
    for (const { type, text, fields = [] } of blocks) {
      expect(text.text.length).toBeLessThanOrEqual(type === 'header' ? 150 : 3000);
      expect(fields.length).toBeLessThanOrEqual(10);
    }
  });

  it('stays under 16 KB for Teams', () => {
    expect(Buffer.byteLength(bodyOf('teams', event))).toBeLessThan(16_000);
  });
});

it('shows only the origin of a chat URL', () => {
  expect(shownUrl('teams', 'https://flows.example/run/abc?sig=secret')).toBe('https://flows.example/****');
});
