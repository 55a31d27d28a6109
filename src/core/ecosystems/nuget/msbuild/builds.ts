import type { SourceFile } from '../../../model/audit-request.js';
import { type Framework, parseFramework } from '../framework.js';
import { evaluateProject, type Evaluation } from './evaluate-project.js';
import { type PackageItems, readPackageItems } from './package-items.js';
import { distinct, isKnown, splitList, UNKNOWN } from './values.js';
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

/** `assumed` stands in for a framework that the files do not tell. Without it, conditions on one stay undecided. */
export function buildsOf(workspace: Workspace, project: SourceFile, scenario: Scenario, assumed?: string): Build[] {
  const build = (evaluation: Evaluation, alias: string | undefined): Build => ({
    ...readPackageItems(evaluation, workspace.budget),
    evaluation,
    alias,
    framework: (alias === undefined ? undefined : parseFramework(alias)) ?? frameworkFromParts(evaluation),
  });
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
  if (only === undefined)
    return [!outer.usesSdk && frameworkFromParts(outer) ? build(outer, undefined) : inner(UNKNOWN)];
  // A project with one TargetFramework is evaluated once, so what comes before that line sees it empty.
  return names.length === 1 && single.length === 1 && isKnown(only) ? [build(outer, only)] : names.map(inner);
}
