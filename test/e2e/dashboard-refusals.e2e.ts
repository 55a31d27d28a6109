// The dashboard recognises these refusals by their words, so it is given the service's own.
import { errorOf } from '../../dashboard/src/api/error.js';
import { withRole } from '../support/people.js';
import { SharedService } from '../support/shared-service.js';

let service;
beforeAll(async () => {
  service = await SharedService.join();
});

const shown = ({ status, body }) => errorOf(status, body).message;
const ROLE = 'Your role does not allow this. An owner of your organization can change it.';

test('a missing scope is told as a limit of the role', async () => {
  const viewer = await withRole(service, 'viewer');
  expect(shown(await viewer.post('/api/projects', { name: 'refused' }))).toBe(ROLE);
});

test('a wrong CSRF token is told as a sign-in in another window', async () => {
  const answer = await service.session.post('/api/projects', { name: 'refused' }, { 'X-CSRF-Token': 'another' });
  expect(shown(answer)).toBe('Nothing was saved, because another window has signed in to a different account.');
});

test('a request without a session is told as the end of the session', async () => {
  expect(shown(await service.anonymous.get('/api/projects'))).toBe('The session has ended; sign in again.');
});
