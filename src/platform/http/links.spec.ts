import { Settings } from '../config/settings.js';
import { Links } from './links.js';

it.each([
  [{ HOST: '0.0.0.0' }, 'http://localhost:3000'],
  [{ HOST: '::', PORT: '8080' }, 'http://localhost:8080'],
  [{ HOST: '0:0:0:0:0:0:0:0' }, 'http://localhost:3000'],
  [{ HOST: '::1' }, 'http://[::1]:3000'],
  [{ HOST: '10.0.0.0' }, 'http://10.0.0.0:3000'],
  [{ HOST: '0.0.0.0', BASE_URL: 'https://lockwarden.example/' }, 'https://lockwarden.example'],
])('with %j, links to %s', (variables, base) => {
  expect(new Links(new Settings({ OFFLINE: 'true', ...variables })).project('1')).toBe(`${base}/projects/1`);
});
