import { failure } from '../../../../test/support/core-audit.js';
import {
  BUN,
  NPM_GRAPH,
  PACKAGE_JSON,
  PNPM_9,
  YARN_BERRY,
  YARN_CLASSIC,
} from '../../../../test/support/lockfile-samples.js';
import { parsedGraph } from '../../../../test/support/parsed-graph.js';

const files = { 'package.json': PACKAGE_JSON };

describe.each([
  ['classic yarn.lock', 'yarn.lock', YARN_CLASSIC, 7, ['v1', 'v2'], ['u@4:', 'x@4:']],
  ['berry yarn.lock', 'yarn.lock', YARN_BERRY, 7, ['version: 8', 'version: 99'], ['"u@npm:4":', '"x@npm:4":']],
  ['pnpm-lock.yaml', 'pnpm-lock.yaml', PNPM_9, 10, ["'9.0'", "'99.0'"], ['  u@4.0.0(', '  x@4.0.0(']],
  ['bun.lock', 'bun.lock', BUN, 6, ['": 1,', '": 99,'], ['"tool/u"', '"a/u"']],
])('%s', (_name, path, text, lineOfA, toFuture, loseU) => {
  it.each(['\n', '\r\n'])('gives the graph, real names, dev by reachability and lines, with %j', async (end) => {
    const parsed = await parsedGraph(path, text.replaceAll('\n', end), { files });
    expect(parsed).toMatchObject({ graph: NPM_GRAPH, unresolved: [], gaps: [] });
    expect(parsed.keys).toHaveLength(4);
    expect(parsed.lines['a@1.0.0']).toBe(lineOfA);
    expect(parsed.field((each) => each.integrity)['a@1.0.0']).toBe(text === YARN_BERRY ? undefined : 'sha512-AAAA');
  });

  it('reads a future version, but not as complete', async () => {
    const { keys, gaps } = await parsedGraph(path, text.replace(...toFuture));
    expect(keys).toHaveLength(4);
    expect(gaps).toEqual([expect.stringMatching(/^unknown-lockfile-version/)]);
  });

  it('names a required package that it lacks', async () => {
    const content = text.replace(...loseU).replace('optionalDependencies:\n    u', 'dependencies2:\n    u');
    const { gaps } = await parsedGraph(path, content.replace('\n  dependencies2:', ''), { files });
    expect(gaps).toEqual([expect.stringMatching(/^lockfile-out-of-date.*require: u\./)]);
  });

  it('loses only the entry that is bad', async () => {
    const { keys, unresolved } = await parsedGraph(path, text.replaceAll('4.0.0', 'four'));
    expect(keys).toHaveLength(3);
    expect(unresolved).toEqual(['u invalid']);
  });

  it.each([{ a: '^2.0.0' }, { added: '1' }])('is out of date beside a package.json with %j', async (dependencies) => {
    const { gaps } = await parsedGraph(path, text, { files: { 'package.json': { dependencies } } });
    expect(gaps).toEqual([expect.stringContaining(`: ${Object.keys(dependencies)[0]}.`)]);
  });

  it('refuses a merge conflict', async () => {
    const content = text.replace('\n', '\n<<<<<<< HEAD\n=======\n>>>>>>> other\n');
    await expect(parsedGraph(path, content)).rejects.toMatchObject(failure('invalid', /merge conflict at line 2/));
  });

  it.each(['{}', '[]', '# nothing', 'hello', 'name: app', '{"lockfileVersion": 9}'])('refuses %s', async (content) => {
    await expect(parsedGraph(path, content)).rejects.toMatchObject(failure('invalid', path));
  });
});
