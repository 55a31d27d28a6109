import { failure, fieldOf, packagesOf, warningsOf } from '../../../test/support/core-audit.js';
import { auditTree, reportOf } from '../../../test/support/core-tree.js';

const bom = (body) => `<?xml version="1.0"?>\n<bom xmlns="http://cyclonedx.org/schema/bom/1.6">${body}</bom>`;
const DOCUMENT = bom(`
  <metadata>
    <tools><components><component><name>tool</name><purl>pkg:nuget/Tool@1.0.0</purl></component></components></tools>
    <component type="application" bom-ref="app"><name>Shop</name></component>
  </metadata>
  <components>
    <component type="library" bom-ref="a">
      <name>A</name><scope>required</scope><licenses><license><id>MIT</id></license></licenses>
      <purl>pkg:nuget/A@1.0.0?a=1&amp;b=2</purl>
      <pedigree><ancestors><component><purl>pkg:nuget/Old@1.0.0</purl></component></ancestors></pedigree>
      <components>
        <component bom-ref="b"><version>2.0.0</version><scope>excluded</scope><purl><![CDATA[pkg:npm/b]]></purl></component>
      </components>
    </component>
    <component><purl>pkg:nuget/runtimepack.Microsoft.NETCore.App.Runtime.win-x64@8.0.1</purl></component>
  </components>
  <dependencies><dependency ref="app"><dependency ref="a"><dependency ref="b"/></dependency></dependency></dependencies>`);

it('reads components, scopes, licences, lines and a nested graph, under any name', async () => {
  const result = await auditTree({ 'inventory.txt': DOCUMENT });
  expect(packagesOf(result)).toEqual(['b@2.0.0', 'A@1.0.0', 'Microsoft.NETCore.App.Runtime.win-x64@8.0.1']);
  expect(fieldOf(result, 'dev')).toMatchObject({ A: false, b: true });
  expect(reportOf(result, 'A')).toMatchObject({ license: 'MIT', direct: true, sources: [{ line: 10 }] });
  expect(reportOf(result, 'b').paths).toEqual([['A@1.0.0', 'b@2.0.0']]);
  expect(result.complete).toBe(true);
});

it('reads a document with a namespace prefix, after a long comment', async () => {
  const prefixed = DOCUMENT.replace(/<(\/?)(?=[a-z])/g, '<$1c:').replace('xmlns=', 'xmlns:c=');
  const result = await auditTree({ 'bom.xml': prefixed.replace('?>', `?><!--${' '.repeat(5000)}-->`) });
  expect(result.packageCount).toBe(3);
});

it('believes a composition that says packages are missing', async () => {
  const body = '<components/><compositions><composition><aggregate>incomplete</aggregate></composition></compositions>';
  expect(warningsOf(await auditTree({ 'bom.xml': bom(body) }))).toContain('sbom-incomplete');
});

it.each([
  [bom(''), /no "components"/],
  [DOCUMENT.slice(0, -20), /not valid XML/],
  ['<html/>', /root element is <html>/],
])('refuses a document of another shape', async (content, message) => {
  await expect(auditTree({ 'app.cdx.xml': content })).rejects.toMatchObject(failure('invalid', message));
});
