import { jsonText, packagesOf } from '../../../test/support/core-audit.js';
import { auditManifests, searchTree } from '../../../test/support/core-tree.js';

const SAMPLES = {
  'paket.lock': 'GROUP Build\nNUGET\n  remote: feed\n    a (1.0)\n',
  'paket.dependencies': 'source feed\n\nnuget a 1.0\n',
  'deno.lock': { version: '5', specifiers: { 'npm:a@1': '1.0.0' }, npm: { 'a@1.0.0': {} } },
  'deno.json': { imports: { a: 'npm:a@1.0.0' } },
  'libman.json': { defaultProvider: 'unpkg', libraries: [{ library: 'a@1.0.0' }] },
  'dotnet-tools.json': { tools: { a: { version: '1.0.0' } } },
  'build.fsx': 'open System\n#r "nuget: a, 1.0"\n',
  'app.deps.json': { libraries: { 'a/1.0.0': { type: 'package' } } },
  'bom.xml': `<bom xmlns="http://cyclonedx.org/schema/bom/1.6">\n<components>\n<component><purl>pkg:npm/a@1.0.0</purl></component></components></bom>`,
};
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const SAVED = [
  (text) => `\uFEFF${text}`,
  (text) => text.replaceAll('\n', '\r\n'),
  utf16,
  (text) => utf16(text).swap16(),
];

async function read(path, content) {
  const result = await auditManifests((await searchTree({ [path]: content })).files);
  return [packagesOf(result), result.reports[0].sources[0].line, result.complete];
}

it.each(Object.entries(SAMPLES))('reads %s alike however it is saved', async (path, sample) => {
  const text = jsonText(sample);
  const clean = await read(path, text);
  expect(clean).toEqual([['a@1.0.0'], expect.any(Number), expect.any(Boolean)]);
  for (const save of SAVED) expect(await read(path, save(text))).toEqual(clean);
  expect(await read(path.toUpperCase(), text)).toEqual(clean);
});
