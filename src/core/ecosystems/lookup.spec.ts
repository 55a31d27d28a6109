import { nameKey, purlOf } from './lookup.js';

it.each([
  ['npm', 'lodash', '4.17.21', 'pkg:npm/lodash@4.17.21'],
  ['npm', '@babel/core', '7.0.0-rc.1', 'pkg:npm/%40babel/core@7.0.0-rc.1'],
  ['npm', 'JSONStream', '1.0.0', 'pkg:npm/JSONStream@1.0.0'],
  ['npm', 'é(!)', '1.0.0+5', 'pkg:npm/%C3%A9%28%21%29@1.0.0%2B5'],
  ['nuget', 'Newtonsoft.Json', '13.0.1', 'pkg:nuget/Newtonsoft.Json@13.0.1'],
])('writes %s %s %s as %s', (ecosystem, name, version, purl) => {
  expect(purlOf({ ecosystem, name, version })).toBe(purl);
});

it('compares NuGet ids without letter case and npm names with it', () => {
  expect(nameKey('nuget', 'Newtonsoft.Json')).toBe(nameKey('nuget', 'NEWTONSOFT.JSON'));
  expect(nameKey('npm', 'JSONStream')).not.toBe(nameKey('npm', 'jsonstream'));
});
