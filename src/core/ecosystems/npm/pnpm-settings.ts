// Compares the overrides and catalogs that a pnpm project declares with those that its lockfile was written under.
import { isJsonObject, type JsonObject } from '../../model/read-json.js';
import { wildcardTest } from '../../model/wildcards.js';
import { catalogsIn } from './catalogs.js';
import { specifierText } from './declarations.js';
import type { LockBuilder } from './lock-builder.js';
import { packagesByName } from './lock-comparison.js';
import type { LockedProject } from './locked-project.js';
import { Overrides, pnpmOverrides, selectionOf } from './overrides.js';

const MAX_IGNORED_PATTERNS = 100;
const objectOr = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});

export function readPnpmSettings({ comparison, project, nodes }: LockBuilder, lock: JsonObject): void {
  const { root } = project;
  const workspace = project.rush ? rushSettings(project) : project.settingsBeside('pnpm-workspace.yaml');
  const recorded = pnpmOverrides(lock.overrides);
  comparison.installsPeers = objectOr(lock.settings).autoInstallPeers === 'true';
  comparison.catalogs = catalogsIn(workspace, lock);
  comparison.overrides = new Overrides(recorded);

  const inPackageJson = { ...objectOr(root?.resolutions), ...objectOr(objectOr(root?.pnpm).overrides) };
  // From version 11, pnpm reads no settings from package.json.
  const major = Number(/^pnpm@(\d+)/.exec(specifierText(root?.packageManager))?.[1] ?? 0);
  const inWorkspace = objectOr(workspace?.overrides);
  const inForce = pnpmOverrides(major >= 11 ? inWorkspace : { ...inPackageJson, ...inWorkspace }, root);
  const known = inForce.filter(({ specifier }) => !specifier.startsWith('$'));
  const unrecorded = comparison.unrecorded(known, recorded, catalogsIn(lock));
  comparison.checkNewOverrides(unrecorded, nodes);

  // A hook or a plugin may add overrides, and so may a pnpm-workspace.yaml that is not part of the audit.
  const seesAll = root && (workspace || (project.isInTree && Object.keys(objectOr(lock.importers)).length <= 1));
  if (!seesAll || lock.pnpmfileChecksum !== undefined || workspace?.configDependencies) return;
  const declared = new Set(pnpmOverrides({ ...inPackageJson, ...inWorkspace }).map(selectionOf));
  const removed = recorded.filter((each) => !declared.has(selectionOf(each)));
  if (removed.length === 0) return;
  comparison.overrides = new Overrides(recorded.filter((each) => declared.has(selectionOf(each))));
  const locked = packagesByName(nodes);
  // What an override dropped or replaced with another package is not locked under its name.
  const hadEffect = (name: string, specifier: string): boolean => locked.has(name) || !/^[\d^~<>=]/.test(specifier);
  for (const { name, specifier } of removed) if (hadEffect(name, specifier)) comparison.ignoresOverride(name);
}

/** Rush writes pnpm's settings from the pnpm-config.json of the subspace, or else from that of the repository. */
function rushSettings(project: LockedProject): JsonObject {
  const config =
    project.settingsBeside('pnpm-config.json') ??
    project.settings(`${project.rush?.root}common/config/rush/pnpm-config.json`);
  return { overrides: config?.globalOverrides, catalogs: config?.globalCatalogs };
}

/** Makes the test for an optional dependency that `ignoredOptionalDependencies` keeps out of the lockfile. */
export function ignoredOptionalTest(lock: JsonObject): (manifest: JsonObject, name: string) => boolean {
  const listed = Array.isArray(lock.ignoredOptionalDependencies) ? lock.ignoredOptionalDependencies : [];
  // Here `*` also matches the slash after a scope.
  const flat = (name: unknown): string => specifierText(name).slice(0, 256).replaceAll('/', '+');
  const tests = listed.slice(0, MAX_IGNORED_PATTERNS).map((pattern) => wildcardTest(flat(pattern)));
  return ({ optionalDependencies }, name) =>
    Object.hasOwn(objectOr(optionalDependencies), name) && tests.some((test) => test([flat(name)]));
}
