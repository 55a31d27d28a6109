// Installs the package outside the checkout, as a user does, and tries `serve` and `scan` there.
//   node scripts/check-package.js [--git] [--also-on FOLDER_OF_ANOTHER_NODE]
// It installs `npm pack`'s tarball of the present build, or with --git the last commit from a git+file:// URL.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { ServiceProcess } from '../test/support/service-process.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const BELONGS =
  /^(package\.json|(README|CHANGELOG)\.md|LICENSE|dist\/dashboard\/.+|dist\/(src|migrations)\/.+\.c?js|dist\/src\/cli\/bundle\/LICENSES\.txt)$/;
const NEVER = /\.map$|\.spec\./;

const { values: options } = parseArgs({ options: { git: { type: 'boolean' }, 'also-on': { type: 'string' } } });
const scratch = mkdtempSync(join(tmpdir(), 'lockwarden-package-'));
const installed = join(scratch, 'node_modules/lockwarden');
const command = join(scratch, 'node_modules/.bin/lockwarden');

const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--loglevel=error'], { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

function install() {
  const source = options.git
    ? `git+${pathToFileURL(ROOT)}`
    : join(scratch, npm(ROOT, 'pack', '--pack-destination', scratch).trim().split('\n').at(-1));
  writeFileSync(join(scratch, 'package.json'), JSON.stringify({ scarfSettings: { enabled: false } }));
  npm(scratch, 'install', '--prefer-offline', '--no-audit', '--no-fund', source);
}

function checkContents() {
  const files = readdirSync(installed, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(installed, join(entry.parentPath, entry.name)))
    .filter((file) => !file.startsWith('node_modules/'));
  const strays = files.filter((file) => !BELONGS.test(file) || NEVER.test(file));
  assert.deepEqual(strays, [], 'The package holds files that do not belong in it.');
}

function checkScan(cwd, env) {
  const args = ['scan', 'project', '--format', 'json'];
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: 'utf8' });
  assert.equal(status, 1, `The scan of a vulnerable project ended with ${status}:\n${stderr}`);
  assert.match(JSON.stringify(JSON.parse(stdout)), /CVE-2021-23337/);
}

async function checkPages(url) {
  const read = async (path, accept = '*/*') => {
    const response = await fetch(url + path, { headers: { accept } });
    assert.equal(response.status, 200, `GET ${path}`);
    return response.text();
  };
  const [, script] = /<script[^>]* src="(\/assets\/[^"]+)"/.exec(await read('/', 'text/html'));
  await read(script);
  await read('/api/docs');
}

async function checkCommands(nodeFolder) {
  const cwd = mkdtempSync(join(scratch, 'user-'));
  cpSync(join(ROOT, 'examples/npm'), join(cwd, 'project'), { recursive: true });
  const env = { PATH: nodeFolder + delimiter + process.env.PATH, HOME: cwd, OFFLINE: 'true' };
  const key = randomUUID();
  const service = await new ServiceProcess({ ...env, BOOTSTRAP_API_KEY: key }, cwd, [command]).ready();
  try {
    await checkPages(service.url);
    checkScan(cwd, { ...env, LOCKWARDEN_URL: service.url, LOCKWARDEN_API_KEY: key });
    checkScan(cwd, env);
  } finally {
    await service.stop();
  }
  assert.equal(await service.exited, 0, service.stderr);
  const version = execFileSync('node', ['--version'], { env, encoding: 'utf8' }).trim();
  console.log(`On Node ${version} the installed package serves, and scans with and without the service.`);
}

try {
  install();
  checkContents();
  await checkCommands(dirname(process.execPath));
  if (options['also-on']) await checkCommands(options['also-on']);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
