// More shapes like those of growing-inputs.ts, for the less common formats.
import { table, times } from './growing-inputs.js';

const lines = (count, make) => times(count, make).join('\n');
const paketLock = (body) => `NUGET\n  remote: feed\n${body}`;
const denoLock = (n, entry, more = {}) => ({
  version: '5',
  specifiers: table(n, (i) => [`npm:p${i}@1`, '1.0.0']),
  npm: table(n, (i) => [`p${i}@1.0.0`, entry(i)]),
  ...more,
});
const libman = (defaultProvider, n, library) => [
  { defaultProvider, libraries: times(n, (i) => ({ library: library(i) })) },
];
const bom = (body) => `<bom xmlns="http://cyclonedx.org/schema/bom/1.6">${body}</bom>`;

export const MORE_MANIFEST_SHAPES = {
  'deno.lock': {
    'a random graph': (n, pick) => [denoLock(n, () => ({ dependencies: times(3, () => `p${pick(n)}`) }))],
    members: (n) => [
      denoLock(n, () => ({}), { workspace: { members: table(n, (i) => [`w/${i}`, {}]) } }),
      table(n, (i) => [`w/${i}/package.json`, { dependencies: { [`p${i}`]: '^1.0.0' } }]),
    ],
    'versions of one package': (n) => [
      {
        version: '5',
        specifiers: table(n, (i) => [`npm:a@1.0.${i}`, `1.0.${i}`]),
        npm: table(n, (i) => [`a@1.0.${i}`, {}]),
      },
      { 'deno.json': { imports: table(n, (i) => [`a${i}`, `npm:a@2.0.${i}`]) } },
    ],
    'remote modules': (n) => [{ version: '5', remote: table(n, (i) => [`https://esm.sh/p${i}@1.0.0`, '']) }],
  },
  'deno.json': {
    imports: (n) => [{ imports: table(n, (i) => [`p${i}`, `npm:p${i}@1.0.0`]) }],
    scopes: (n) => [{ scopes: table(n, (i) => [`./${i}/`, { a: `npm:a@^1.0.${i}` }]) }],
  },
  'libman.json': {
    'npm packages': (n) => libman('unpkg', n, (i) => `p${i}@1.0.0`),
    'libraries of cdnjs': (n) => libman('cdnjs', n, (i) => `p${i}@1.0.0`),
  },
  'build.fsx': {
    references: (n) => [lines(n, (i) => `#r "nuget: p${i}, 1.0.0"`)],
    'references with no version': (n) => [lines(n, (i) => `#r "nuget: p${i}"`)],
  },
  'app.cdx.xml': {
    components: (n) => [
      bom(`<components>${lines(n, (i) => `<component><purl>pkg:npm/p${i}@1.0.0</purl></component>`)}</components>`),
    ],
    edges: (n) => [
      bom(
        `<components/><dependencies>${lines(n, (i) => `<dependency ref="a"><dependency ref="${i}"/></dependency>`)}</dependencies>`,
      ),
    ],
  },
  'paket.lock': {
    'a random graph': (n, pick) => [
      paketLock(lines(n, (i) => `    P${i} (1.0)\n${lines(3, () => `      P${pick(n)} (>= 1.0)`)}`)),
      { 'paket.dependencies': lines(n / 10, (i) => `nuget P${i} ~> 1.0`) },
    ],
    groups: (n) => [lines(n, (i) => `GROUP G${i}\n${paketLock(`    A (1.${i})`)}`)],
  },
  'paket.dependencies': {
    pins: (n) => [lines(n, (i) => `nuget P${i} 1.0`)],
    groups: (n) => [lines(n, (i) => `group G${i}\nnuget A >= 1.${i}`)],
  },
  'dotnet-tools.json': {
    tools: (n) => [{ tools: table(n, (i) => [`p${i}`, { version: '1.0.0' }]) }],
    'tools without versions': (n) => [{ tools: table(n, (i) => [`p${i}`, {}]) }],
  },
  'project.json': {
    dependencies: (n) => [{ dependencies: table(n, (i) => [`P${i}`, '1.0.0']), frameworks: {} }],
    frameworks: (n) => [{ frameworks: table(n, (i) => [`net${i}`, { dependencies: { A: `1.0.${i}` } }]) }],
  },
  'package.json5': {
    versions: (n) => [{ dependencies: table(n, (i) => [`p${i}`, '1.0.0']) }],
    ranges: (n) => [{ dependencies: table(n, (i) => [`p${i}`, '^1.0.0']) }],
  },
  'package.yaml': {
    versions: (n) => [`dependencies:\n${times(n, (i) => `  p${i}: 1.0.0\n`).join('')}`],
    ranges: (n) => [`dependencies:\n${times(n, (i) => `  p${i}: ^1.0.0\n`).join('')}`],
  },
  'App.deps.json': {
    'a random graph': (n, pick) => [
      {
        libraries: table(n, (i) => [`P${i}/1.0.0`, { type: i % 10 ? 'package' : 'project' }]),
        targets: { net: table(n, (i) => [`P${i}/1.0.0`, { dependencies: table(3, () => [`P${pick(n)}`, '1.0.0']) }]) },
      },
    ],
    targets: (n) => [{ libraries: {}, targets: table(n, (i) => [`t${i}`, { [`A/1.0.${i}`]: {} }]) }],
  },
};
