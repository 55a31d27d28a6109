import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { EXPLOITATION_FEEDS } from '../../core/advisories/exploitation.js';
import type { Snapshot } from '../../core/advisories/snapshot.js';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { Failure, messageOf } from '../../core/model/errors.js';
import { Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { BackgroundTasks } from '../../platform/jobs/background-tasks.js';
import { Poller } from '../../platform/jobs/poller.js';
import { Log } from '../../platform/logging/log.js';
import { type AdvisoryFiles, AdvisoryReader } from '../../upstream/feeds/advisory-files.js';
import { FEED_NAMES } from '../../upstream/feeds/feeds.js';
import { DamagedTable, verifyTable } from '../../upstream/feeds/table-file.js';
import { feedsDifferFrom, readFeedsDigest, type StoredFeed } from './feed.queries.js';
import { EXPIRY_MS, FeedFolder, RENEW_MS } from './feed-folder.js';
import { FeedProcess } from './feed-process.js';
import { NOTHING_PUBLISHED, type PublishedFeeds, publishFeeds } from './publish-feeds.js';
import type { VersionedSnapshot } from './versioned-snapshot.js';

/** A nearly full disk fails only after most of the work, so that is not tried again at every poll. */
const RETRY_MS = 5000;
const FOLDER_ERRORS = ['EACCES', 'EDQUOT', 'EFBIG', 'ENOENT', 'ENOSPC', 'ENOTDIR', 'EPERM', 'EROFS'];
const UNWRITABLE = 'The advisories cannot be written to disk. Set TMPDIR to a writable folder with free space.';

/** Publishes the stored advisories, KEV and EPSS as files, from which this process and its workers match. */
@Injectable()
export class AdvisoryCatalog implements OnModuleInit, OnApplicationShutdown {
  /** In order of preference. A container with a read-only root may have only the second. */
  private readonly folders: readonly FeedFolder[];
  private readonly reader = new AdvisoryReader({ closeDelayMs: EXPIRY_MS, onDamage: () => this.reportDamage() });
  private published = NOTHING_PUBLISHED;
  /** The digest of the stored feeds from just before they were published. */
  private publishedDigest = '';
  /** Whether the next update must write every file afresh. */
  private damaged = false;
  /** When the files last could not be written, unless they have been since. */
  private unwritableAt: number | undefined;
  private lastUpdate: Promise<unknown> = Promise.resolve();
  private republishing: Promise<void> | undefined;

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly feedProcess: FeedProcess,
    private readonly background: BackgroundTasks,
    private readonly log: Log,
    private readonly poller: Poller,
  ) {
    this.folders = [tmpdir(), settings.dataDir].map((path) => new FeedFolder(path));
  }

  /** The start waits for what is stored, so that a restart never falls back to the starter set. */
  async onModuleInit(): Promise<void> {
    await this.maintainFiles();
    await this.enqueue(() => this.update());
    this.poller.add({
      name: 'look for new advisories',
      inEveryRole: true,
      when: () =>
        this.damaged ||
        this.unwritableAt !== undefined ||
        !this.paths().every((path) => existsSync(path)) ||
        feedsDifferFrom(this.publishedDigest),
      run: () => this.refresh(),
    });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.lastUpdate;
    this.reader.close();
    const { feeds, versions } = this.damaged ? NOTHING_PUBLISHED : this.published;
    for (const folder of this.folders) {
      for (const name of FEED_NAMES) {
        const loaded = feeds[name]?.loaded;
        if (loaded) await folder.leave(loaded.path, { name, version: versions[name] });
      }
      await folder.clear();
    }
  }

  /** The files stay for at least a minute after they are replaced. */
  files(): AdvisoryFiles {
    const feeds = { ...this.published.feeds };
    for (const name of EXPLOITATION_FEEDS) if (this.settings.exploitationUrls[name]) feeds[name] ??= { error: null };
    if (this.unwritableAt !== undefined) {
      for (const name of ECOSYSTEMS) feeds[name] = { ...feeds[name], error: UNWRITABLE };
    }
    return { feeds, maxAgeDays: this.settings.advisoryMaxAgeDays };
  }

  snapshot(): Snapshot {
    return this.reader.snapshot(this.files());
  }

  versionedSnapshot(): VersionedSnapshot {
    const { feeds, generation, versions } = this.published;
    const snapshot = this.snapshot();
    const unreadableKeys = snapshot.unreadableKeys();
    return {
      snapshot,
      generation,
      enrichment: JSON.stringify([
        EXPLOITATION_FEEDS.map((name) => versions[name]).join(),
        ECOSYSTEMS.filter((ecosystem) => !feeds[ecosystem]?.loaded),
        unreadableKeys,
      ]),
      // The times are added up, so that a later sync of either feed raises the sum.
      enrichedAt: EXPLOITATION_FEEDS.reduce((sum, name) => sum + (feeds[name]?.loaded?.syncedAt ?? 0), 0),
      unreadableKeys,
      isUnchecked: snapshot.isUnchecked,
      rulesOut: snapshot.rulesOut,
    };
  }

  /** Call this after a `DamagedTable`. When it resolves, `files` gives intact files; it rejects if none can be written. */
  republish(): Promise<void> {
    return (this.republishing ??= this.enqueue(async () => {
      try {
        // The report may be about a file that has been replaced already.
        if (!this.damaged) for (const path of this.paths()) await verifyTable(path, this.background.stopping);
      } catch (error) {
        this.noteDamage(error);
      }
      if (this.damaged) await this.update();
    }).finally(() => (this.republishing = undefined)));
  }

  refresh(): Promise<void> {
    return this.inBackground('load advisories', () => this.enqueue(() => this.update()));
  }

  @Interval(RENEW_MS)
  maintainFiles(): Promise<void> {
    return this.inBackground('maintain advisory files', async () => {
      for (const folder of this.folders) await folder.maintain(this.paths());
    });
  }

  private inBackground(name: string, work: () => Promise<void>): Promise<void> {
    return this.background.runInEveryRole(name, () =>
      work().catch((error: unknown) => {
        if (!this.background.stopping.aborted) throw error;
      }),
    );
  }

  /** Updates run one at a time, since each keeps the unchanged files of the one before. */
  private enqueue(work: () => Promise<void>): Promise<void> {
    const done = this.lastUpdate.then(work);
    this.lastUpdate = done.catch(() => undefined);
    return done;
  }

  /** After a failure the former files and their state go on serving, so their age still shows. */
  private async update(): Promise<void> {
    if (performance.now() - (this.unwritableAt ?? -Infinity) < RETRY_MS) throw new Failure('unavailable', UNWRITABLE);
    const digest = await readFeedsDigest(this.database.system());
    try {
      const missing = this.damaged ? undefined : this.paths().find((path) => !existsSync(path));
      if (missing) throw new DamagedTable(missing);
      await this.publish();
    } catch (error) {
      this.noteDamage(error);
      await this.publish();
    }
    const hasChanged = this.publishedDigest !== '' && this.publishedDigest !== digest;
    this.publishedDigest = digest;
    // New advisories make other work due.
    if (hasChanged) void this.poller.poll();
  }

  private async publish(): Promise<void> {
    const last = this.damaged ? NOTHING_PUBLISHED : this.published;
    const causes: string[] = [];
    for (const folder of this.folders) {
      const writeFile = async (feed: StoredFeed): Promise<string> => {
        const path = folder.newPath(feed.name);
        if (!(await folder.take(feed, path))) await this.feedProcess.run('writeFile', { feed: feed.name, path });
        return path;
      };
      try {
        return this.adopt(await publishFeeds(this.database.system(), last, writeFile));
      } catch (error) {
        const { code = '', syscall } = error as NodeJS.ErrnoException;
        if (!FOLDER_ERRORS.includes(code) || syscall === 'connect') throw error;
        causes.push(`${folder.path}: ${messageOf(error)}`);
      }
    }
    this.unwritableAt = performance.now();
    this.log.error({ causes }, UNWRITABLE);
    throw new Failure('unavailable', UNWRITABLE);
  }

  private adopt(published: PublishedFeeds): void {
    // The files are opened now, so that this process can still read them if they are deleted.
    this.reader.snapshot({ feeds: published.feeds, maxAgeDays: 0 });
    this.published = published;
    this.damaged = false;
    this.unwritableAt = undefined;
  }

  /** Throws any error that is not about damage. */
  private noteDamage(error: unknown): void {
    if (!(error instanceof DamagedTable)) throw error;
    this.log.warn({ path: error.path }, 'An advisory file is missing or damaged, and is written again');
    this.damaged = true;
  }

  private reportDamage(): Failure {
    void this.inBackground('republish advisories', () => this.republish());
    return new Failure('unavailable', 'An advisory file is damaged and is being written again. Try again shortly.');
  }

  private paths(): string[] {
    return Object.values(this.published.feeds).flatMap(({ loaded }) => loaded?.path ?? []);
  }
}
