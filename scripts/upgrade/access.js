import { bodyOf, createOrganization, PASSWORD } from '../../test/support/people.js';
import { ADMIN } from '../../test/support/service.js';
import { FAR_AHEAD, lockWith } from './projects.js';

/** Members, keys and a second organization. Gives what each of them signs in with. */
export async function storeAccess({ service, admin }, projects, targets) {
  const people = [{ email: ADMIN.email, password: ADMIN.password, role: 'owner' }];
  for (const role of ['member', 'viewer']) {
    people.push({ email: `${role}@example.test`, password: `the password of the ${role}`, role });
    bodyOf(await admin.post('/api/members', people.at(-1)));
  }

  const createKey = async (fields) => bodyOf(await admin.post('/api/api-keys', fields));
  const narrowed = await createKey({
    name: 'Narrowed',
    scopes: ['projects.read', 'projects.scan', 'pentest.read'],
    projectIds: [projects.uploaded],
    targetIds: [targets.blog],
    expiresAt: FAR_AHEAD,
  });
  const revoked = await createKey({ name: 'Revoked', scopes: ['projects.read'] });
  bodyOf(await admin.delete(`/api/api-keys/${revoked.id}`));

  const other = await createOrganization(service);
  people.push({ email: other.email, password: PASSWORD, role: 'owner' });
  const manifest = { filename: 'package-lock.json', content: lockWith(['template']) };
  const { id } = bodyOf(await other.key.post('/api/projects', { name: 'linked', manifest }));
  bodyOf(await other.key.post(`/api/projects/${id}/scan`));

  const otherKey = other.key.headers.authorization.replace('Bearer ', '');
  return { people, keys: { admin: ADMIN.key, narrowed: narrowed.key, revoked: revoked.key, other: otherKey } };
}
