import { listSome } from '../../../model/excerpt.js';
import { baseName } from '../../../model/file-tree.js';
import type { Notice } from '../../../model/manifest.js';
import type { Evaluation } from './evaluate-project.js';
import type { PackageItem, PackageItems, ProjectLink } from './package-items.js';
import { sameText } from './values.js';

const gap = (code: string, message: string): Notice => ({ code, message, incomplete: true });

/** Says which of the files that the evaluations needed were not there. */
export function importNotices(path: string, evaluations: readonly Evaluation[]): Notice[] {
  const notices: Notice[] = [];
  const imports = evaluations.flatMap(({ missingImports }) => [...missingImports]);
  if (imports.length > 0) {
    notices.push(
      gap(
        'missing-import',
        `${path} imports files that are not among those scanned and may add packages: ${listSome(imports)}. Include them, or scan after dotnet restore if they are optional or generated.`,
      ),
    );
  }
  const sdks = evaluations.flatMap(({ foreignSdks }) => [...foreignSdks]);
  if (sdks.length > 0) {
    notices.push(
      gap(
        'unknown-sdk',
        `The packages that the SDK ${listSome(sdks)} adds to ${path} were not checked. Scan after dotnet restore, or with an up-to-date packages.lock.json.`,
      ),
    );
  }
  return notices;
}

export function missingProjectsNotice(path: string, missing: readonly string[]): Notice {
  return gap(
    'missing-project',
    `${path} references projects that are not among those scanned, so their packages were not checked: ${listSome(missing)}. Scan a folder that includes them.`,
  );
}

export function onlyBuildsNotice(path: string, links: readonly ProjectLink[]): Notice {
  return gap(
    'missing-project',
    `${path} builds other projects, whose packages were not checked: ${listSome(links.map((link) => link.path))}. Scan the folder that holds them.`,
  );
}

/** These are the SDK's own libraries, and no change to the project is needed, so the result stays complete. */
export function chosenBySdkNotices(path: string, builds: readonly PackageItems[]): Notice[] {
  const ids = builds.flatMap(({ chosenBySdk }) => chosenBySdk);
  if (ids.length === 0) return [];
  const message = `The SDK adds ${listSome(ids)} to ${path} in versions of its own choice, which were not checked. To check them, scan after dotnet restore, or with an up-to-date packages.lock.json.`;
  return [{ code: 'sdk-chooses-version', message, incomplete: false }];
}

/** What to do about a reference whose version could not be worked out. */
function remedyFor({ written }: PackageItem, { imported, missingImports, properties }: Evaluation): string {
  const wasRead = (name: string): boolean => [...imported].some((path) => sameText(baseName(path), name));
  if (missingImports.size > 0) return `Include ${listSome([...missingImports])}`;
  if (written !== '') {
    return wasRead('Directory.Build.props')
      ? 'Define its properties in the project, include the file that does, or scan after dotnet restore'
      : 'Include Directory.Build.props or whichever file defines its properties, or scan after dotnet restore';
  }
  if (!wasRead('Directory.Packages.props')) {
    return 'Include Directory.Packages.props, or the Directory.Build.targets that sets versions';
  }
  return properties.get('ManagePackageVersionsCentrally').some((each) => sameText(each, 'true'))
    ? 'Add a PackageVersion to Directory.Packages.props'
    : 'Directory.Packages.props applies only once ManagePackageVersionsCentrally is true: include the Directory.Build.props that sets it';
}

export function versionNotices(path: string, lacking: readonly (readonly [PackageItem, Evaluation])[]): Notice[] {
  const idsByRemedy = new Map<string, string[]>();
  const remedies = new Map<Evaluation, string[]>();
  for (const [item, evaluation] of lacking) {
    const known = remedies.get(evaluation) ?? [];
    remedies.set(evaluation, known);
    const remedy = (known[item.written === '' ? 0 : 1] ??= remedyFor(item, evaluation));
    const ids = idsByRemedy.get(remedy) ?? [];
    ids.push(item.id);
    idsByRemedy.set(remedy, ids);
  }
  return [...idsByRemedy].map(([remedy, ids]) =>
    gap('missing-version', `No version could be worked out for ${listSome(ids)} in ${path}. ${remedy}.`),
  );
}
