import type { SourceFile } from '../../../model/audit-request.js';
import { Failure } from '../../../model/errors.js';
import { LIMITS } from '../../../model/limits.js';
import { excerpt } from '../../../model/excerpt.js';
import { FRAMEWORK_NOT_TARGETED } from '../../../model/manifest.js';
import { type Framework, frameworkName, nearest, parseFramework } from '../framework.js';
import { evaluateProject, type Evaluation } from './evaluate-project.js';
import { type PackageItems, type ProjectLink, readPackageItems } from './package-items.js';
import { languageOf } from './sdk-properties.js';
import { distinct, isKnown, sameText, splitList, UNKNOWN } from './values.js';
import type { Scenario, Workspace } from './workspace.js';

/** One project, evaluated for one of its target frameworks. */
export interface Build extends PackageItems {
  readonly evaluation: Evaluation;
  /** The framework as the project spells it. Undefined when the project does not tell. */
  readonly alias: string | undefined;
  readonly framework: Framework | undefined;
}

/** A legacy project, or one with an alias of its own, gives the framework's parts. */
function frameworkFromParts({ properties }: Evaluation): Framework | undefined {
  const [identifier] = properties.get('TargetFrameworkIdentifier');
  const [version] = properties.get('TargetFrameworkVersion');
  return identifier && version ? parseFramework(`${identifier},Version=${version}`) : undefined;
}

/** An installer, a database or a C++ project need not name a framework. */
function defaultFramework({ project, sdks, usesSdk }: Evaluation): string | undefined {
  if (usesSdk) return sdks.find(({ kind }) => kind?.framework)?.kind?.framework;
  if (languageOf(project.path)) return undefined;
  return /\.(?:vcx|wix)proj$/i.test(project.path) ? 'native' : 'net40';
}

/** `assumed` stands in for a framework that the files do not tell. Without it, conditions on one stay undecided. */
function buildsOf(workspace: Workspace, project: SourceFile, scenario: Scenario, assumed?: Framework): Build[] {
  const evaluate = (name?: string): Build[] =>
    workspace.once(`${name} ${project.path}`, scenario, () => evaluateBuilds(workspace, project, scenario, name));
  const builds = evaluate();
  const isOpen = ({ alias, evaluation }: Build): boolean =>
    alias === undefined && evaluation.properties.get('TargetFramework').includes(UNKNOWN);
  return assumed && builds.some(isOpen) ? evaluate(frameworkName(assumed)) : builds;
}

function evaluateBuilds(workspace: Workspace, project: SourceFile, scenario: Scenario, assumed?: string): Build[] {
  const build = (evaluation: Evaluation, alias: string | undefined): Build => {
    const items = readPackageItems(evaluation, workspace.budget);
    return {
      ...items,
      references: workspace.shared(items.references),
      pins: workspace.shared(items.pins),
      evaluation,
      alias,
      framework: (alias === undefined ? undefined : parseFramework(alias)) ?? frameworkFromParts(evaluation),
    };
  };
  const inner = (name: string): Build => {
    const alias = isKnown(name) ? name : assumed;
    return build(evaluateProject(workspace, project, scenario, alias ?? UNKNOWN), alias);
  };

  const outer = evaluateProject(workspace, project, scenario);
  const lists = outer.properties.get('TargetFrameworks').map(splitList);
  const single = lists.some((list) => list.length === 0)
    ? outer.properties.get('TargetFramework').flatMap(splitList)
    : [];
  const names = distinct([...lists.flat(), ...single].map((name) => (isKnown(name) ? name : UNKNOWN)));
  const [only] = names;
  if (only === undefined) {
    if (!outer.usesSdk && frameworkFromParts(outer)) return [build(outer, undefined)];
    return [inner(defaultFramework(outer) ?? UNKNOWN)];
  }
  // A project with one TargetFramework is evaluated once, so what comes before that line sees it empty.
  return names.length === 1 && single.length === 1 && isKnown(only) ? [build(outer, only)] : names.map(inner);
}

export interface ProjectNode {
  readonly build: Build;
  readonly referenced: readonly { readonly link: ProjectLink; readonly node: ProjectNode }[];
  /** Referenced projects that are not among the files. */
  readonly missing: readonly string[];
}

/** A C++ project or an installer passes on no packages. */
const PASSES_NOTHING_ON = /\.(?:vcx|wix|sql|sh|es|dc|sf|wap)proj$/i;

export const takesPackages = ({ evaluation }: Build): boolean => languageOf(evaluation.project.path) !== undefined;

/** Every project above a link follows it again. */
const linkedFiles = new WeakMap<ProjectLink, readonly SourceFile[]>();

/** Follows the project references of one scenario. */
class GraphBuilder {
  private readonly nodes = new Map<Build, ProjectNode>();

  constructor(
    private readonly workspace: Workspace,
    private readonly scenario: Scenario,
  ) {}

  nodeOf(build: Build, above: readonly string[] = []): ProjectNode {
    const known = this.nodes.get(build);
    if (known) return known;
    const chain = [...above, build.evaluation.project.path];
    if (chain.length > LIMITS.nesting)
      this.workspace.budget.refuse(`its project references nest more than ${LIMITS.nesting} deep`);

    const referenced: { link: ProjectLink; node: ProjectNode }[] = [];
    const missing: string[] = [];
    // A traversal or an installer only has its referenced projects built, and each of those is audited by itself.
    for (const link of takesPackages(build) ? build.links : []) {
      if ((link.isPrivate && above.length > 0) || PASSES_NOTHING_ON.test(link.path)) continue;
      const files = linkedFiles.get(link) ?? this.workspace.filesAt(link.path);
      linkedFiles.set(link, files);
      if (files.length === 0) missing.push(link.path);
      for (const file of files) {
        this.workspace.budget.spend(chain.length);
        if (chain.includes(file.path)) {
          // Under a condition that could not be decided, as in a Directory.Build.props, the cycle may not be real.
          if (!link.certain) continue;
          const cycle = excerpt([...chain, file.path].join(' → '));
          throw new Failure('invalid', `${chain[0]} has a cycle of project references: ${cycle}.`);
        }
        for (const each of this.usedBy(build.framework, file))
          referenced.push({ link, node: this.nodeOf(each, chain) });
      }
    }
    const node = { build, referenced, missing };
    this.nodes.set(build, node);
    return node;
  }

  /** The nearest build of a referenced project; all of them when none is known to fit. */
  private usedBy(framework: Framework | undefined, file: SourceFile): Build[] {
    const builds = buildsOf(this.workspace, file, this.scenario, framework);
    const best = framework && builds.length > 1 && nearest(framework, builds, (each) => each.framework);
    return best ? [best] : builds;
  }
}

function isFor({ alias, framework }: Build, wanted: string): boolean {
  if (alias === undefined ? !framework : sameText(alias, wanted)) return true;
  const other = parseFramework(wanted);
  if (!framework || !other) return false;
  // Restore's own files add the platform's default version, and their long names leave the platform out.
  const [a, b] = [frameworkName(framework), frameworkName(other)];
  const bare = (name: string): string => name.replace(/(-[a-z]+)[\d.]+$/, '$1');
  return a === b || bare(a) === b || a === bare(b) || (wanted.includes(',') && a.startsWith(`${b}-`));
}

/** The project as built for each framework, or the one wanted, on each system and configuration that it tells apart. */
export function projectGraphs(workspace: Workspace, project: SourceFile, wanted?: string): ProjectNode[] {
  const framework = wanted === undefined ? undefined : parseFramework(wanted);
  const roots: ProjectNode[] = [];
  const others: string[] = [];
  for (const scenario of workspace.scenarios()) {
    const graph = new GraphBuilder(workspace, scenario);
    for (const build of buildsOf(workspace, project, scenario, framework)) {
      if (wanted === undefined || isFor(build, wanted)) roots.push(graph.nodeOf(build));
      else others.push(build.alias ?? (build.framework ? frameworkName(build.framework) : ''));
    }
  }
  if (roots.length > 0) return roots;
  throw new Failure(
    'invalid',
    `${project.path} does not target ${excerpt(wanted ?? '')}; it targets ${[...new Set(others)].map(excerpt).join(', ')}.`,
    FRAMEWORK_NOT_TARGETED,
  );
}

/** The nodes and all that they reference, each once. */
export function withReferenced(roots: readonly ProjectNode[]): ProjectNode[] {
  const all = new Set(roots);
  for (const { referenced } of all) for (const { node } of referenced) all.add(node);
  return [...all];
}
