// Plain JavaScript, since the benchmarks and scripts start the service this way too.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { killOnExit } from './child-processes.js';
import { recordRoutes } from './record-routes.js';

/** This is the package's `bin`. */
export const CLI = fileURLToPath(new URL('../../dist/src/cli/launcher.cjs', import.meta.url));
/** All that a process of the tests inherits. Node 22 and later keep compiled code in that cache. */
export const INHERITED = { PATH: process.env.PATH, NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE };

/** `lockwarden serve` from the build, on a free loopback port. It inherits no settings, and is always offline. */
export class ServiceProcess {
  stdout = '';
  stderr = '';
  url;

  constructor(env, cwd = tmpdir(), [command, ...args] = [process.execPath, CLI]) {
    this.child = spawn(command, [...args, 'serve'], {
      cwd,
      env: { ...INHERITED, PORT: '0', ...env, OFFLINE: 'true' },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    recordRoutes(this.child.stderr);
    killOnExit(this.child);
    /** The exit status, or null after a kill. */
    this.exited = once(this.child, 'close').then(([status]) => status);
  }

  /** Resolves once it listens; rejects with its output when it ends first. */
  ready() {
    return new Promise((resolve, reject) => {
      const look = () => {
        this.url = /listening on (\S+)\n/.exec(this.stdout)?.[1];
        if (this.url) resolve(this);
      };
      this.child.stdout.on('data', look);
      look();
      void this.exited.then((status) => reject(new Error(`The service ended with ${status}:\n${this.stderr}`)));
    });
  }

  stop(signal = 'SIGTERM') {
    this.child.kill(signal);
    return this.exited;
  }
}
