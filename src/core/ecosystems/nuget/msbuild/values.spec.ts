import { FileTree } from '../../../model/file-tree.js';
import { Workspace } from './workspace.js';

it('refuses the projects of a request that together take too much, though each is within its own budget', () => {
  const evaluate = (tree, path) => new Workspace(tree, path).budget.spend(390_000_000);
  const tree = new FileTree([]);
  for (let at = 0; at < 51; at += 1) evaluate(tree, 'early.csproj');
  expect(() => evaluate(tree, 'late.csproj')).toThrow(
    'late.csproj cannot be evaluated: the projects take too many steps',
  );
  expect(() => evaluate(new FileTree([]), 'another.csproj')).not.toThrow();
});
