import { authorizationFor } from './git-authorization.js';

it.each([
  ['github.com', 'ghs_1', 'x-access-token:ghs_1'],
  ['bitbucket.org', 'ATCTT3x=1', 'x-token-auth:ATCTT3x=1'],
  ['Bitbucket.org', 'ATATT3x=1', 'x-bitbucket-api-token-auth:ATATT3x=1'],
  ['bitbucket.org', 'me:ATATT3x:1', 'me:ATATT3x:1'],
  ['bitbucket.org.example', 'ATCTT3x', 'x-access-token:ATCTT3x'],
])('at %s, sends the token %s as %s', (host, token, sent) => {
  expect(authorizationFor(new URL(`https://${host}/acme/shop.git`), token)).toBe(`Basic ${btoa(sent)}`);
});
