// https://fsprojects.github.io/Paket/nuget-dependencies.html
import type { SourceFile } from '../../model/audit-request.js';
import { checkPackageCount, shapeFailure, syntaxFailure } from '../../model/file-failures.js';
import type { ManifestParser, ParsedManifest } from '../../model/manifest.js';
import { isPackageId } from './package-id.js';
import { PackageList } from './package-list.js';
import { formatNugetVersion, nugetVersions, type NugetVersion } from './version.js';

export const MAIN_GROUP = 'main';
const MAX_CONSTRAINT_LENGTH = 256;
const REMOTE = /^(?:github|gist|git|http)$/;
const KEYWORD = /^(?:nuget|clitool|group|source|version|cache|external_lock|redirects|framework|restriction|\w+:.*)$/;
const BOUND = /(~>|[<>=]=?)?\s?(\d[\w.+-]*)/g;

interface Bound {
  readonly operator: string;
  readonly version: NugetVersion;
  /** How many numbers were written, which decides how far `~>` reaches. */
  readonly parts: number;
}

export interface PaketRequirement {
  /** In lower case. */
  readonly group: string;
  readonly name: string;
  readonly constraint: string;
  readonly bounds: readonly Bound[];
  readonly isTool: boolean;
  /** It is for some frameworks only, which may be none of its group's. */
  readonly isRestricted: boolean;
  readonly line: number;
}

interface PaketDependencies {
  readonly requirements: readonly PaketRequirement[];
  /** The files and repositories that are fetched from elsewhere than NuGet. */
  readonly remotes: readonly string[];
}

export const paketDependenciesParser: ManifestParser = {
  files: ['paket.dependencies'],
  ignoresFramework: true,
  validate: readPaketDependencies,
  extract,
};

function extract(source: SourceFile): ParsedManifest {
  const { path } = source;
  const { requirements, remotes } = readPaketDependencies(source);
  const list = new PackageList(path);
  for (const requirement of requirements) {
    const { name, constraint, isTool, line } = requirement;
    const pinned = pinnedVersion(requirement);
    if (!isPackageId(name)) list.skip({ id: name, requested: constraint, reason: 'invalid' });
    else if (pinned) list.add({ name, direct: true, dev: isTool || null, path, line }, pinned);
    else list.skip({ id: name, requested: constraint, reason: 'not-pinned' });
  }
  for (const id of remotes) list.skip({ id, requested: '', reason: 'not-from-registry' });
  if (requirements.length > 0) {
    const message = `${path} names direct dependencies only, and no paket.lock was found beside it. Run paket install, and audit the paket.lock that it writes.`;
    list.say({ code: 'direct-only', message, incomplete: true });
  }
  return list.toManifest();
}

export function readPaketDependencies(source: SourceFile): PaketDependencies {
  if (/^<{7} /m.test(source.content)) throw syntaxFailure(source, 'Paket', 'a merge conflict');
  const requirements: PaketRequirement[] = [];
  const remotes: string[] = [];
  let group = MAIN_GROUP;
  const statements = source.content.split(/\r\n?|\n/).map(wordsOf);
  statements.forEach(([first = '', name = '', ...rest], index) => {
    const keyword = first.toLowerCase();
    if (keyword === 'group') group = name.toLowerCase();
    else if (REMOTE.test(keyword)) remotes.push(name);
    else if (keyword === 'nuget' || keyword === 'clitool') {
      const optionsAt = rest.findIndex((word) => word.includes(':'));
      const constraint = (optionsAt === -1 ? rest : rest.slice(0, optionsAt)).join(' ').slice(0, MAX_CONSTRAINT_LENGTH);
      requirements.push({
        group,
        name: name.replaceAll('"', ''),
        constraint,
        bounds: boundsOf(constraint),
        isTool: keyword === 'clitool',
        isRestricted: rest.some((word) => /^(?:framework|restriction):/i.test(word)),
        line: index + 1,
      });
    }
  });
  checkPackageCount(requirements.length + remotes.length, source.path);
  const keywords = statements.flatMap(([first]) => first?.toLowerCase() ?? []);
  if (keywords.length > 0 && !keywords.some((each) => KEYWORD.test(each) || REMOTE.test(each))) {
    throw shapeFailure(source, 'a paket.dependencies', 'none of its lines is a source, an option or a dependency');
  }
  return { requirements, remotes };
}

function wordsOf(line: string): string[] {
  const words: string[] = line.match(/\S+/g) ?? [];
  const comment = words.findIndex((word) => word.startsWith('//') || word.startsWith('#'));
  return comment === -1 ? words : words.slice(0, comment);
}

/** Unlike NuGet, Paket takes a bare version for a pin. Words such as `beta` and `rc2` name prerelease channels. */
function boundsOf(constraint: string): Bound[] {
  const numeric = constraint.replace(/(?:^| )[a-z]\S*/gi, '');
  return [...numeric.matchAll(BOUND)].flatMap(([, operator = '=', text = '']) => {
    const version = nugetVersions.parse(text);
    return version ? { operator, version, parts: text.replace(/[-+].*/, '').split('.').length } : [];
  });
}

export function pinnedVersion({ bounds }: PaketRequirement): string | undefined {
  const pinned = bounds.find(({ operator }) => operator.startsWith('='));
  return pinned && formatNugetVersion(pinned.version);
}

export function allowsVersion({ bounds }: PaketRequirement, text: string): boolean {
  const locked = nugetVersions.parse(text);
  return locked === undefined || bounds.every((bound) => isWithin(bound, locked));
}

function isWithin({ operator, version, parts }: Bound, locked: NugetVersion): boolean {
  const order = nugetVersions.compare(locked, version);
  // With a prerelease channel, `>= 2.0` and `2.0` both admit 2.0.0-beta.
  const releaseOrder = version.label ? order : nugetVersions.compare({ ...locked, prerelease: [] }, version);
  if (operator === '<') return order < 0;
  if (operator === '<=') return order <= 0;
  if (operator === '>') return order > 0;
  if (operator === '>=') return releaseOrder >= 0;
  if (operator !== '~>') return releaseOrder === 0;
  const fixed = (['major', 'minor', 'patch'] as const).slice(0, Math.max(1, parts - 1));
  return releaseOrder >= 0 && fixed.every((part) => locked[part] === version[part]);
}
