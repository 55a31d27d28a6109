import type { SourceFile } from '../../../model/audit-request.js';
import { excerpt } from '../../../model/excerpt.js';
import { shapeFailure } from '../../../model/file-failures.js';
import type { FileTree } from '../../../model/file-tree.js';
import { readXml, type XmlElement } from '../../../model/read-xml.js';
import { hasWildcard } from '../../../model/wildcards.js';
import { matchesWildcard } from './paths.js';
import { Budget, sameText } from './values.js';

/** A system and a configuration to build for. Each scenario is evaluated separately, so that its conditions agree. */
export interface Scenario {
  readonly operatingSystem: string;
  readonly configuration: string;
}

const MAX_CONFIGURATIONS = 32;
/** `'$(Configuration)|$(Platform)' == 'Staging|x64'`, its mirror image, and `$(Configuration.Contains('Staging'))`. */
const NAMED_CONFIGURATION =
  /\$\(Configuration(?:\)[^=!]{0,60}[=!]=\s*'?|\.[\w.()]{1,40}\(\s*['`"]?)(\w[\w .-]{0,60})|'(\w[\w .-]{0,60})(?:\|[^']{0,60})?'\s*[=!]=\s*'?\$\(Configuration\)/gi;

/** What an evaluation read of its scenario, and the configurations that it named. */
interface Reads {
  system: boolean;
  configuration: boolean;
  readonly named: Set<string>;
}

/** What the manifests of one request share. */
interface RequestState {
  spent: number;
  readonly results: Map<string, { readonly scenario: Scenario; readonly reads: Reads; readonly value: unknown }[]>;
  readonly valuesByText: Map<string, unknown>;
}

/** Each request has one tree of files, so the tree identifies the request. */
const requests = new WeakMap<FileTree, RequestState>();

/** A shared file's elements are read once for each project, so their names are put in lower case only once. */
const attributesByElement = new WeakMap<XmlElement, ReadonlyMap<string, string>>();

export function attribute(element: XmlElement, name: string): string | undefined {
  let attributes = attributesByElement.get(element);
  if (!attributes) {
    const entries = Object.entries(element.attributes).reverse();
    attributes = new Map(entries.map(([written, value]) => [written.toLowerCase(), value.trim()]));
    attributesByElement.set(element, attributes);
  }
  return attributes.get(name.toLowerCase());
}

/** What all evaluations for one manifest share: parsed files, a budget, and the scenarios found to matter. */
export class Workspace {
  readonly budget: Budget;
  private readonly systems = new Set(['Windows']);
  private readonly configurations = new Map([['debug', 'Debug']]);
  private readonly request: RequestState;
  private reads: Reads | undefined;

  constructor(
    readonly tree: FileTree,
    manifestPath: string,
  ) {
    this.request = requests.get(tree) ?? { spent: 0, results: new Map(), valuesByText: new Map() };
    requests.set(tree, this.request);
    this.budget = new Budget(manifestPath, this.request);
  }

  /** Evaluates once for all the manifests of a request, and for all scenarios that differ in nothing that was read. */
  once<Value>(key: string, scenario: Scenario, evaluate: () => Value): Value {
    const results = this.request.results.get(key) ?? [];
    const known = results.find(
      ({ reads, scenario: { operatingSystem, configuration } }) =>
        (!reads.system || operatingSystem === scenario.operatingSystem) &&
        (!reads.configuration || configuration === scenario.configuration),
    );
    if (known) {
      this.budget.spend();
      if (known.reads.system) this.noteSystemMatters();
      this.noteConfigurations(known.reads.named);
      return known.value as Value;
    }
    const reads = (this.reads = { system: false, configuration: false, named: new Set<string>() });
    try {
      const value = evaluate();
      this.request.results.set(key, [...results, { scenario, reads, value }]);
      return value;
    } finally {
      this.reads = undefined;
    }
  }

  /** Gives one object for all equal values. It saves memory, and lets the values be compared by identity. */
  shared<Value>(value: Value): Value {
    const text = JSON.stringify(value);
    this.budget.spend(text.length);
    if (!this.request.valuesByText.has(text)) this.request.valuesByText.set(text, value);
    return this.request.valuesByText.get(text) as Value;
  }

  rootOf(file: SourceFile): XmlElement {
    const root = this.tree.parse(file, readXml);
    if (!sameText(root.name, 'Project')) {
      throw shapeFailure(file, 'a project file', `its root element is <${excerpt(root.name)}>, not <Project>`);
    }
    return root;
  }

  /** The files at a path that may have wildcards, in the order in which MSBuild imports them. */
  filesAt(path: string): SourceFile[] {
    const paths = hasWildcard(path)
      ? this.tree.paths.filter((each) => matchesWildcard(path, each, this.budget))
      : [path];
    return paths
      .sort((a, b) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1))
      .flatMap((each) => this.tree.find(each) ?? []);
  }

  holds(path: string): boolean {
    return this.tree.has(path) || this.tree.pathsBelow(path).length > 0;
  }

  /** The list grows during iteration, because evaluating one scenario shows which others could differ from it. */
  *scenarios(): Generator<Scenario> {
    const done = new Set<string>();
    for (let before = -1; before !== done.size;) {
      before = done.size;
      for (const configuration of this.configurations.values()) {
        for (const operatingSystem of this.systems) {
          const key = `${operatingSystem} ${configuration}`;
          if (done.has(key)) continue;
          done.add(key);
          yield { operatingSystem, configuration };
        }
      }
    }
  }

  noteSystemMatters(): void {
    if (this.reads) this.reads.system = true;
    this.systems.add('Linux').add('OSX');
  }

  noteConfigurationMatters(): void {
    if (this.reads) this.reads.configuration = true;
    this.noteConfigurations(['Release']);
  }

  noteConfigurations(names: Iterable<string>): void {
    for (const name of names) {
      this.reads?.named.add(name);
      if (!this.configurations.has(name.toLowerCase())) this.configurations.set(name.toLowerCase(), name);
    }
    if (this.configurations.size > MAX_CONFIGURATIONS) {
      this.budget.refuse(`it has more than ${MAX_CONFIGURATIONS} configurations`);
    }
  }

  noteCondition(condition: string): void {
    for (const [, after, before] of condition.matchAll(NAMED_CONFIGURATION)) {
      this.noteConfigurations([(after ?? before ?? '').replace(/ (?:and|or)\b.*/i, '').trim()]);
    }
  }
}
