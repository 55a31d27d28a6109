import type { DependencyGroup } from '../../../model/package-registry.js';
import { type Framework, nearest, parseFramework } from '../framework.js';
import type { Reference } from './graph.js';

/** The SDK's AssetTargetFallback, tried in this order. */
const FALLBACKS = ['net461', 'net462', 'net47', 'net471', 'net472', 'net48', 'net481'].flatMap(
  (name) => parseFramework(name) ?? [],
);

/** The dependencies of the one group that applies. Groups are never merged, not even the one without a framework. */
export function dependenciesFor(project: Framework, groups: readonly DependencyGroup[]): readonly Reference[] {
  const fallsBack = ['netcoreapp', 'netstandard'].includes(project.family) && project.version.major >= 2;
  for (const framework of fallsBack ? [project, ...FALLBACKS] : [project]) {
    const group = nearest(framework, groups, (each) => parseFramework(each.framework || 'any'));
    if (group) return group.dependencies;
  }
  return [];
}
