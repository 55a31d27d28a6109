import { FileTree } from './file-tree.js';

const file = (path, content = path) => ({ path, content });

it('finds files by either slash and in any letter case', () => {
  const tree = new FileTree(file('.\\src\\App\\App.csproj'), [file('SRC/directory.build.props', '\uFEFFprops')]);
  expect(tree.manifest.path).toBe('src/App/App.csproj');
  expect(tree.beside(tree.manifest, '..\\Directory.Build.props')?.content).toBe('props');
  expect(tree.beside(tree.manifest, 'Directory.Build.props')).toBeUndefined();
});

it('prefers the exact spelling, and the manifest to a companion of its name', () => {
  const tree = new FileTree(file('a.props', 'manifest'), [file('A.props'), file('a.props')]);
  expect(tree.find('A.props')?.content).toBe('A.props');
  expect(tree.find('a.props')?.content).toBe('manifest');
});

it('does not take a file above the tree for one inside it', () => {
  const tree = new FileTree(file('package-lock.json'), [file('../package.json')]);
  expect(tree.beside(tree.manifest, 'package.json')).toBeUndefined();
});

it('refuses too many companions, and paths that are empty or too long', () => {
  const files = (length) => Array.from({ length }, (_, index) => file(`${index}.props`));
  expect(new FileTree(file('a'), files(2000)).find('1999.props')).toBeDefined();
  expect(() => new FileTree(file('a'), files(2001))).toThrow(/more than 2000 companion/);
  expect(() => new FileTree(file('./'))).toThrow(/no name/);
  expect(() => new FileTree(file('a'.repeat(1025)))).toThrow(/longer than/);
});
