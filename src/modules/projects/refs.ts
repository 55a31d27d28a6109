import type { Project } from './project.entity.js';

/** `refs/heads/x` and `x` are one ref. */
export function shortRef(ref: string): string {
  return ref.replace(/^refs\/heads\/(?=.)/, '');
}

/** Undefined where the project follows the repository's own default branch. */
export function chosenRefOf({ defaultRef, repositoryBranch }: Project): string | undefined {
  const chosen = defaultRef ?? repositoryBranch ?? undefined;
  return chosen === 'HEAD' ? undefined : chosen;
}

export function defaultRefOf(project: Project): string {
  return chosenRefOf(project) ?? project.repositoryHead ?? 'main';
}

/** Git hosts serve one repository with and without a final slash or `.git`. */
export function repositoryAt(url: string | null): string | null {
  return url && new URL(url).href.replace(/(?:\.git)?\/?$/, '');
}
