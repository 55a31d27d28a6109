// Audits a folder of files as the command line gathers them.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { readTarget } from '../../src/cli/scan/read-target.js';
import { jsonText, runAuditWithInventory, tableSources } from './core-audit.js';

/** A registry in which these packages, keyed by `id@version`, exist and need what the table says. */
export function registryOf(table) {
  const releasesOf = ({ name }) => ({
    status: 'found',
    releases: new Map(
      Object.entries(table)
        .filter(([key]) => key.startsWith(`${name}@`))
        .map(([key, needs]) => [
          key.split('@')[1],
          [{ framework: '', dependencies: Object.entries(needs).map(([id, range]) => ({ id, range })) }],
        ]),
    ),
  });
  return { ...tableSources().registry, releases: async (packages) => packages.map(releasesOf) };
}

export const SAVED = [
  ['a BOM', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
];

/** Every package has an advisory, so that its sources have lines. */
export async function scanFolder(files, { save = (text) => text, target = '', registry, targetFramework } = {}) {
  const root = mkdtempSync(join(tmpdir(), 'lockwarden-restored-'));
  try {
    mkdirSync(join(root, '.git'));
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), save(jsonText(content)));
    }
    const { request } = await readTarget(join(root, target));
    const sources = tableSources();
    sources.advisories.match = () => [{ id: 'X', severity: 'Low', summary: '', fixedVersion: '', aliases: [] }];
    const audit = await runAuditWithInventory(
      { ...request, targetFramework },
      { ...sources, registry: registry ?? sources.registry },
    );
    return { ...audit.result, inventory: audit.inventory, request };
  } finally {
    rmSync(root, { recursive: true });
  }
}
