import axe from 'axe-core';

/**
 * Collects what must not happen on a page: console errors (CSP violations are among them), uncaught errors, native
 * dialogs such as an injected `alert()`, and HTTP failures other than those that `isExpected(status, url)` allows.
 * The status of a lost answer is 0.
 */
export function watchForFaults(page, isExpected = () => false) {
  const faults = [];
  page.on('pageerror', (error) => faults.push(`Uncaught: ${error.stack}`));
  page.on('dialog', (dialog) => {
    faults.push(`Native ${dialog.type()}: ${dialog.message()}`);
    void dialog.dismiss();
  });
  page.on('console', (message) => {
    if (message.type() !== 'error') return;
    const { url } = message.location();
    const status = /^Failed to load resource: .* status of (\d+)/.exec(message.text())?.[1];
    const isLost = message.text().includes('net::ERR_CONNECTION_RESET');
    if (!(status || isLost) || !isExpected(Number(status ?? 0), url)) faults.push(`${message.text()} (${url})`);
  });
  return faults;
}

/** The serious and critical axe findings on the page as it stands. */
export async function accessibilityFaults(page) {
  if (!(await page.evaluate('Boolean(window.axe)'))) await page.evaluate(axe.source);
  const violations = await page.evaluate(
    "axe.run({ preload: false, resultTypes: ['violations'] }).then(({ violations }) => violations)",
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
}
