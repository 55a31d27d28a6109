import { eventually, TestService } from '../../support/service.js';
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
  let browser, faults, expected, pages, lostUrls;

  /** The page has cookies of its own. */
  async function newPage(options = {}) {
    const context = await browser.newContext({
      baseURL: dashboard.service.url,
      viewport: { width: 1280, height: 900 },
      locale: 'en-US',
      timezoneId: 'UTC',
      reducedMotion: 'reduce',
      ...options,
    });
    return watch(await context.newPage());
  }

  function watch(page) {
    page.setDefaultTimeout(20_000);
    pages.push(page);
    faults.push(watchForFaults(page, (status, url) => (status === 0 ? lostUrls.has(url) : expected.has(status))));
    return page;
  }

  async function signInAndOpen(page, path, { email, password } = dashboard.service.owner) {
    const answer = await page.request.post('/api/auth/login', { data: { email, password } });
    expect(answer.status()).toBe(200);
    await page.goto(path);
    return page;
  }

  /** Handles the page's next write to a matching URL. */
  function onNextWrite(page, url, handle) {
    let isUsed = false;
    return page.route(url, (route) => {
      if (isUsed || route.request().method() === 'GET') return route.fallback();
      isUsed = true;
      return handle(route);
    });
  }

  const dashboard = {
    service: undefined,
    page: undefined,

    /** Signs in without the form, and opens a page. */
    open: (path, account = undefined) => signInAndOpen(dashboard.page, path, account),

    /** Opens a page in a session of its own. `options` are Playwright's, such as `timezoneId`. */
    openSession: async (path, account = undefined, options = {}) =>
      signInAndOpen(await newPage(options), path, account),

    /** Opens a second window of the test's own session. */
    async openWindow(path) {
      const page = watch(await dashboard.page.context().newPage());
      await page.goto(path);
      return page;
    },

    /** The service carries out the page's next write to this URL, and the page never hears of it. */
    loseAnswer: (url, page = dashboard.page) =>
      onNextWrite(page, url, async (route) => {
        lostUrls.add(route.request().url());
        await route.fetch();
        await route.abort('connectionreset');
      }),

    /** The service carries out the page's next write to this URL. The page hears of it when the result is called. */
    async holdAnswer(url, page = dashboard.page) {
      let release;
      const released = new Promise((resolve) => (release = resolve));
      await onNextWrite(page, url, async (route) => {
        const response = await route.fetch();
        await released;
        await route.fulfill({ response });
      });
      return release;
    },

    /** Makes the page read its data again, as it does when its tab is shown, without waiting for the next poll. */
    reread: (page = dashboard.page) => page.evaluate("dispatchEvent(new Event('visibilitychange'))"),

    /** Allows answers with this status in this test. Chromium logs each as an error. */
    expectStatus(status) {
      expected.add(status);
    },

    /** Neither the page nor a table or dialog on it scrolls sideways. */
    expectToFit: (page = dashboard.page) =>
      eventually(async () => {
        const boxes = page.locator('html, dialog, :has(> table)');
        const overflows = await boxes.evaluateAll((all) => all.map((box) => box.scrollWidth - box.clientWidth));
        expect(Math.max(...overflows)).toBe(0);
      }),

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
    [expected, lostUrls, faults, pages] = [new Set(), new Set(), [], []];
    dashboard.page = await newPage();
  });

  afterEach(async () => {
    try {
      const inaccessible = dashboard.page.url() === 'about:blank' ? [] : await accessibilityFaults(dashboard.page);
      expect([...faults.flat(), ...inaccessible]).toEqual([]);
    } finally {
      for (const page of pages) await page.context().close();
    }
  });

  afterAll(() => Promise.all([browser?.close(), settings && dashboard.service?.dispose()]));

  return dashboard;
}
