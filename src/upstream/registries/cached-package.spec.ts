import { CachedPackage } from './cached-package.js';
import { packageRecord } from './package-record.js';

const facts = (license) => ({ license, deprecated: null });
const LICENSES = { '1.0.0': 'MIT', '11.0.0': 'MIT', '2.0.0': 'ISC' };
const current = packageRecord('2.0.0', new Map(Object.entries(LICENSES).map(([key, id]) => [key, facts(id)])));
const withArrays = {
  latestVersion: '2.0.0',
  groups: [
    { ...facts('MIT'), versions: ['1.0.0', '11.0.0'] },
    { ...facts('ISC'), versions: ['2.0.0'] },
  ],
};

test.each([current, withArrays])('finds whole versions only, before and after it indexes them', (record) => {
  const cachedPackage = () => new CachedPackage(record, 0, { versionKey: (version) => version });
  const indexed = cachedPackage();
  for (let search = 0; search < 10; search += 1) indexed.lasting('1.0.0');
  for (const version of [...Object.keys(LICENSES), '1.0', '0.0', '', '1.0.0,11.0.0']) {
    expect(cachedPackage().lasting(version)?.facts.license).toBe(LICENSES[version]);
    expect(indexed.lasting(version)?.facts.license).toBe(LICENSES[version]);
  }
});
