import { basicAuthorization } from '../http/credentials.js';

/** The token may bring its own user name, as `user:token`. */
export function authorizationFor(repository: URL, token: string): string {
  const colon = token.indexOf(':');
  if (colon < 0) return basicAuthorization(userFor(repository, token), token);
  return basicAuthorization(token.slice(0, colon), token.slice(colon + 1));
}

function userFor({ hostname }: URL, token: string): string {
  // GitHub's app tokens need this name. Personal tokens of GitHub, GitLab, Gitea and Azure DevOps take any.
  if (!/^(www\.)?bitbucket\.org$/.test(hostname)) return 'x-access-token';
  // Bitbucket Cloud has one name for an Atlassian account's API tokens, and another for access and OAuth tokens.
  return token.startsWith('ATAT') ? 'x-bitbucket-api-token-auth' : 'x-token-auth';
}
