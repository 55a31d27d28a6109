import { readFileSync } from 'node:fs';

/** The process ids of a service process's audit workers, which are its only children. It needs Linux. */
export function auditWorkersOf({ child: { pid } }) {
  return (readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? []).map(Number);
}
