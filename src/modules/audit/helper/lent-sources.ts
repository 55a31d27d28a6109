// The helper holds no advisories, cache or credentials. It asks the service, and both ends of that are here.
import { setImmediate } from 'node:timers/promises';
import type { AuditAdvisories } from '../../../core/model/vulnerability.js';
import type { AuditRequest } from '../../../core/model/audit-request.js';
import type { OnPackages } from '../../../core/audit/merge-manifests.js';
import { auditInventory, takeInventory, type Audited, type AuditSources } from '../../../core/audit/run-audit.js';
import { withSkippedFiles, type SkippedFile } from '../../../core/audit/skipped-files.js';
import type { PackageRef } from '../../../core/model/ecosystem.js';
import type { PackageRegistry, ReleaseLookup } from '../../../core/model/package-registry.js';
import type { FindSuppressions } from '../judged-audit.js';
import { packLookups, packRefs, unpackLookups, unpackRefs, type Advice, type Question } from './messages.js';

const SLICE = 2000;

export type Ask = (question: Question) => Promise<unknown>;

export interface Examined extends Audited, Pick<AuditAdvisories, 'exploitationLoaded'> {}

export interface LentSources extends AuditSources {
  readonly findSuppressions?: FindSuppressions;
}

export async function answerQuestion(question: Question, sources: LentSources): Promise<unknown> {
  if (question.about === 'triage') return sources.findSuppressions?.(question.reports) ?? [];
  const { advisories, registry, onPhaseEnd } = sources;
  const packages = unpackRefs(question.packages);
  if (question.about === 'inventory') {
    onPhaseEnd?.('read');
    const vulnerable: Advice['vulnerable'][number][] = [];
    await inSlices(packages, (slice, start) =>
      slice.forEach((pkg, index) => {
        const found = advisories.match(pkg);
        if (found.length > 0) vulnerable.push([start + index, found, advisories.recommend(pkg)]);
      }),
    );
    const gaps = question.ecosystems.map((each) => [each, advisories.gaps(each, packages)] as const);
    const { status, exploitationLoaded } = advisories;
    onPhaseEnd?.('match');
    const lookups = await lookUpPacked(packages, registry);
    onPhaseEnd?.('enrich');
    return { status, exploitationLoaded, gaps, vulnerable, lookups } satisfies Advice;
  }
  if (question.about === 'lookUp') return lookUpPacked(packages, registry);
  return registry.releases?.(packages) ?? packages.map((): ReleaseLookup => ({ status: 'no-registry' }));
}

async function lookUpPacked(packages: readonly PackageRef[], registry: PackageRegistry): Promise<string[]> {
  return Promise.all(await inSlices(packages, (slice) => registry.lookUp(slice).then(packLookups)));
}

/** Other requests are served before and after each slice. */
async function inSlices<Item, Result>(
  items: readonly Item[],
  work: (slice: Item[], start: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < items.length; start += SLICE) {
    await setImmediate();
    results.push(work(items.slice(start, start + SLICE), start));
  }
  await setImmediate();
  return results;
}

export function borrowRegistry(ask: Ask): PackageRegistry {
  return {
    lookUp: async (refs) =>
      ((await ask({ about: 'lookUp', packages: packRefs(refs) })) as string[]).flatMap(unpackLookups),
    releases: async (refs) => (await ask({ about: 'releases', packages: packRefs(refs) })) as ReleaseLookup[],
  };
}

export function borrowTriage(ask: Ask): FindSuppressions {
  // The chains and places of a large tree would be most of the message.
  return (reports) =>
    ask({
      about: 'triage',
      reports: reports.map((each) => ({ ...each, paths: [], sources: [] })),
    }) as ReturnType<FindSuppressions>;
}

export async function auditByAsking(
  ask: Ask,
  request: AuditRequest,
  skipped: readonly SkippedFile[] = [],
): Promise<Examined> {
  // The service looks the packages up while the helper finishes the inventory.
  let answer: Promise<unknown> | undefined;
  let asked: readonly PackageRef[] = [];
  const onPackages: OnPackages = (packages, ecosystems) => {
    asked = packages;
    answer = ask({ about: 'inventory', packages: packRefs(packages), ecosystems });
  };
  const { inventory: read, locate } = await takeInventory(request, borrowRegistry(ask), undefined, onPackages);
  const inventory = withSkippedFiles(read, skipped);
  // The answer goes by position, so in another order a package would get another's findings, or none.
  if (!answer || !inventory.packages.every((pkg, index) => isSame(pkg, asked[index]))) neverAsked();
  const sources = await sourcesFrom(answer as Promise<Advice>, inventory.packages);
  const result = await auditInventory(inventory, sources, { licensePolicy: request.licensePolicy, locate });
  return { inventory, result, exploitationLoaded: sources.advisories.exploitationLoaded };
}

function isSame(pkg: PackageRef, other: PackageRef | undefined): boolean {
  return pkg.name === other?.name && pkg.version === other.version && pkg.ecosystem === other.ecosystem;
}

async function sourcesFrom(answer: Promise<Advice>, packages: readonly PackageRef[]): Promise<AuditSources> {
  const known = new Map<PackageRef | undefined, Advice['vulnerable'][number]>();
  const clean = [-1, [], null] as const;
  for (const pkg of packages) known.set(pkg, clean);
  const advice = await answer;
  for (const entry of advice.vulnerable) known.set(packages[entry[0]], entry);
  const gaps = new Map(advice.gaps);
  return {
    advisories: {
      status: advice.status,
      exploitationLoaded: advice.exploitationLoaded,
      gaps: (ecosystem) => gaps.get(ecosystem) ?? neverAsked(),
      match: (pkg) => (known.get(pkg) ?? neverAsked())[1],
      recommend: (pkg) => (known.get(pkg) ?? neverAsked())[2],
    },
    registry: {
      lookUp: (refs) => Promise.resolve(refs === packages ? advice.lookups.flatMap(unpackLookups) : neverAsked()),
    },
  };
}

/** "Nothing found" would be a guess. */
function neverAsked(): never {
  throw new RangeError('The service was not asked about this.');
}
