import { collectFiles } from '../../audit/collect-files.js';
import { readYaml } from '../../model/read-yaml.js';

const YARNRC = `npmAuthToken: s3cret
catalog:
  # npmAuthToken: s3cret
  a: 1.0.0

# A comment does not end the catalog.
  b: ^2
npmScopes:
  acme:
    npmAuthToken: s3cret
"catalogs": {
  old: {a: 0.1.0} }
`;

it.each([
  [YARNRC, { catalog: { a: '1.0.0', b: '^2' }, catalogs: { old: { a: '0.1.0' } } }],
  [`\uFEFFcatalog:\r\n  a: 1.0.0\r\nnpmAuthIdent: me:s3cret\r\n`, { catalog: { a: '1.0.0' } }],
  ['npmAuthToken: s3cret', undefined],
])('takes only the catalogs from a .yarnrc.yml that a walk finds (%#)', async (text, catalogs) => {
  const limits = { entries: 10, fileBytes: 1000, textBytes: 1000 };
  const { files } = await collectFiles([{ name: '.yarnrc.yml', read: () => Buffer.from(text) }], limits, Error);
  expect(files[0].content).not.toContain('s3cret');
  expect(readYaml(files[0]).documents[0]).toEqual(catalogs);
});
