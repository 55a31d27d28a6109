import { TestService } from '../../support/service.js';
import { SharedService } from '../../support/shared-service.js';
import { launchChromium } from './chromium.js';
import { accessibilityFaults, watchForFaults } from './page-faults.js';

/** For names and evidence. If a page took it for HTML, the test would fail on the image and on the alert. */
export const MARKUP = '<img src=x onerror=alert(1)>';

/**
 * Call at the top of a `*.browser.ts` file. It gives the file one `service` and each test a new `page`, whose addresses
 * are relative to the service. A test fails on any fault of page-faults.js; axe looks at the page that it ends on.
 * The service is the shared one, unless `settings` is given: an async function that gives those of the file's own.
 */
export function useDashboard(settings = undefined) {
  let browser, faults, expected;

  const dashboard = {
    service: undefined,
    page: undefined,

    /** Signs in without the form, and opens a page. */
    async open(path, { email, password } = dashboard.service.owner) {
      const answer = await dashboard.page.request.post('/api/auth/login', { data: { email, password } });
      expect(answer.status()).toBe(200);
      await dashboard.page.goto(path);
      return dashboard.page;
    },

    /** Allows answers with this status in this test. Chromium logs each as an error. */
    expectStatus(status) {
      expected.add(status);
    },

    /** For the pages and dialogs that a test passes through. */
    async expectAccessible() {
      expect(await accessibilityFaults(dashboard.page)).toEqual([]);
    },
  };

  beforeAll(async () => {
    dashboard.service = settings ? await TestService.start(await settings()) : await SharedService.join();
    browser = await launchChromium();
  });

  beforeEach(async () => {
    expected = new Set();
    dashboard.page = await browser.newPage({
      baseURL: dashboard.service.url,
      viewport: { width: 1280, height: 900 },
      locale: 'en-US',
      timezoneId: 'UTC',
      reducedMotion: 'reduce',
    });
    dashboard.page.setDefaultTimeout(20_000);
    const isExpected = (status) => expected.has(status);
    faults = watchForFaults(dashboard.page, isExpected);
  });

  afterEach(async () => {
    try {
      const inaccessible = dashboard.page.url() === 'about:blank' ? [] : await accessibilityFaults(dashboard.page);
      expect([...faults, ...inaccessible]).toEqual([]);
    } finally {
      await dashboard.page.close();
    }
  });

  afterAll(() => Promise.all([browser?.close(), settings && dashboard.service?.dispose()]));

  return dashboard;
}
