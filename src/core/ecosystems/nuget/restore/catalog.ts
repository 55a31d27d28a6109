import type { UnresolvedReason } from '../../../model/audit-result.js';
import type { PackageRegistry, ReleaseLookup } from '../../../model/package-registry.js';
import { isFrameworkProvided } from '../framework-packages.js';
import type { Framework } from '../framework.js';
import { isPackageId } from '../package-id.js';
import { type NugetRange, parseNugetRange } from '../version-range.js';
import { formatNugetVersion, nugetVersions } from '../version.js';
import { dependenciesFor } from './dependency-group.js';
import { type Budget, type GraphNode, keyOf, type Reference } from './graph.js';

const MAX_QUESTIONS = 10_000;
/** What reading one version, range or framework costs, in steps of the walk. */
const PARSING_STEPS = 20;
const NO_REGISTRY: ReleaseLookup = { status: 'no-registry' };

/** Why a package's own dependencies are unknown. `unasked` means that a limit was reached first. */
export type Gap = Exclude<ReleaseLookup, { status: 'found' }> | { readonly status: 'unasked' };

/** What one reference would get if it stood alone. */
export interface Match {
  readonly node?: GraphNode;
  /** Why there is no node. */
  readonly reason?: UnresolvedReason;
  readonly gap?: Gap;
}

/** An id and a range. There is one object for each, however it is spelled and whoever asks. */
export interface Question {
  readonly key: string;
  readonly reference: Reference;
  /** Absent for a project, and for what is not a range. */
  readonly range?: NugetRange;
  match: Match;
}

export interface Target {
  readonly framework: Framework;
  readonly prune: boolean;
  /** By key. A referenced project stands in for any package of its name. */
  readonly projects: ReadonlyMap<string, GraphNode>;
  readonly pins: ReadonlyMap<string, Reference>;
}

function identityOf(range: NugetRange | undefined, text: string): string {
  if (!range || range.isFloating) return text;
  const ends = [range.min, range.max].map((end) => end && `${formatNugetVersion(end.version)} ${end.inclusive}`);
  return ends.join().toLowerCase();
}

/** Matches references with versions. It answers at once from what it knows, and learns the rest in batches. */
export class Catalog {
  private readonly questions = new Map<string, Question>();
  private readonly nodes = new Map<string, GraphNode>();
  private readonly children = new Map<GraphNode, readonly Question[]>();
  private readonly unasked: (Question & { readonly range: NugetRange })[] = [];
  private asked = 0;

  constructor(
    private readonly registry: PackageRegistry,
    private readonly target: Target,
    private readonly budget: Budget,
  ) {}

  question(reference: Reference): Question {
    const key = keyOf(reference);
    const project = this.target.projects.get(key);
    const range = project ? undefined : parseNugetRange(reference.range);
    const identity = project ? key : `${key} ${identityOf(range, reference.range)}`;
    let question = this.questions.get(identity);
    if (question) return question;
    if (project) question = { key, reference, match: { node: project } };
    else if (!isPackageId(reference.id)) question = { key, reference, match: { reason: 'invalid' } };
    else if (!range)
      question = { key, reference, match: { reason: reference.range.trim() ? 'invalid' : 'no-version' } };
    else {
      const open = { key, reference, range, match: this.assumed(reference.id, range, { status: 'unasked' }) };
      this.unasked.push(open);
      question = open;
    }
    this.questions.set(identity, question);
    return question;
  }

  /** What the matched version depends on, after pruning and pinning. */
  below({ match: { node } }: Question): readonly Question[] {
    if (!node) return [];
    let questions = this.children.get(node);
    if (!questions) {
      this.budget.spend(PARSING_STEPS * node.references.length);
      questions = node.references
        .filter((reference) => !this.isPruned(reference))
        .map((reference) => this.question(this.target.pins.get(keyOf(reference)) ?? reference));
      this.children.set(node, questions);
    }
    return questions;
  }

  isPinned({ key }: Question): boolean {
    return this.target.pins.has(key);
  }

  /** Asks the registry about every reference met since the last call. */
  async learn(): Promise<void> {
    const batch = this.unasked.splice(0).slice(0, MAX_QUESTIONS - this.asked);
    if (batch.length === 0) return;
    this.asked += batch.length;
    const answers = await this.registry.releases?.(
      batch.map(({ reference, range }) => ({
        ecosystem: 'nuget',
        name: reference.id,
        version: range.preferredVersion ?? '',
      })),
    );
    for (const [index, question] of batch.entries()) {
      if (this.budget.exhausted) break;
      question.match = this.answered(question.reference.id, question.range, answers?.[index] ?? NO_REGISTRY);
    }
  }

  /** Whether restore leaves a package's dependency out because the runtime supplies it. */
  private isPruned({ id, range }: Reference): boolean {
    const { framework, prune } = this.target;
    const lowest = prune ? parseNugetRange(range)?.min?.version : undefined;
    return lowest !== undefined && isFrameworkProvided(framework, id, formatNugetVersion(lowest));
  }

  private answered(id: string, range: NugetRange, answer: ReleaseLookup): Match {
    if (answer.status !== 'found') return this.assumed(id, range, answer);
    const { releases } = answer;
    let text = range.preferredVersion;
    if (text === undefined || !releases.has(text)) {
      this.budget.spend(PARSING_STEPS * releases.size);
      text = range.bestMatch(releases.keys());
    }
    const version = nugetVersions.parse(text ?? '');
    if (text === undefined || !version) return this.assumed(id, range, { status: 'not-found' });

    const key = keyOf({ id });
    let node = this.nodes.get(`${key} ${text}`);
    if (!node) {
      const groups = releases.get(text) ?? [];
      const references = dependenciesFor(this.target.framework, groups);
      this.budget.spend(PARSING_STEPS * groups.length);
      node = { key, id, version, references };
      this.nodes.set(`${key} ${text}`, node);
    }
    return { node };
  }

  /** Without the registry's word, the lowest version that the range names is the likeliest. */
  private assumed(id: string, range: NugetRange, gap: Gap): Match {
    const version = nugetVersions.parse(range.preferredVersion ?? '');
    if (!version) return { gap, reason: 'needs-registry' };
    return { gap, node: { key: keyOf({ id }), id, version, references: [] } };
  }
}
