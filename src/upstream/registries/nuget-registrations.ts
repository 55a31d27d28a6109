// https://learn.microsoft.com/nuget/api/registration-base-url-resource
import { splitCredentials } from '../http/credentials.js';
import type { Fields } from './json-picker.js';
import type { PackageRecord, PageRecord } from './package-record.js';
import {
  below,
  getJson,
  type JsonObject,
  malformed,
  objectsOf,
  type RegistryConnection,
  textOf,
} from './registry-json.js';
import type { Validators } from './validators.js';

/** Best first. Only the first two hold SemVer 2 packages. */
const HIVES = ['/3.6.0', '/Versioned', '/3.4.0', '/3.0.0-rc', '/3.0.0-beta', ''].map(
  (version) => `RegistrationsBaseUrl${version}`,
);
const SERVICE_INDEX_TTL_MS = 60 * 60 * 1000;
const MAX_PAGES = 500;
const PAGES_AT_ONCE = 4;

const SERVICE_INDEX: Fields = { resources: { '@id': true, '@type': true } };

/** Turns catalog entries into what is kept of them, page by page, so that no page is kept. */
export interface EntryReader<Entry> {
  readonly fields: Fields;
  readonly read: (entry: JsonObject) => Entry[];
  /** Returns the entries of a page that has not changed. */
  readonly recall: (page: PageRecord) => Entry[];
}

export interface Page<Entry> {
  readonly entries: readonly Entry[];
  /** Undefined for a page that is part of the index, or whose address is not a plain path beside it. */
  readonly path?: string;
  readonly validators?: Validators;
}

export interface Registration<Entry> {
  /** Empty for an unknown id. */
  readonly pages: readonly Page<Entry>[];
  /** Those of the index, if the pages can be found again without it. */
  readonly validators?: Validators;
}

/** Finds a NuGet V3 feed's registration hive, and reads packages' catalog entries from it. */
export class NugetRegistrations {
  private hive?: { readonly url: Promise<URL>; readonly expiresAt: number };

  constructor(private readonly connection: RegistryConnection) {}

  /** A page can change while the index stays the same, so each page that is apart from it is asked about too. */
  async read<Entry>(
    id: string,
    reader: EntryReader<Entry>,
    known: PackageRecord | null,
    signal: AbortSignal,
  ): Promise<Registration<Entry> | 'unchanged'> {
    const url = below(await this.hiveUrl(signal), `${encodeURIComponent(id.toLowerCase())}/index.json`);
    const fields: Fields = { items: { '@id': true, items: { catalogEntry: reader.fields } } };
    const index = await getJson(this.connection, { url, fields, validators: known?.validators, signal });
    if (index.status === 'missing') return { pages: [] };
    if (index.status === 'unchanged' && !known?.pages) return 'unchanged';
    const items = index.document ? index.document.items : known?.pages?.map(({ path }) => ({ '@id': `./${path}` }));
    const listed = objectsOf(items);
    if (!Array.isArray(items) || listed.length > MAX_PAGES) throw malformed(url, 'a NuGet registration index');

    const pages: Page<Entry>[] = [];
    for (let start = 0; start < listed.length; start += PAGES_AT_ONCE) {
      const batch = listed.slice(start, start + PAGES_AT_ONCE);
      pages.push(...(await Promise.all(batch.map((page) => this.page(page, url, reader, known, signal)))));
    }
    const canBeFoundAgain = listed.every((page) => Array.isArray(page.items)) || pages.every(({ path }) => path);
    const validators = index.status === 'read' ? index.validators : known?.validators;
    return { pages, validators: canBeFoundAgain ? validators : undefined };
  }

  /** A missing page fails the package: without it, versions that exist would be said not to. */
  private async page<Entry>(
    page: JsonObject,
    indexUrl: URL,
    reader: EntryReader<Entry>,
    known: PackageRecord | null,
    signal: AbortSignal,
  ): Promise<Page<Entry>> {
    const address = textOf(page['@id']);
    if (Array.isArray(page.items) || !address) return { entries: catalogEntries(page, indexUrl).flatMap(reader.read) };

    const { url } = splitCredentials(address, indexUrl);
    const folder = new URL('.', indexUrl).href;
    const path = url.href.startsWith(folder) && !url.search ? url.href.slice(folder.length) : undefined;
    const earlier = known?.pages?.find((each) => each.path === path);
    const fields = { items: { catalogEntry: reader.fields } };
    const answer = await getJson(this.connection, { url, fields, validators: earlier?.validators, signal });
    if (answer.status === 'read') {
      return {
        entries: catalogEntries(answer.document, indexUrl).flatMap(reader.read),
        path,
        validators: answer.validators,
      };
    }
    if (answer.status === 'missing' || !earlier) throw malformed(indexUrl, 'a NuGet registration page');
    return { entries: reader.recall(earlier), path, validators: earlier.validators };
  }

  private hiveUrl(signal: AbortSignal): Promise<URL> {
    if (!this.hive || this.hive.expiresAt < Date.now()) {
      const url = this.findHive(signal).catch((error: unknown) => {
        this.hive = undefined;
        throw error;
      });
      this.hive = { url, expiresAt: Date.now() + SERVICE_INDEX_TTL_MS };
    }
    return this.hive.url;
  }

  private async findHive(signal: AbortSignal): Promise<URL> {
    const { url } = this.connection;
    const { document } = await getJson(this.connection, { url, fields: SERVICE_INDEX, signal });
    const resources = objectsOf(document?.resources);
    for (const type of HIVES) {
      const address = textOf(resources.find((resource) => [resource['@type']].flat().includes(type))?.['@id']);
      if (address) return splitCredentials(address, url).url;
    }
    throw malformed(url, 'a NuGet V3 service index that lists registrations');
  }
}

function catalogEntries({ items: leaves }: JsonObject, indexUrl: URL): JsonObject[] {
  if (!Array.isArray(leaves)) throw malformed(indexUrl, 'a NuGet registration page');
  const entries = objectsOf(objectsOf(leaves).map((leaf) => leaf.catalogEntry));
  if (entries.length === 0 && leaves.length > 0) throw malformed(indexUrl, 'NuGet catalog entries');
  return entries;
}
