import { Exclusions } from './exclusions.js';

it.each([
  ['.*', '.cache', true],
  ['.*', '.service.yml', false],
  ['**/*.yaml', '.service.yaml', false],
  ['.service.yml', '.service.yml', true],
  ['vendor/*', 'vendor/.service.yml', true],
  ['.service.y[m]l', '.service.yml', false],
  ['{docs,examples}', 'examples', true],
  ['{docs,examples}', 'web/docs', true],
  ['{docs,examples}', 'src', false],
  ['packages/{a,b}/test', 'packages/b/test', true],
  ['fixtures', '.github/a/fixtures', true],
  ['fixtures/', 'a/fixtures', true],
  ['fixtures', 'my-fixtures', false],
  ['/fixtures', 'fixtures', true],
  ['./fixtures', 'a/fixtures', false],
  ['test/old', 'web/test/old', false],
  ['test\\old', 'test/old', true],
  ['**/old', 'old', true],
  ['web/**/*.csproj', 'web/a/.b/C.csproj', true],
  ['web/*.csproj', 'web/a/C.csproj', false],
  ['v?', 'api/v1', true],
  ['[Tt]ests', 'api/Tests', true],
  ['app/[id]', 'app/[id]', true],
  ['(shop)', 'app/(shop)', true],
  ['(shop)', 'app/shop', false],
  ['c++', 'lib/c++', true],
  ['@acme/*', '@acme/ui', true],
  ['a|b', 'a', false],
  ['!web/src', 'api', false],
  ['/', 'api', false],
  ['.', 'api', false],
  ['.//', 'api', false],
  ['{docs', 'api', false],
])('%s leaves out %s: %s', (pattern, path, isLeft) => expect(new Exclusions([pattern]).test(path)).toBe(isLeft));

it('names the patterns that left nothing out', () => {
  const exclusions = new Exclusions(['docs', 'd*', 'exmaples']);
  expect(['docs', 'examples'].filter(exclusions.test)).toEqual(['docs']);
  expect(exclusions.unusedPatterns).toEqual(['exmaples']);
});
