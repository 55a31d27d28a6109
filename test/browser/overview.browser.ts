import { osvRecord, startOsvFake } from '../support/osv-export.js';
import { eventually } from '../support/service.js';
import { lockfileOf, WatchedProject } from '../support/watched-project.js';
import { useDashboard } from './support/dashboard.js';

const RECORDS = [
  osvRecord({ id: 'GHSA-crit', name: 'alpha', label: 'CRITICAL' }),
  osvRecord({ id: 'GHSA-high', name: 'beta', fixed: '2.0.0', aliases: ['CVE-2020-0001'] }),
  osvRecord({ id: 'GHSA-mid', name: 'gamma', label: 'MODERATE' }),
  osvRecord({ id: 'GHSA-low', name: 'delta', label: 'LOW' }),
  osvRecord({ id: 'MAL-2024-1', name: 'omega' }),
];
let feeds;

const dashboard = useDashboard(async () => {
  feeds = await startOsvFake(RECORDS);
  feeds.files.set('kev.json', JSON.stringify({ vulnerabilities: [{ cveID: 'CVE-2020-0001' }] }));
  return { OSV_URL: feeds.url, KEV_URL: `${feeds.url}/kev.json` };
});

beforeAll(async () => {
  const { admin } = dashboard.service;
  await eventually(async () =>
    expect((await admin.get('/api/vulnerabilities/summary')).body).toMatchObject({ complete: true, knownExploited: 0 }),
  );
  const all = { alpha: '1.0.0', beta: '1.0.0', gamma: '1.0.0', delta: '1.0.0' };
  const first = await WatchedProject.create(admin, { ...all, omega: '1.0.0' });
  const second = await WatchedProject.create(admin, all);
  await WatchedProject.create(admin, { beta: '1.0.0' });
  await WatchedProject.create(admin, { beta: '2.0.0' });
  await WatchedProject.create(admin);
  await (
    await WatchedProject.create(admin)
  ).scan({
    manifests: [
      { path: 'a/package-lock.json', content: '{ "broken' },
      { path: 'b/package-lock.json', content: lockfileOf({ delta: '1.0.0' }) },
    ],
  });
  await second.install({ ...all, beta: '2.0.0' });
  await admin.put('/api/vulnerabilities/GHSA-low/triage', {
    state: 'accepted_risk',
    reason: 'Unused',
    projectId: first.id,
  });
  // Days 7 and 8, and days 30 and 31, lie on either side of a bar's end.
  await dashboard.service.sql(
    `update project_finding set (first_seen_at, opened_at) = (select at, at from (select now() - interval '24 hours' *
       case key when 'alpha' then 8 when 'beta' then 31 when 'gamma' then 30 when 'delta' then 200 else 7 end as at) as aged)`,
  );
});
afterAll(() => feeds.close());

/** Each link in `area` that states a count, as `[address, count]`. The count is the last number that it shows. */
async function countsIn(area) {
  const links = await area
    .getByRole('link')
    .evaluateAll((all) =>
      all.map((link) => [link.getAttribute('href'), link.getAttribute('aria-label') ?? link.textContent]),
    );
  return links
    .filter(([href, text]) => /^\/(vulnerabilities|projects)(\?|$)/.test(href) && /\d/.test(text))
    .map(([href, text]) => [href, Number(text.match(/\d+/g).at(-1))]);
}

async function expectLength(page, href, count) {
  await page.goto(href);
  const rows = page.locator('main tbody tr');
  await rows.first().or(page.getByText('Nothing matches these filters')).waitFor();
  expect([href, await rows.count()]).toEqual([href, count]);
  if (count > 0 && href.startsWith('/vulnerabilities')) await page.getByText(`${count} in all`).waitFor();
}

test('every count on the overview opens a list of that many rows', async () => {
  const page = await dashboard.open('/');
  for (const name of [/^6 projects$/, /overdue$/, /^181\+ days: /, /^Low: /])
    await page.getByRole('link', { name }).first().waitFor();
  await dashboard.expectAccessible();
  const counts = await countsIn(page.getByRole('main'));

  // On the day before, a finding that has been fixed since and one that has been suppressed since were open.
  const chart = page.getByRole('slider');
  await chart.press('ArrowLeft');
  const yesterday = await countsIn(page.locator('section', { has: chart }));
  expect(yesterday.map(([, count]) => count)).toEqual([3, 3, 2, 3]);

  expect(Object.fromEntries(counts)).toMatchObject({
    '/vulnerabilities': 9,
    '/vulnerabilities?state=suppressed': 1,
    '/vulnerabilities?knownExploited=true': 2,
    '/vulnerabilities?malicious=true': 1,
    '/vulnerabilities?severity=Critical&overdue=true': 3,
    '/vulnerabilities?minAgeDays=8&maxAgeDays=30': 4,
    '/vulnerabilities?state=fixed': 1,
    '/projects?state=unscanned': 1,
    '/projects?state=scan-incomplete': 1,
  });
  for (const [href, count] of [...counts, ...yesterday]) await expectLength(page, href, count);
}, 180_000);

test('a day that is clicked in the chart stays picked, so that its counts can be followed', async () => {
  const page = await dashboard.open('/?days=30');
  await page.getByRole('slider').click({ position: { x: 1, y: 50 } });
  await page.getByRole('link', { name: 'Low: 3', exact: true }).click();
  await page.getByText('3 in all').waitFor();
  await page.getByRole('link', { name: /^Remove the filter Open on/ }).click();
  await page.waitForURL('/vulnerabilities?severity=Low&state=all');
});
