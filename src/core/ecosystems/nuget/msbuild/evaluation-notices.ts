import { listSome } from '../../../model/excerpt.js';
import { baseName } from '../../../model/file-tree.js';
import type { Notice } from '../../../model/manifest.js';
import type { Evaluation } from './evaluate-project.js';
import type { PackageItem } from './package-items.js';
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
        `${path} imports files that were not sent and may add packages: ${listSome(imports)}. Send them in files.`,
      ),
    );
  }
  const sdks = evaluations.flatMap(({ foreignSdks }) => [...foreignSdks]);
  if (sdks.length > 0) {
    notices.push(
      gap(
        'unknown-sdk',
        `The packages that the SDK ${listSome(sdks)} adds to ${path} were not checked. Send packages.lock.json or obj/project.assets.json instead.`,
      ),
    );
  }
  return notices;
}

export function missingProjectsNotice(path: string, missing: readonly string[]): Notice {
  return gap(
    'missing-project',
    `${path} references projects that were not sent, so their packages were not checked: ${listSome(missing)}. Send them in files.`,
  );
}

/** What to do about a reference whose version could not be worked out. */
function remedyFor({ written }: PackageItem, { imported, missingImports, properties }: Evaluation): string {
  const wasRead = (name: string): boolean => [...imported].some((path) => sameText(baseName(path), name));
  if (missingImports.size > 0) return `Send ${listSome([...missingImports])} in files`;
  if (written !== '') {
    return wasRead('Directory.Build.props')
      ? 'Send the file that defines its properties in files, or send packages.lock.json instead'
      : 'Send Directory.Build.props, or whichever file defines its properties, in files';
  }
  if (!wasRead('Directory.Packages.props')) {
    return 'Send Directory.Packages.props, or the Directory.Build.targets that sets versions, in files';
  }
  return properties.get('ManagePackageVersionsCentrally').some((each) => sameText(each, 'true'))
    ? 'Add a PackageVersion to Directory.Packages.props'
    : 'Directory.Packages.props applies only once ManagePackageVersionsCentrally is true: send the Directory.Build.props that sets it in files';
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
