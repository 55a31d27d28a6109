// The two ways in which the upgrade check reaches a build: its HTTP API and its command.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { Client } from '../../test/support/service.js';
import { CLI, INHERITED, ServiceProcess } from '../../test/support/service-process.js';
import { scratchFolder } from '../../test/support/storage.js';

/** These keep links the same on any port, and keep old records and advisories in use however late they are opened. */
const SETTINGS = {
  BASE_URL: 'http://lockwarden.example.test',
  ADVISORY_MAX_AGE_DAYS: '0',
  SCAN_RETENTION_DAYS: '36500',
  PENTEST_REQUESTS_PER_SECOND: '100',
  WEBHOOK_BACKOFF_MS: '20',
};

export class Build {
  /** `entry` is the path of another build's command. Without it, this is today's build. */
  constructor(entry = undefined) {
    this.entry = entry;
  }

  async serve(env) {
    const command = this.entry && [process.execPath, this.entry];
    const service = await new ServiceProcess({ ...SETTINGS, ...env }, scratchFolder(), command).ready();
    const withHeaders = (headers) => new Client(service, headers);
    const withKey = (key) => withHeaders({ authorization: `Bearer ${key}` });
    return Object.assign(service, { anonymous: withHeaders({}), withHeaders, withKey });
  }

  /** Runs the command, and fails unless it exits with `status`. Gives its standard output. */
  async run(words, env, { cwd = scratchFolder(), status = 0 } = {}) {
    const entry = this.entry ?? CLI;
    const settings = { ...INHERITED, ...SETTINGS, LOCKWARDEN_CACHE_DIR: scratchFolder(), ...env, OFFLINE: 'true' };
    const [exit, stdout, stderr] = await new Promise((resolve) => {
      execFile(process.execPath, [entry, ...words], { cwd, env: settings }, (error, ...output) =>
        resolve([error ? error.code : 0, ...output]),
      );
    });
    assert.equal(exit, status, `"lockwarden ${words.join(' ')}" exited with ${exit}:\n${stdout}${stderr}`);
    return stdout;
  }
}
