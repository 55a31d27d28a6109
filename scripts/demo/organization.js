import { bodyOf } from '../../test/support/people.js';
import { ADMIN } from '../../test/support/service.js';
import { startReceiver } from '../../test/support/webhook-receiver.js';

/** Members, keys and webhooks. Like each story, it gives a function that plays one week. */
export async function organizationStory({ session, keep }) {
  const post = async (path, body) => bodyOf(await session.post(path, body));
  for (const role of ['member', 'viewer']) {
    await post('/api/members', { email: `${role}@example.test`, role, password: ADMIN.password });
  }
  await post('/api/api-keys', { name: 'Build pipeline', scopes: ['projects.scan', 'projects.read'] });
  await post('/api/api-keys', { name: 'Release gate', scopes: ['pentest.run', 'pentest.read'] });

  const receiver = keep(await startReceiver());
  await receiver.hook(session, { name: 'Release board', events: ['scan.completed', 'pentest.completed'] });
  await receiver.hook(session, {
    name: 'Security channel',
    type: 'slack',
    events: ['vulnerability.detected', 'policy.failed'],
    answer: (response, count) => response.writeHead(count % 4 === 0 ? 503 : 200).end(),
  });
  const broken = await receiver.hook(session, {
    name: 'Ticket bridge',
    events: ['policy.failed'],
    answer: (response) => response.writeHead(500).end(),
  });

  return async (week) => {
    if (week === 6) bodyOf(await broken.test());
  };
}
