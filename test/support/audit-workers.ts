import { readFileSync } from 'node:fs';

/** The ids of a service process's children whose command holds the text. It needs Linux. */
export function childrenOf({ child: { pid } }, command) {
  const children = (readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? []).map(Number);
  return children.filter((child) => {
    try {
      return readFileSync(`/proc/${child}/cmdline`, 'utf8').includes(command);
    } catch {
      return false;
    }
  });
}

export const auditWorkersOf = (service) => childrenOf(service, 'tinypool');
