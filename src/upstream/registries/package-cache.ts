import { LRUCache } from 'lru-cache';
import { MEGABYTE } from '../../core/model/units.js';
import { CachedPackage } from './cached-package.js';
import type { RegistryClient } from './package-record.js';
import type { RegistryCacheStore, StoredPackage } from './registry-cache-store.js';

const WRITE_DELAY_MS = 100;
const MAX_UNWRITTEN = 10_000;

export interface CacheOptions {
  readonly store?: RegistryCacheStore;
  /** 64 MB by default. */
  readonly memoryBytes?: number;
  readonly onStoreError?: (error: unknown) => void;
}

/** Packages in memory, in front of a store that is read and written in batches. */
export class PackageCache {
  private readonly memory: LRUCache<string, CachedPackage>;
  private readonly unwritten = new Map<string, StoredPackage>();
  private writing = Promise.resolve();
  private timer?: NodeJS.Timeout;

  constructor(private readonly options: CacheOptions) {
    this.memory = new LRUCache({
      maxSize: options.memoryBytes ?? 64 * MEGABYTE,
      sizeCalculation: (entry) => entry.size,
    });
  }

  get(key: string): CachedPackage | undefined {
    return this.memory.get(key);
  }

  put(stored: StoredPackage, client: RegistryClient): CachedPackage {
    if (this.options.store && this.unwritten.size < MAX_UNWRITTEN) {
      this.unwritten.set(stored.key, stored);
      this.timer ??= setTimeout(() => void this.flush(), WRITE_DELAY_MS);
    }
    return this.remember(stored, client);
  }

  /** Brings stored packages into memory, and returns them too, as they may not all fit. Never rejects. */
  async load(clients: ReadonlyMap<string, RegistryClient>): Promise<Map<string, CachedPackage>> {
    const loaded = new Map<string, CachedPackage>();
    try {
      for (const stored of (await this.options.store?.read([...clients.keys()])) ?? []) {
        const client = clients.get(stored.key);
        if (client) loaded.set(stored.key, this.remember(stored, client));
      }
    } catch (error) {
      this.options.onStoreError?.(error);
    }
    return loaded;
  }

  /** Resolves once everything put so far has been offered to the store. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.writing = this.writing
      .then(async () => {
        const batch = [...this.unwritten.values()];
        this.unwritten.clear();
        if (batch.length > 0) await this.options.store?.write(batch);
      })
      .catch((error: unknown) => this.options.onStoreError?.(error));
    return this.writing;
  }

  private remember({ key, record, fetchedAt }: StoredPackage, client: RegistryClient): CachedPackage {
    const known = this.memory.get(key);
    if (known && known.fetchedAt > fetchedAt) return known;
    const entry = new CachedPackage(record, fetchedAt, client);
    this.memory.set(key, entry);
    return entry;
  }
}
