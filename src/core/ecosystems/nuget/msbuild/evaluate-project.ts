// MSBuild's first pass: properties and imports, in the order written. Items are only collected, for the second.
import type { SourceFile } from '../../../model/audit-request.js';
import { Failure } from '../../../model/errors.js';
import { LIMITS } from '../../../model/limits.js';
import { excerpt } from '../../../model/excerpt.js';
import { baseName } from '../../../model/file-tree.js';
import type { XmlElement } from '../../../model/read-xml.js';
import { hasWildcard } from '../../../model/wildcards.js';
import { inferredProperties } from './framework-properties.js';
import { findAbove, folderOf, resolvePath } from './paths.js';
import { Properties } from './properties.js';
import { and, isKnown, not, sameText, splitList, type Truth, UNKNOWN } from './values.js';
import { attribute, type Scenario, type Workspace } from './workspace.js';

export interface Group {
  readonly element: XmlElement;
  readonly file: SourceFile;
  /** False under an import or a `When` that may not apply. */
  readonly certain: boolean;
}

export interface Evaluation {
  readonly project: SourceFile;
  readonly properties: Properties;
  readonly itemGroups: readonly Group[];
  readonly definitionGroups: readonly Group[];
  readonly usesSdk: boolean;
  /** The paths of the files that were read. */
  readonly imported: ReadonlySet<string>;
  readonly missingImports: ReadonlySet<string>;
  /** SDKs that come as packages, and may add references of their own. */
  readonly foreignSdks: ReadonlySet<string>;
}

/** The toolset's files, a restored package's, and a developer's own: none adds a reference that is checked in. */
const NOT_CHECKED_IN =
  /\$\((?:MSBuild(?:Extensions|Bin|Tools|SDKs|Framework|ProgramFiles|ProjectExtensions)|VSToolsPath|VsInstallRoot|FSharpTargetsPath|NuGetPackageRoot|UserRootDir|Pkg)|(?:^|[\\/)])packages[\\/][^\\/]{1,200}\.\d[^\\/]{0,60}[\\/]|\.nuget[\\/]nuget\.targets$|\.user$/i;
const PLAIN_SDK = /^Microsoft\.(?:NET\.Sdk(?:\.\w+)?|Build\.(?:NoTargets|Traversal))(?:\/|$)/i;
const LANGUAGES: Readonly<Record<string, string>> = { csproj: 'C#', fsproj: 'F#', vbproj: 'VB' };

class Evaluator implements Evaluation {
  readonly itemGroups: Group[] = [];
  readonly definitionGroups: Group[] = [];
  readonly imported = new Set<string>();
  readonly missingImports = new Set<string>();
  readonly foreignSdks = new Set<string>();
  usesSdk = false;
  private readonly open: string[] = [];
  private readonly stagesDone = new Set<string>();
  private depth = 0;

  constructor(
    private readonly workspace: Workspace,
    readonly project: SourceFile,
    readonly properties: Properties,
  ) {}

  run(): this {
    const root = this.workspace.rootOf(this.project);
    const sdks = [attribute(root, 'Sdk'), ...root.children.filter(isNamed('Sdk')).map((sdk) => attribute(sdk, 'Name'))];
    for (const sdk of sdks) this.useSdk(sdk);
    this.properties.mayLackFiles = !this.nearest('Directory.Build.props');
    // A project that imports the SDK by hand may set properties first.
    if (this.usesSdk || !root.children.some((child) => stageOf(child) === 'props')) this.runStage('props');
    this.importFile(this.project, true);
    this.runStage('targets');
    this.workspace.noteConfigurations(this.properties.get('Configurations').filter(isKnown).flatMap(splitList));
    return this;
  }

  private useSdk(names = ''): void {
    for (const name of splitList(names)) {
      this.usesSdk = true;
      if (!PLAIN_SDK.test(name)) this.foreignSdks.add(name);
      if (/^Microsoft\.NET\.Sdk/i.test(name)) this.properties.set(`Using${name.replace(/\W/g, '')}`, ['true']);
      this.properties.set('UsingMicrosoftNETSdk', ['true']);
    }
  }

  /** What the SDK, or the common props and targets of a legacy project, do before and after the project's body. */
  private runStage(stage: 'props' | 'targets'): void {
    if (this.stagesDone.has(stage)) return;
    this.stagesDone.add(stage);
    const { properties } = this;
    if (stage === 'props') {
      this.importByConvention('Directory.Build.props');
      this.importByConvention('Directory.Packages.props');
      properties.setDefault('OutputType', ['Library']);
      for (const name of ['AssemblyName', 'RootNamespace'])
        properties.setDefault(name, properties.get('MSBuildProjectName'));
      return;
    }
    properties.setDefault('Language', [LANGUAGES[this.project.path.slice(-6).toLowerCase()] ?? UNKNOWN]);
    if (!this.usesSdk) properties.setDefault('TargetFrameworkIdentifier', ['.NETFramework']);
    const inferred = properties.get('TargetFramework').filter(Boolean).map(inferredProperties);
    for (const name of Object.keys(inferred[0] ?? {})) {
      properties.setDefault(
        name,
        inferred.map((each) => each[name] ?? ''),
      );
    }
    this.importByConvention('Directory.Build.targets');
  }

  private nearest(name: string): SourceFile | undefined {
    return findAbove(this.workspace.tree, folderOf(this.project.path), name, this.workspace.budget);
  }

  /** `ImportDirectoryBuildProps` turns the import off and `DirectoryBuildPropsPath` moves it; so for the other two. */
  private importByConvention(name: string): void {
    const key = name.replace(/\./g, '');
    if (this.properties.get(`Import${key}`).every((value) => sameText(value, 'false'))) return;
    for (const path of this.properties.get(`${key}Path`)) {
      if (path !== '') this.importPaths([path], name, this.project, true);
      const file = path === '' ? this.nearest(name) : undefined;
      if (file && file.path !== this.project.path) this.importFile(file, true);
    }
  }

  private importFile(file: SourceFile, certain: boolean): void {
    if (this.open.includes(file.path)) {
      const cycle = [...this.open.slice(this.open.indexOf(file.path)), file.path].join(' → ');
      throw new Failure('invalid', `${this.project.path} has an import cycle: ${excerpt(cycle)}.`);
    }
    // MSBuild skips a second import of one file.
    if (this.imported.has(file.path)) return;
    this.imported.add(file.path);
    // Every evaluation looks through the file's names and attributes again, which is cheap for each character.
    this.workspace.budget.spend(file.content.length / 10);
    this.open.push(file.path);
    this.readChildren({ element: this.workspace.rootOf(file), file, certain });
    this.open.pop();
  }

  private readChildren({ element, file, certain }: Group): void {
    if (++this.depth > LIMITS.nesting)
      this.workspace.budget.refuse(`its imports nest more than ${LIMITS.nesting} deep`);
    for (const child of element.children) this.read({ element: child, file, certain });
    this.depth -= 1;
  }

  private read(group: Group): void {
    const { element } = group;
    const name = element.name.toLowerCase();
    this.workspace.budget.spend();
    if (name === 'itemgroup') this.itemGroups.push(group);
    else if (name === 'itemdefinitiongroup') this.definitionGroups.push(group);
    else if (name === 'choose') this.choose(group);
    else if (name === 'propertygroup') this.ifAllowed(group, (allowed) => this.setProperties(allowed));
    else if (name === 'importgroup') this.ifAllowed(group, (allowed) => this.readChildren(allowed));
    else if (name === 'import') this.ifAllowed(group, (allowed) => this.import(allowed));
    else if (name === 'target') {
      // A target that runs before restore can add references.
      this.workspace.budget.spend(0, element.children.length);
      for (const items of element.children.filter(isNamed('ItemGroup'))) {
        this.itemGroups.push({ element: items, file: group.file, certain: false });
      }
    }
  }

  private ifAllowed(group: Group, act: (allowed: Group) => void): void {
    const truth = this.properties.allows(group.element, group);
    if (truth !== false) act({ ...group, certain: group.certain && truth === true });
  }

  private setProperties(group: Group): void {
    for (const element of group.element.children) {
      this.ifAllowed({ ...group, element }, ({ certain }) => {
        this.properties.set(element.name, this.properties.expand(element.text, group), certain);
      });
    }
  }

  private choose(group: Group): void {
    const taken: Group[] = [];
    let reached: Truth = true;
    for (const element of group.element.children) {
      const truth = this.properties.allows(element, group);
      const applies = and(reached, truth);
      if (applies !== false) taken.push({ ...group, element, certain: group.certain && applies === true });
      reached = and(reached, not(truth));
      if (reached === false) break;
    }
    for (const branch of taken) this.readChildren(branch);
  }

  private import({ element, file, certain }: Group): void {
    const written = attribute(element, 'Project') ?? '';
    const sdk = attribute(element, 'Sdk');
    const stage = stageOf(element);
    this.useSdk(sdk);
    if (stage) this.runStage(stage);
    if (stage ?? sdk) return;
    const alternatives = this.properties.expand(written, { file });
    for (const list of alternatives) {
      const paths = splitList(list);
      this.importPaths(paths.length > 0 ? paths : [''], written, file, certain && alternatives.length === 1);
    }
  }

  private importPaths(paths: readonly string[], written: string, from: SourceFile, certain: boolean): void {
    this.workspace.budget.spend(written.length + paths.length * from.path.length, paths.length);
    const searchesAbove = /FileAbove/i.test(written);
    const isNotCheckedIn = NOT_CHECKED_IN.test(written);
    for (const path of paths) {
      const resolved = isKnown(path) && path !== '' ? resolvePath(folderOf(from.path), path) : undefined;
      const files = resolved === undefined ? [] : this.workspace.filesAt(resolved);
      // A search for a file above that finds none leaves a path from the root, which may be the importing file's own.
      const mayFindItself = hasWildcard(path) || searchesAbove;
      const others = files.filter((file) => !(mayFindItself && this.open.includes(file.path)));
      for (const file of others) this.importFile(file, certain);
      if (others.length > 0 || (hasWildcard(path) && files.length > 0) || isNotCheckedIn) continue;
      if (/^Microsoft\..*\.(?:targets|props)$/i.test(baseName(path.replaceAll('\\', '/')))) continue;
      this.missingImports.add(resolved === undefined || files.length > 0 ? written : resolved);
      this.properties.mayLackFiles = true;
    }
  }
}

const isNamed =
  (name: string) =>
  (element: XmlElement): boolean =>
    sameText(element.name, name);

function stageOf(element: XmlElement): 'props' | 'targets' | undefined {
  const path = sameText(element.name, 'Import') ? (attribute(element, 'Project') ?? '') : '';
  if (/^Sdk\.props$|Microsoft\.Common\.props$/i.test(path)) return 'props';
  return /^Sdk\.targets$|Microsoft\.(?:CSharp|VisualBasic|FSharp|Common)\.targets$/i.test(path) ? 'targets' : undefined;
}

/** `targetFramework` is given for one build of a project that has several. */
export function evaluateProject(
  workspace: Workspace,
  project: SourceFile,
  scenario: Scenario,
  targetFramework?: string,
): Evaluation {
  return new Evaluator(workspace, project, new Properties(workspace, project, scenario, targetFramework)).run();
}
