import { collectFiles } from './collect-files.js';
import { FILE_RULES } from './parse-manifest.js';

const SOURCE = ['App/App.csproj', 'bin/package-lock.json', 'packages/obj/package.json', 'App/web/bin/yarn.lock'];
const BUILT = ['App/obj/project.assets.json', 'App/Bin/Debug/package.json'];
const PATHS = [...BUILT, ...SOURCE];

function entriesOf(paths) {
  return [...new Set(paths.map((path) => path.split('/')[0]))].map((name) => {
    const inside = paths.filter((path) => path.startsWith(`${name}/`)).map((path) => path.slice(name.length + 1));
    return inside.length > 0 ? { name, list: () => entriesOf(inside) } : { name, read: () => Buffer.from('{}') };
  });
}

it('walks into bin and obj unless a .NET project lies beside them', async () => {
  const { files } = await collectFiles(entriesOf(PATHS), { entries: 99, fileBytes: 99, textBytes: 99 }, Error);
  expect(files.map(({ path }) => path).sort()).toEqual(SOURCE.toSorted());
});

it('tells the same build output in a flat list', () => {
  expect(PATHS.filter(FILE_RULES.buildOutputTest(PATHS))).toEqual(BUILT);
});
