import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';

const digest = (text) => createHash('sha512').update(text).digest('base64');

/** A package document whose versions are `1.0.0` and up. Most of its size is dependency lists, as in a real one. */
export function packument(versionCount, dependencyCount) {
  const versions = Array.from({ length: versionCount }, (_, patch) => {
    const version = `1.0.${patch}`;
    const dependencies = Array.from({ length: dependencyCount }, (_, at) => [
      `@example/dependency-${at}`,
      `^${at % 9}.${(patch + at) >> 6}.0`,
    ]);
    const dist = { integrity: `sha512-${digest(version)}`, signatures: [{ sig: digest(`signed ${version}`) }] };
    return [version, { version, devDependencies: Object.fromEntries(dependencies), dist, license: 'MIT' }];
  });
  const latest = versions.at(-1)[0];
  const text = JSON.stringify({ 'dist-tags': { latest }, versions: Object.fromEntries(versions) });
  return { latest, bytes: text.length, gzipped: gzipSync(text), etag: `W/"${digest(text)}"` };
}

/** Starts an npm registry on loopback that answers each request after a delay, and counts what it sends. */
export async function startDistantRegistry(packumentOf, delayMs) {
  const sent = { documents: 0, unchanged: 0 };
  const server = createServer((request, response) => {
    const { gzipped, etag } = packumentOf(request.url.slice(1));
    const isUnchanged = request.headers['if-none-match'] === etag;
    sent[isUnchanged ? 'unchanged' : 'documents'] += 1;
    setTimeout(() => {
      if (isUnchanged) response.writeHead(304, { etag }).end();
      else response.writeHead(200, { etag, 'content-encoding': 'gzip' }).end(gzipped);
    }, delayMs);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, sent };
}
