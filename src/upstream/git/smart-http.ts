// The two requests of a shallow fetch, from gitprotocol-http(5) and gitprotocol-pack(5).
import { UpstreamError } from '../http/upstream-error.js';
import type { GuardedClient, GuardedRequest, GuardedResponse } from '../outbound/guarded-client.js';
import { authorizationFor } from './git-authorization.js';
import { GitFailure, megabytes, tooLarge } from './git-failure.js';
import type { GitLimits } from './git-limits.js';
import { FLUSH, packetLine, payloadsOf } from './packet-lines.js';

const SERVICE = 'git-upload-pack';
const GREETING = /^[\da-f]{4}# service=git-upload-pack/i;
/** Azure DevOps serves no client without `multi_ack_detailed`. */
const WANTED_CAPABILITIES = ['multi_ack_detailed', 'side-band-64k', 'ofs-delta', 'no-progress'];

export interface Advertisement {
  /** The final URL, after redirects. */
  readonly url: URL;
  /** Object ids by full name, and `HEAD`. */
  readonly refs: ReadonlyMap<string, string>;
  readonly capabilities: readonly string[];
}

export class SmartHttpRemote {
  constructor(
    private readonly url: URL,
    private readonly token: string | undefined,
    private readonly client: GuardedClient,
    private readonly limits: GitLimits,
    private readonly signal: AbortSignal,
  ) {}

  async advertisement(): Promise<Advertisement> {
    const start = new URL(this.url);
    start.pathname = `${start.pathname.replace(/\/$/, '')}/info/refs`;
    start.search = `service=${SERVICE}`;
    const { url, body } = await this.send({ url: start, maxBytes: this.limits.refsBytes, maxRedirects: 5 });
    if (!GREETING.test(body.toString('latin1', 0, 40))) {
      throw notGit(`${url.origin} did not answer in git's smart HTTP protocol; use the repository's clone URL`);
    }
    const refs = new Map<string, string>();
    let capabilities: string[] = [];
    for (const payload of payloadsOf(body)) {
      const [ref = '', offered] = payload.toString().trimEnd().split('\0');
      if (offered !== undefined) capabilities = offered.split(' ');
      const [, id, name] = /^([\da-f]{40}) (HEAD|refs\/.+)$/.exec(ref) ?? [];
      if (id && name) refs.set(name, id);
    }
    if (capabilities.includes('object-format=sha256')) throw notGit('SHA-256 repositories are not supported');
    return { url, refs, capabilities };
  }

  /** Returns the server's answer, which holds a pack with that one commit. */
  async download({ url, capabilities }: Advertisement, id: string): Promise<Buffer> {
    if (!capabilities.includes('shallow') || !capabilities.includes('side-band-64k')) {
      throw notGit(`${url.origin} does not offer shallow fetches`);
    }
    const want = ['want', id, ...WANTED_CAPABILITIES.filter((each) => capabilities.includes(each))].join(' ');
    const response = await this.send({
      url: new URL(`../${SERVICE}`, url),
      method: 'POST',
      headers: { 'content-type': `application/x-${SERVICE}-request`, accept: `application/x-${SERVICE}-result` },
      body: packetLine(want) + packetLine('deepen 1') + FLUSH + packetLine('done'),
      maxBytes: this.limits.downloadBytes,
    });
    return response.body;
  }

  private async send(request: GuardedRequest & { url: URL; maxBytes: number }): Promise<GuardedResponse> {
    const { token, signal, limits } = this;
    const headers = {
      // Some hosts tell git from a browser by this prefix.
      'user-agent': 'git/lockwarden',
      ...request.headers,
      ...(token && request.url.origin === this.url.origin && { authorization: authorizationFor(this.url, token) }),
    };
    const response = await this.client
      .request({ ...request, headers, signal, timeoutMs: limits.timeoutMs })
      .catch((error: unknown) => {
        throw error instanceof UpstreamError ? explain(error, request.maxBytes) : error;
      });
    if (response.status !== 200) throw this.refusal(response);
    return response;
  }

  private refusal({ status, url: { origin } }: GuardedResponse): GitFailure {
    const answer = `${origin} answered HTTP ${status}`;
    if (status === 404 || status === 410) {
      return new GitFailure('not-found', `The repository was not found, or needs a token that can read it: ${answer}.`);
    }
    // Azure DevOps sends its sign-in page with 203.
    if (![401, 403, 203].includes(status)) {
      return new GitFailure('unreachable', `The repository is unreachable: ${answer}.`);
    }
    let cause = 'The credentials were refused';
    if (!this.token) cause = 'The repository needs credentials, or does not exist';
    else if (origin !== this.url.origin) cause = 'The repository redirects to a server that gets no credentials';
    return new GitFailure('credentials-refused', `${cause}: ${answer}.`);
  }
}

function notGit(why: string): GitFailure {
  return new GitFailure('not-a-git-server', `The address is not a git server that can be read: ${why}.`);
}

function explain({ fault, message }: UpstreamError, maxBytes: number): GitFailure {
  if (fault === 'address') return new GitFailure('refused-address', message);
  if (fault === 'too-large') return tooLarge(`its download exceeds ${megabytes(maxBytes)}`);
  return new GitFailure('unreachable', `The repository is unreachable: ${message.replace(/^The /, 'the ')}`);
}
