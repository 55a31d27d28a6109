// More shapes like those of growing-inputs.ts, for the formats of Deno, LibMan and Paket, and for .NET's tools and output.
import { table, times } from './growing-inputs.js';

const lines = (count, make) => times(count, make).join('\n');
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
};
