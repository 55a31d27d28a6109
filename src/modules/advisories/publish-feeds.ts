import { setImmediate } from 'node:timers/promises';
import type { EntityManager } from '@mikro-orm/postgresql';
import { idOfPacked } from '../../core/advisories/advisory.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { type FeedFile, WHOLE_FEED_ROW } from '../../upstream/feeds/advisory-files.js';
import { type FeedName, isExploitation } from '../../upstream/feeds/feeds.js';
import type { OsvCursor } from '../../upstream/feeds/osv-sync.js';
import { DamagedTable, TableFile, type TableWriter } from '../../upstream/feeds/table-file.js';
import { changesBetween } from './advisory-revision.queries.js';
import { ExploitationFeed } from './feed.entity.js';
import { publishedGeneration, readFeeds } from './feed.queries.js';
import type { FeedFolder } from './feed-folder.js';

/** So many rows take a few milliseconds to copy. */
const ROWS_PER_SLICE = 2000;

/** The stored feeds at one moment, as files. */
export interface PublishedFeeds {
  readonly generation: number;
  /** The digests of the KEV and EPSS data. */
  readonly digests: Partial<Record<FeedName, string>>;
  readonly feeds: Partial<Record<FeedName, FeedFile>>;
}

export const NOTHING_PUBLISHED: PublishedFeeds = { generation: 0, digests: {}, feeds: {} };

type Paths = Partial<Record<Ecosystem, string>>;

/** Writes a new file for each feed that has changed since `last`. Throws a `DamagedTable` if it cannot build on `last`. */
export async function publishFeeds(
  em: EntityManager,
  folder: FeedFolder,
  last: PublishedFeeds,
  signal: AbortSignal,
): Promise<PublishedFeeds> {
  let stored = await readFeeds(em);
  // Generations go back only when an older backup is restored.
  const base = publishedGeneration(stored) < last.generation ? NOTHING_PUBLISHED : last;
  let { generation } = base;
  const paths: Paths = Object.fromEntries(ECOSYSTEMS.map((name) => [name, base.feeds[name]?.loaded?.path]));

  // A sync that ends meanwhile prunes rows not yet read, so the files are whole only once the generation stands still.
  for (;;) {
    const changed = ECOSYSTEMS.filter((name) =>
      stored.some((feed) => feed.name === name && (feed.generation > generation || (feed.cursor && !paths[name]))),
    );
    if (changed.length === 0) break;
    const target = publishedGeneration(stored);
    const writers = new Map<Ecosystem, TableWriter>();
    try {
      for (const ecosystem of changed) writers.set(ecosystem, folder.create(ecosystem));
      await writeAdvisories(changesBetween(em, generation, target), paths, writers, signal);
    } finally {
      for (const writer of writers.values()) writer.close();
    }
    for (const [ecosystem, { path }] of writers) paths[ecosystem] = path;
    generation = target;
    stored = await readFeeds(em);
  }

  const published: PublishedFeeds = { generation, digests: {}, feeds: {} };
  for (const { name, digest, cursor, syncedAt, count, error } of stored) {
    let path = isExploitation(name) ? undefined : paths[name];
    if (isExploitation(name) && digest) {
      const kept = digest === last.digests[name] && last.feeds[name]?.loaded?.path;
      const file = kept ? { path: kept, digest } : await writeExploitation(em, folder, name);
      published.digests[name] = file.digest;
      path = file.path;
    }
    const { newestAt, skipped, unreadable } = (cursor ?? {}) as Partial<OsvCursor>;
    published.feeds[name] =
      path && syncedAt ? { error, loaded: { path, syncedAt, count, newestAt, skipped, unreadable } } : { error };
  }
  return published;
}

async function writeExploitation(
  em: EntityManager,
  folder: FeedFolder,
  name: ExploitationFeed['name'],
): Promise<{ path: string; digest: string }> {
  const options = { fields: ['digest', 'content'], disableIdentityMap: true } as const;
  const { digest, content } = await em.findOneOrFail(ExploitationFeed, { name }, options);
  if (!digest || !content) throw new Error(`The stored ${name} feed has no content.`);
  const writer = folder.create(name);
  try {
    writer.add(WHOLE_FEED_ROW, content);
    writer.finish();
  } finally {
    writer.close();
  }
  return { path: writer.path, digest };
}

/** Writes the changes, which come newest first, and then the rows of the former files that they do not replace. */
async function writeAdvisories(
  changes: ReturnType<typeof changesBetween>,
  formerPaths: Paths,
  writers: ReadonlyMap<Ecosystem, TableWriter>,
  signal: AbortSignal,
): Promise<void> {
  const changedIds = new Map([...writers.keys()].map((ecosystem) => [ecosystem, new Set<string>()]));
  for await (const page of changes) {
    signal.throwIfAborted();
    for (const { ecosystem, id, packed, packages } of page) {
      if (changedIds.get(ecosystem)?.has(id)) continue;
      changedIds.get(ecosystem)?.add(id);
      if (packed !== null) for (const name of packages) writers.get(ecosystem)?.add(name, packed);
    }
  }
  for (const [ecosystem, writer] of writers) {
    const [path, ids] = [formerPaths[ecosystem], changedIds.get(ecosystem)];
    if (path) {
      await forEachRow(path, signal, (name, value) => {
        if (!ids?.has(idOfPacked(value.toString()))) writer.add(name, value);
      });
    }
    writer.finish();
  }
}

/** Reads a whole table without holding the event loop. Throws a `DamagedTable` unless every byte of it is intact. */
export async function forEachRow(
  path: string,
  signal: AbortSignal,
  visit?: (key: string, value: Buffer) => void,
): Promise<void> {
  const table = TableFile.open(path);
  if (!table) throw new DamagedTable(path);
  try {
    let count = 0;
    for (const [key, value] of table.rows()) {
      visit?.(key, value);
      if (++count % ROWS_PER_SLICE === 0) await setImmediate(undefined, { signal });
    }
  } finally {
    table.close();
  }
}
