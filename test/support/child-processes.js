import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Kills a child process when this process exits. Jest may end a worker without an exit event, and gives a test file no
 * such event at all, so under Jest the child's id is also recorded for `killRecordedChildren`.
 */
export function killOnExit(child) {
  const record = process.env.TEST_PID_FOLDER && child.pid && join(process.env.TEST_PID_FOLDER, `${child.pid}`);
  const forget = () => record && rmSync(record, { force: true });
  const kill = () => {
    child.kill('SIGKILL');
    forget();
  };
  if (record) writeFileSync(record, '');
  process.once('exit', kill);
  child.once('exit', () => {
    process.off('exit', kill);
    forget();
  });
}

export function killRecordedChildren() {
  for (const pid of readdirSync(process.env.TEST_PID_FOLDER)) {
    try {
      process.kill(Number(pid), 'SIGKILL');
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}
