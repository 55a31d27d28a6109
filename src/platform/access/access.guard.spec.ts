import 'reflect-metadata';
import { Failure } from '../../core/model/errors.js';
import { Endpoint } from '../http/endpoint.js';
import { AccessGuard } from './access.guard.js';
import { SCOPES } from './scopes.js';

function ask(access, scopes, caller = { kind: 'key' }) {
  const route = { handle() {} };
  if (access) Endpoint({ summary: 'A route', access })(route, 'handle', { value: route.handle });
  const identify = async () => {
    if (!scopes) throw new Failure('unauthorized', 'No key.');
    return { scopes, ...caller };
  };
  const context = { getHandler: () => route.handle, switchToHttp: () => ({ getRequest: () => ({}) }) };
  return new AccessGuard({ identify }).canActivate(context).catch((failure) => failure.kind);
}

test('a route that declares no access is closed even to a caller with every scope', async () => {
  expect(await ask(undefined, SCOPES)).toBe('forbidden');
});

test.each([
  ['public', undefined, true],
  ['authenticated', undefined, 'unauthorized'],
  ['authenticated', [], true],
  ['audit.run', undefined, 'unauthorized'],
  ['audit.run', ['org.admin'], 'forbidden'],
  ['audit.run', ['audit.run'], true],
  [['projects.read', 'projects.scan'], ['projects.scan'], true],
  [['projects.read', 'projects.scan'], ['audit.run'], 'forbidden'],
  [[], SCOPES, 'forbidden'],
])('access %s with the scopes %j gives %s', async (access, scopes, expected) => {
  expect(await ask(access, scopes)).toBe(expected);
});

test.each([
  ['session', { kind: 'key' }, 'forbidden'],
  ['session', { kind: 'session' }, true],
  [{ session: 'pentest.read' }, { kind: 'key' }, 'forbidden'],
  [{ session: 'pentest.read' }, { kind: 'session' }, true],
  [{ session: 'pentest.run' }, { kind: 'session' }, 'forbidden'],
  ['instance-admin', { kind: 'session' }, 'forbidden'],
  ['instance-admin', { kind: 'session', instanceAdmin: true }, true],
])('access %j for %j gives %s', async (access, caller, expected) => {
  expect(await ask(access, ['pentest.read'], caller)).toBe(expected);
});
