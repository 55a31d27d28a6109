import { nameKey } from './ecosystem.js';

it('compares NuGet ids without letter case and npm names with it', () => {
  expect(nameKey('nuget', 'Newtonsoft.Json')).toBe(nameKey('nuget', 'NEWTONSOFT.JSON'));
  expect(nameKey('npm', 'JSONStream')).not.toBe(nameKey('npm', 'jsonstream'));
});
