import { crc32 } from 'node:zlib';
import { type Advisory, packAdvisory, unpackAdvisory } from '../../core/advisories/advisory.js';
import type { OsvReading } from '../../core/advisories/osv-record.js';

/*
 * A record is kept as one line, in the database, in the advisory files and in the download that fills a cache. Its fields
 * are separated by tabs, which none of them can hold:
 *
 *   id    time of the last change    packed advisory    name key    name key …
 *
 * The line of a record that is not live ends after the time, so that the record is not fetched again at every sync.
 * Databases hold these lines and the numbers of their buckets, so a change to either needs a migration.
 */

export const BUCKET_COUNT = 1024;

export interface PackedRecord extends Pick<OsvReading, 'id' | 'modified' | 'status'> {
  readonly line: string;
  /** `AdvisoryDetails` as JSON. It is empty unless the record is live and details were asked for. */
  readonly details: string;
}

export function packRecord(reading: OsvReading, withDetails: boolean): PackedRecord {
  const { id, modified, status } = reading;
  if (status !== 'live') return { id, modified, status, line: `${id}\t${modified}`, details: '' };
  const { advisory, details } = reading;
  const line = [id, modified, packAdvisory(advisory), ...advisory.affected.map(([name]) => name)].join('\t');
  return { id, modified, status, line, details: withDetails ? JSON.stringify(details()) : '' };
}

/** A hundred consecutive ids share a bucket, so a zip is read in long runs, and a day's new malware changes few buckets. */
export function bucketOf(id: string): number {
  return crc32(id.slice(0, -2)) % BUCKET_COUNT;
}

export function idOf(line: string): string {
  return line.slice(0, line.indexOf('\t'));
}

export function modifiedOf(line: string): number {
  return Number(line.split('\t', 2)[1]);
}

export function isLive(line: string): boolean {
  return line.includes('\t', line.indexOf('\t') + 1);
}

/** Takes the line of a live record. */
export function advisoryOf(line: string): Advisory {
  return unpackAdvisory(line.split('\t', 3)[2] ?? '');
}

export function packagesOf(line: string): string[] {
  const packedAt = line.indexOf('\t', line.indexOf('\t') + 1);
  return packedAt < 0 ? [] : line.slice(line.indexOf('\t', packedAt + 1) + 1).split('\t');
}
