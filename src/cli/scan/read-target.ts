import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, relative, sep } from 'node:path';
import type { SkippedFile, SourceFile } from '../../core/model/audit-request.js';
import type { Warning } from '../../core/model/audit-result.js';
import { collectFiles, type CollectedFiles } from '../../core/audit/collect-files.js';
import { isProjectFile } from '../../core/ecosystems/nuget/definition.js';
import { FILE_RULES } from '../../core/audit/parse-manifest.js';
import { Failure } from '../../core/model/errors.js';
import { decodeText } from '../../core/model/decode-text.js';
import { listSome } from '../../core/model/excerpt.js';
import { confinementOf, findPolicyFile } from '../../core/policy/find-policy-file.js';
import { GIT_LIMITS } from '../../upstream/git/git-limits.js';
import { say } from '../terminal.js';
import { foldersUpToBuildRoot, foldersUpToCheckout } from './checkout.js';
import { entriesOnDisk, readBytes } from './disk-entries.js';
import { Exclusions } from './exclusions.js';

const MSBUILD_FILE = /\.(?:props|targets)$/i;

/** The body of an audit of a tree. */
export interface TreeRequest {
  readonly manifests: readonly SourceFile[];
  readonly files?: readonly SourceFile[];
  readonly skipped?: readonly SkippedFile[];
}

export interface Target {
  readonly request: TreeRequest;
  /** The folder that was named, or that of the file. */
  readonly folder: string;
  /** The root of the git checkout around it. */
  readonly checkout?: string;
  /** Leads from the checkout's root to where the request's paths begin. Empty, or with a final slash. */
  readonly prefix: string;
  /** What `--exclude` left out, with paths as in the request. */
  readonly excluded: readonly string[];
  /** Where the files lie in the checkout, or else in the working folder. A stored scan needs it to tell files apart. */
  readonly location: { readonly pathPrefix?: string; readonly scannedFolder?: string };
  readonly hasPolicy: boolean;
  readonly warnings: readonly Warning[];
}

/** Reads a file that the user named on the command line. */
export function readNamedFile(path: string): SourceFile {
  const bytes = readBytes(path);
  if ('reason' in bytes) throw new Failure('invalid', `${path} cannot be used, because ${bytes.reason}.`);
  return { path, content: decodeText(bytes) };
}

/** Reads a folder's tree or one manifest, with what applies to it from the folders above in its checkout. */
export async function readTarget(path: string, exclude: readonly string[] = []): Promise<Target> {
  if (!existsSync(path)) throw new Failure('invalid', `${path} does not exist.`);
  const isFolder = statSync(path).isDirectory();
  const folder = realpathSync(isFolder ? path : dirname(path));
  const exclusions = new Exclusions(exclude);
  const own = isFolder ? await readFolder(folder, exclusions) : await readOneManifest(path, folder);
  for (const pattern of exclusions.unusedPatterns) say(`--exclude ${pattern} left nothing out.`);
  if (isFolder && !own.manifests.some((file) => FILE_RULES.roleOf(file.path) === 'manifest')) {
    const unread = own.skipped.map((each) => `${each.path} (${each.reason})`);
    const rest = unread.length > 0 ? ` that can be read; skipped: ${listSome(unread)}` : '';
    throw new Failure('invalid', `${folder} holds no npm or .NET manifest${rest}.`);
  }

  const inCheckout = foldersUpToCheckout(folder);
  const checkout = inCheckout.at(-1);
  const hasProject = own.manifests.some((file) => isProjectFile(file.path));
  const upwards = checkout || !hasProject ? inCheckout : foldersUpToBuildRoot(folder);
  const above = await Promise.all(upwards.slice(1).map(async (at) => ({ at, ...(await readFilesIn(at)) })));
  // MSBuild reads Directory.Build.props and similar files from above a project, so the tree then begins further up.
  const fromAbove = hasProject ? above : [];
  const builds = <T extends { path: string }>(items: readonly T[]): T[] =>
    items.filter((each) => MSBUILD_FILE.test(each.path));
  const widens = fromAbove.some(({ files, skipped }) => builds([...files, ...skipped]).length > 0);
  const base = (widens && upwards.at(-1)) || folder;
  const placed = <T extends { path: string }>(at: string, items: readonly T[]): T[] =>
    items.map((each) => ({ ...each, path: prefixOf(base, at) + each.path }));

  const manifests = placed(folder, own.manifests);
  const files = [...placed(folder, own.files), ...fromAbove.flatMap((each) => placed(each.at, builds(each.files)))];
  const skipped = [
    ...placed(folder, own.skipped),
    ...fromAbove.flatMap((each) => placed(each.at, builds(each.skipped))),
  ];

  const warnings = exclusions.warnings;
  let policy = policyAmong([...manifests, ...files], skipped);
  for (const each of checkout ? above : []) {
    if (
      policy &&
      confinementOf(
        policy,
        manifests.map((file) => file.path),
      ) === undefined
    )
      break;
    const inherited = policyAmong(each.files, each.skipped);
    if (!inherited) continue;
    files.push((policy = { path: inherited.path, content: inherited.content }));
    if (inherited.conflicting?.length)
      files.push(...each.files.filter((file) => inherited.conflicting?.includes(file.path)));
    const message = `The policy is ${prefixOf(folder, each.at)}${inherited.path}.`;
    warnings.push({ code: 'policy-above', message });
  }

  const request = { manifests, ...(files.length > 0 && { files }), ...(skipped.length > 0 && { skipped }) };
  const prefix = checkout ? prefixOf(checkout, base) : '';
  const root = checkout ?? realpathSync('.');
  const location =
    prefixOf(root, base).startsWith('../') || isAbsolute(relative(root, base))
      ? {}
      : { pathPrefix: `./${prefixOf(root, base)}`, ...(isFolder && { scannedFolder: `./${prefixOf(root, folder)}` }) };
  const excluded = exclusions.excluded.map((each) => prefixOf(base, folder) + each);
  return { request, folder, checkout, prefix, excluded, hasPolicy: policy !== undefined, location, warnings };
}

async function readFolder(root: string, exclusions: Exclusions): Promise<Required<TreeRequest>> {
  const { files, skipped } = await collect(root, exclusions.test, true);
  return { manifests: files, files: [], skipped };
}

async function readOneManifest(path: string, folder: string): Promise<Required<TreeRequest>> {
  const manifest = { ...readNamedFile(path), path: basename(path) };
  const { files, skipped } = await readFilesIn(folder);
  return {
    manifests: [manifest],
    files: files.filter((each) => each.path !== manifest.path),
    skipped: skipped.filter((each) => each.path !== manifest.path && FILE_RULES.roleOf(each.path) === 'companion'),
  };
}

function readFilesIn(folder: string): Promise<CollectedFiles> {
  return collect(folder, () => false, false);
}

function collect(root: string, excludes: (path: string) => boolean, deep: boolean): Promise<CollectedFiles> {
  const entries = entriesOnDisk({ root, excludes });
  if ('reason' in entries) throw new Failure('invalid', `${root} cannot be scanned, because ${entries.reason}.`);
  const tooLarge = (cause: string): Failure =>
    new Failure('too-large', `${root} is too large: ${cause}. Scan its folders apart, or use --exclude.`);
  return collectFiles(deep ? entries : entries.filter((entry) => 'read' in entry), GIT_LIMITS, tooLarge);
}

function policyAmong(files: readonly SourceFile[], skipped: readonly SkippedFile[]): ReturnType<typeof findPolicyFile> {
  const policy = findPolicyFile([...files, ...skipped.map(({ path }) => ({ path, content: '' }))]);
  const missed = skipped.find(({ path }) => path === policy?.path);
  if (missed) throw new Failure('invalid', `The policy ${missed.path} cannot be used, because ${missed.reason}.`);
  return policy;
}

function prefixOf(from: string, to: string): string {
  return from === to ? '' : `${relative(from, to).replaceAll(sep, '/')}/`;
}
