import { randomUUID } from 'node:crypto';
import { open, readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { EXPLOITATION_FEEDS, type ExploitationFeedName } from '../../core/advisories/exploitation.js';
import { decodeText } from '../../core/model/decode-text.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { DEFINITIONS } from '../../core/ecosystems/index.js';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { Failure, messageOf } from '../../core/model/errors.js';
import type { FeedSource } from './feed-source.js';
import { type FeedName, labelOf } from './feeds.js';
import { type AdvisorySink, type OsvCursor, syncOsv } from './osv-sync.js';
import { idOfFile, MAX_RECORD_BYTES } from './osv-zip.js';
import { acceptanceBy } from './shrinkage.js';
import { countBySource } from './source-counts.js';
import { ZipFile } from './zip-file.js';

/** These match the publishers' own file names, also with a date or a browser's " (1)". */
const FILE_NAMES: Record<ExploitationFeedName, RegExp> = {
  kev: /^(kev|known_exploited_vulnerabilities)(?![a-z]|_schema).*\.json(\.gz)?$/,
  epss: /^epss.*\.csv(\.gz)?$/,
};

export type ImportSources = Partial<Record<FeedName, FeedSource>>;

/** The feeds in a zip of OSV's export, a KEV or EPSS file, a folder of those, or a folder laid out as the export. */
export async function openImport(path: string): Promise<ImportSources> {
  const files = await findFiles(path).catch((error: unknown) => {
    if (error instanceof Failure) throw error;
    const { code } = error as NodeJS.ErrnoException;
    throw new Failure('invalid', code === 'ENOENT' ? `There is nothing at ${path}.` : `${messageOf(error)}.`);
  });
  if (files.size === 0) {
    const names = ECOSYSTEMS.map((ecosystem) => DEFINITIONS[ecosystem].osvName).join(' or ');
    const wanted = "OSV's all.zip files, still zipped, or the KEV and EPSS files under their own names";
    throw new Failure('invalid', `${path} holds no ${names} advisories. Give ${wanted}.`);
  }
  return Object.fromEntries([...files].map(([feed, file]) => [feed, sourceOf(file)]));
}

/** An import replaces an ecosystem's advisories, so a partial or an old one would hide whatever it lacks. */
export function refuseWorseImport(read: OsvCursor, stored: OsvCursor | undefined): void {
  const refusal = (fault: string): Failure => new Failure('conflict', `${fault} Add --force to take it all the same.`);
  const [count, storedCount] = [read.zipCount ?? 0, stored?.zipCount ?? 0];
  if (count < storedCount / 2) throw refusal(`The zip has ${count} records, under half of the ${storedCount} held.`);
  if (stored && read.newestAt < stored.newestAt) {
    const [newest, storedNewest] = [read, stored].map(({ newestAt }) => new Date(newestAt).toISOString());
    throw refusal(`The zip's newest record (${newest}) is older than the newest held (${storedNewest}).`);
  }
}

/** Reads an import without storing it, to see what it would hold. */
export function previewImport(source: FeedSource, ecosystem: Ecosystem): Promise<OsvCursor> {
  const sink: AdvisorySink = {
    keepsDetails: false,
    modifiedTimes: () => Promise.resolve(new Map()),
    packagesOf: () => Promise.resolve([]),
    write: () => Promise.resolve(),
    keepOnly: () => Promise.resolve(),
    liveCounts: () => countBySource([]),
  };
  return syncOsv({ source, ecosystem, sink, now: Date.now(), acceptance: acceptanceBy('import', 'cache') });
}

async function findFiles(path: string): Promise<Map<FeedName, string>> {
  const isFolder = (await stat(path)).isDirectory();
  const files = new Map<FeedName, string>();
  for (const feed of EXPLOITATION_FEEDS) {
    const isWanted = (name: string): boolean => FILE_NAMES[feed].test(name);
    if (!isFolder && isWanted(basename(path).toLowerCase())) return files.set(feed, path);
    const [file, other] = isFolder ? await childrenOf(path, isWanted) : [];
    if (other) throw new Failure('invalid', `Both ${file} and ${other} hold the ${labelOf(feed)}. Name one.`);
    if (file) files.set(feed, file);
  }
  return new Map<FeedName, string>([...files, ...(await findZips(path, isFolder))]);
}

async function findZips(path: string, isFolder: boolean): Promise<Map<Ecosystem, string>> {
  const zips = new Map<Ecosystem, string>();
  for (const ecosystem of isFolder ? ECOSYSTEMS : []) {
    const [folder] = await childrenOf(path, (name) => name === DEFINITIONS[ecosystem].osvName.toLowerCase());
    const [zip] = folder ? await childrenOf(folder, (name) => name === 'all.zip') : [];
    if (zip) zips.set(ecosystem, zip);
  }
  if (zips.size === ECOSYSTEMS.length) return zips;
  const loose = isFolder ? await childrenOf(path, (name) => /^[^.].*\.zip$/.test(name)) : [path];
  for (const zip of loose) {
    for (const ecosystem of await ecosystemsIn(zip)) {
      const other = zips.get(ecosystem);
      if (other) throw new Failure('invalid', `Both ${other} and ${zip} hold ${ecosystem} advisories. Name one.`);
      zips.set(ecosystem, zip);
    }
  }
  return zips;
}

async function childrenOf(folder: string, isWanted: (lowerCaseName: string) => boolean): Promise<string[]> {
  return (await readdir(folder)).filter((name) => isWanted(name.toLowerCase())).map((name) => join(folder, name));
}

/** Only a record of one ecosystem counts: npm's zip also has the few that cover NuGet too, and is no NuGet export. */
async function ecosystemsIn(zip: string): Promise<Set<Ecosystem>> {
  const found = new Set<Ecosystem>();
  const handle = await open(zip);
  try {
    const file = ZipFile.open(handle.fd);
    for (const entry of file.entries()) {
      if (idOfFile(file.nameOf(entry)) === undefined) continue;
      const named = ecosystemsNamedIn(file.contentOf(entry, MAX_RECORD_BYTES));
      const sole = ECOSYSTEMS.find(
        (ecosystem) => named.size === 1 && named.has(DEFINITIONS[ecosystem].osvName.toLowerCase()),
      );
      if (sole && found.add(sole).size === ECOSYSTEMS.length) break;
    }
    return found;
  } catch (error) {
    throw new Failure('invalid', `${zip} is not a zip, or is damaged: ${messageOf(error).slice(0, 120)}`);
  } finally {
    await handle.close();
  }
}

function ecosystemsNamedIn(content: Buffer | undefined): Set<string> {
  try {
    const { affected } = JSON.parse(content ? decodeText(content) : '') as {
      affected: { package?: { ecosystem: string } }[];
    };
    return new Set(affected.flatMap((entry) => entry.package?.ecosystem.toLowerCase() ?? []));
  } catch {
    // The import itself counts and reports unreadable records.
    return new Set();
  }
}

/** Its key is new each time, so that the file is read in full and so is the next sync's. */
function sourceOf(file: string): FeedSource {
  return {
    key: `import-${randomUUID()}`,
    isLocal: true,
    stream: () => Promise.resolve(undefined),
    async copyIfChanged() {
      const handle = await open(file).catch((error: NodeJS.ErrnoException) => {
        throw new Failure('invalid', `The file cannot be read (${error.code}).`);
      });
      return { handle, stamp: null };
    },
  };
}
