import type { SourceFile } from '../../../model/audit-request.js';
import { baseName } from '../../../model/file-tree.js';
import type { XmlElement } from '../../../model/read-xml.js';
import { asBoolean, evaluateCondition } from './condition.js';
import { expand, type Scope } from './expand.js';
import { withoutExtension } from './functions.js';
import { folderOf, resolvePath } from './paths.js';
import { agreed, distinct, isKnown, type Truth, UNKNOWN, type Values } from './values.js';
import { attribute, type Scenario, type Workspace } from './workspace.js';

/** Set by the toolset, the command line or a CI server. */
const FROM_OUTSIDE =
  /^(?:msbuild|visualstudio|vstoolspath|solution(?:dir|name|path)|netcoresdk|bundled|nugetpackageroot|platform$|runtimeidentifier$|building|designtimebuild|continuousintegrationbuild|ci$|tf_build|appveyor|(?:github|gitlab|teamcity|jenkins|build|system|dotnet|processor)_)/;
/** Empty until the project or the SDK sets them, whichever files are missing. */
const FRAMEWORK_PROPERTY = /^_?target(?:framework|platform)/;
const RESERVED = /^msbuild(thisfile|project)(|file|name|extension|fullpath|directory)$/;

/** Where an element stands, and whether it is read while items are. */
export interface Place {
  readonly file: SourceFile;
  readonly forItems?: boolean;
  /** It stands for an element of the SDK, and reads only what the project set. */
  readonly isImplicit?: boolean;
  readonly metadata?: (name: string) => Values;
}

/** The properties of one evaluation, and the expressions and conditions that read them. */
export class Properties {
  /** True once a file that was not sent may have set any property. */
  mayLackFiles = false;
  /** Tells, by lower-case name, whether the toolset has by now given an empty property a value of its own. */
  isSetByToolset: (name: string) => boolean = () => false;
  /** True once the SDK has added the configuration's name to `DefineConstants`. */
  definesConfiguration = false;
  private readonly byName = new Map<string, Values>();

  constructor(
    private readonly workspace: Workspace,
    private readonly project: SourceFile,
    private readonly scenario: Scenario,
    /** This is a global property, which no file can change. */
    private readonly targetFramework?: string,
  ) {}

  /** An undefined property is empty. */
  get(name: string): Values {
    return this.find(name.toLowerCase(), this.project) ?? [''];
  }

  set(name: string, values: Values, certain = true): void {
    const trimmed = values.map((value) => value.trim());
    this.byName.set(name.toLowerCase(), distinct(certain ? trimmed : [...this.get(name), ...trimmed]));
  }

  setDefault(name: string, values: Values): void {
    this.set(
      name,
      this.get(name).flatMap((value) => (value === '' ? values : value)),
    );
  }

  append(name: string, entry: string): void {
    this.set(
      name,
      this.get(name).map((value) => (value === '' ? entry : `${value};${entry}`)),
    );
  }

  /** Reads a switch. `otherwise` gives its value when it is empty. */
  isTrue(name: string, otherwise = (): Truth => false): Truth {
    const truthOf = (value: string): Truth => (isKnown(value) ? (asBoolean(value) ?? false) : undefined);
    return agreed(this.get(name).map((value) => (value === '' ? otherwise() : truthOf(value))));
  }

  expand(text: string, place: Place, undefinedAs = ''): Values {
    const { workspace } = this;
    if (!text.includes('(')) {
      workspace.budget.spend(text.length);
      return [text];
    }
    const scope: Scope = {
      tree: workspace.tree,
      budget: workspace.budget,
      folder: folderOf(place.file.path),
      operatingSystem: () => this.operatingSystem(),
      property: (name) => this.read(name.toLowerCase(), place, undefinedAs),
      metadata: place.metadata,
    };
    return expand(text, scope);
  }

  /** Whether an element's `Condition` holds. */
  allows(element: XmlElement, place: Place): Truth {
    const { workspace } = this;
    const condition = attribute(element, 'Condition') ?? '';
    workspace.budget.spend(10 * condition.length + 20 * Object.keys(element.attributes).length);
    if (condition === '') return true;
    workspace.noteCondition(condition);
    const folder = folderOf((/^import/i.test(element.name) ? place.file : this.project).path);
    return evaluateCondition(condition, {
      expand: (text, againstEmpty) => {
        const mayBeSetElsewhere = this.mayLackFiles && (place.forItems === true || !againstEmpty);
        const values = this.expand(text, place, mayBeSetElsewhere ? UNKNOWN : '');
        // Each value may be compared with each of the other side's.
        workspace.budget.spend(values.length * values.join('').length, values.length ** 2);
        return values;
      },
      // A file that was not sent may still be there.
      exists: (path) => workspace.holds(resolvePath(folder, path)) || undefined,
    });
  }

  /** A property as an expression sees it. */
  private read(name: string, { file, isImplicit }: Place, undefinedAs: string): Values {
    const values = this.find(name, file);
    if (isImplicit) return values ?? [''];
    if (name === 'defineconstants' && this.definesConfiguration) {
      const constant = this.get('Configuration').join().toUpperCase().replace(/\W/g, '_');
      return (values ?? ['']).map((value) => `${value};${constant}`);
    }
    if (this.isSetByToolset(name)) return distinct((values ?? ['']).map((value) => value || UNKNOWN));
    return values ?? [FRAMEWORK_PROPERTY.test(name) ? '' : undefinedAs];
  }

  private operatingSystem(): string {
    this.workspace.noteSystemMatters();
    return this.scenario.operatingSystem;
  }

  private find(name: string, file: SourceFile): Values | undefined {
    if (name === 'targetframework' && this.targetFramework !== undefined) return [this.targetFramework];
    if (name === 'configuration') {
      this.workspace.noteConfigurationMatters();
      return [this.scenario.configuration];
    }
    const values = this.byName.get(name);
    if (values) return values;
    if (name === 'os') return [this.operatingSystem() === 'Windows' ? 'Windows_NT' : 'Unix'];
    const [, owner, part = ''] = RESERVED.exec(name) ?? [];
    if (owner) return [pathPart((owner === 'project' ? this.project : file).path, part, owner === 'thisfile')];
    return FROM_OUTSIDE.test(name) ? [UNKNOWN] : undefined;
  }
}

function pathPart(path: string, part: string, finalSlash: boolean): string {
  const name = baseName(path);
  const folder = folderOf(path);
  if (part === 'name') return withoutExtension(name);
  if (part === 'extension') return name.slice(withoutExtension(name).length);
  if (part === 'directory') return `/${folder}${finalSlash && folder !== '' ? '/' : ''}`;
  return part === 'fullpath' ? `/${path}` : name;
}
