import { Injectable } from '@nestjs/common';
import { Registry } from 'prom-client';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { AdvisoryCatalog } from '../advisories/advisory-catalog.js';
import { gaugesIn, secondsSince } from './gauge.js';

/** What never loaded is infinitely old, so that a rule about age covers it. */
const ageOf = (time: string | null): number => (time ? secondsSince(Date.parse(time)) : Infinity);

/** The advisories that this process answers from. */
@Injectable()
export class AdvisoryGauges {
  constructor(private readonly catalog: AdvisoryCatalog) {}

  read(): Registry {
    const registry = new Registry();
    const gauge = gaugesIn(registry);
    const snapshot = this.catalog.snapshot();
    const { count, newestAt, feeds } = snapshot.status;
    gauge('advisories', 'Advisories loaded.').set(count);
    gauge('advisory_newest_age_seconds', 'The age of the newest advisory.').set(ageOf(newestAt));

    const age = gauge('advisory_sync_age_seconds', 'Time since the last good sync.', 'feed');
    const failing = gauge('advisory_sync_failing', '1 when the last sync failed.', 'feed');
    for (const { name: feed, syncedAt, error } of feeds) {
      age.set({ feed }, ageOf(syncedAt));
      failing.set({ feed }, Number(error !== null));
    }

    const incomplete = gauge('advisories_incomplete', '1 on starter or stale advisories.', 'ecosystem');
    for (const ecosystem of ECOSYSTEMS) incomplete.set({ ecosystem }, Number(snapshot.gaps(ecosystem, []).length > 0));
    return registry;
  }
}
