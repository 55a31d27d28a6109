// The dashboard's file picker uses this module too, so it must not depend on Node or on a parser.
import { pathMatcher } from '../../model/file-patterns.js';
import { findTooDeep } from '../../model/json-scan.js';
import { LIMITS } from '../../model/limits.js';

export const isRestoreOutput = pathMatcher(['obj/project.assets.json', 'obj/*/project.assets.json']);

/** `true` keeps a value whole, and `*` stands for every key or item. */
type Shape = true | { readonly [key: string]: Shape };

const READ: Shape = {
  version: true,
  targets: { '*': { '*': { type: true, dependencies: true } } },
  projectFileDependencyGroups: true,
  centralTransitiveDependencyGroups: { '*': { '*': { version: true } } },
  project: {
    restore: { projectPath: true, outputPath: true },
    frameworks: { '*': { framework: true, targetAlias: true, dependencies: true, downloadDependencies: true } },
  },
  logs: { '*': { code: true, level: true, warningLevel: true } },
};

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

function pick(value: unknown, shape: Shape): unknown {
  if (shape === true || !isObject(value)) return value;
  if (Array.isArray(value)) return value.map((item) => pick(item, shape['*'] ?? true));
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, each]) => {
      const inner = Object.hasOwn(shape, key) ? shape[key] : shape['*'];
      return inner ? [[key, pick(each, inner)]] : [];
    }),
  );
}

/**
 * Cuts an assets file down to what the audit reads; most of the file lists what is inside each package. A hash is kept
 * only if it is not in `hashed`, since the projects of a tree mostly share their packages.
 */
export function trimAssets(content: string, hashed: Set<string>): string {
  let assets: unknown;
  try {
    assets = findTooDeep(content, LIMITS.nesting) === undefined ? JSON.parse(content) : undefined;
  } catch {
    // The parser says what is wrong with the file.
  }
  if (!isObject(assets) || Array.isArray(assets)) return content;
  const fresh = Object.entries(isObject(assets.libraries) ? assets.libraries : {}).filter(([key]) => !hashed.has(key));
  for (const [key] of fresh) hashed.add(key);
  const libraries = pick(Object.fromEntries(fresh), { '*': { sha512: true } });
  return JSON.stringify(Object.assign({ libraries }, pick(assets, READ)));
}
