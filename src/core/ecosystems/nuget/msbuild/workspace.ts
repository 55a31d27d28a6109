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

/** Each request has one tree of files, so the tree identifies the request. */
const workByRequest = new WeakMap<FileTree, { spent: number }>();

export function attribute(element: XmlElement, name: string): string | undefined {
  return Object.entries(element.attributes)
    .find(([written]) => sameText(written, name))?.[1]
    .trim();
}

/** What all evaluations for one manifest share: parsed files, a budget, and the scenarios found to matter. */
export class Workspace {
  readonly budget: Budget;
  private readonly systems = new Set(['Windows']);
  private readonly configurations = new Map([['debug', 'Debug']]);

  constructor(
    readonly tree: FileTree,
    manifestPath: string,
  ) {
    const request = workByRequest.get(tree) ?? { spent: 0 };
    workByRequest.set(tree, request);
    this.budget = new Budget(manifestPath, request);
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
    this.systems.add('Linux').add('OSX');
  }

  noteConfigurations(names: readonly string[]): void {
    for (const name of names) {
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
