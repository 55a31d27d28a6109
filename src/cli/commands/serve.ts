import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { startService, type RunningService } from '../../main.js';
import { loadEnvFile } from '../../platform/config/environment.js';
import { Settings } from '../../platform/config/settings.js';
import { openable } from '../../platform/http/links.js';
import { Log } from '../../platform/logging/log.js';

/** This is less than the 30 seconds after which orchestrators usually kill a process. */
const SHUTDOWN_MS = 25_000;
const EXAMPLE_FILE = 'examples/audit-request.json';
const EXAMPLE_BODY = JSON.stringify({
  filename: 'package.json',
  content: JSON.stringify({ dependencies: { lodash: '4.17.15' } }),
});

export async function serve(): Promise<number> {
  loadEnvFile();
  const settings = new Settings(process.env);
  const log = new Log(settings);
  // The handlers stay: a terminal and npm each send the signal, and the second must not cut the shutdown short.
  const signalled = new Promise<string>((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));

  const service = await startService(settings, log);
  console.log(welcome(service));

  const cause = await Promise.race([signalled, service.broken]);
  if (cause instanceof Error) throw cause;
  log.info({ signal: cause }, 'Stopping');
  const stopped = await Promise.race([service.stop().then(() => true), setTimeout(SHUTDOWN_MS, false)]);
  if (!stopped) log.error({}, 'Work was still under way at the shutdown deadline');
  return stopped ? 0 : 1;
}

function welcome({ url, credentials }: RunningService): string {
  const lines = [url ? `Lockwarden is listening on ${url}` : 'Lockwarden is running as a worker'];
  if (credentials) {
    lines.push(
      '',
      'First credentials. Keep them: they are not shown again.',
      `  Email     ${credentials.email}`,
      `  Password  ${credentials.password ?? '(from BOOTSTRAP_PASSWORD)'}`,
      `  API key   ${credentials.apiKey ?? '(from BOOTSTRAP_API_KEY)'}`,
    );
  }
  if (url) {
    const route = credentials?.apiKey ? `audit -H 'Authorization: Bearer ${credentials.apiKey}'` : 'scan';
    const body = existsSync(EXAMPLE_FILE) ? `@${EXAMPLE_FILE}` : `'${EXAMPLE_BODY}'`;
    lines.push(
      '',
      'Try an audit:',
      `  curl ${openable(url)}/api/${route} -H 'Content-Type: application/json' -d ${body}`,
      '',
      `The API is described at ${openable(url)}/api/docs`,
    );
  }
  return `\n${lines.join('\n')}\n`;
}
