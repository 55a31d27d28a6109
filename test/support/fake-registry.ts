import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { startLoopbackServer } from './loopback-server.js';

/**
 * What the fake registries share. `documentAt(path, origin)` gives a path's JSON, or nothing for a 404.
 * A document has an ETag, and `downloads` lists the paths whose documents were sent in full.
 * Set `intercept` to misbehave: it gets the request, the response and a function that answers normally.
 */
export async function startFakeRegistry(documentAt, { authorization } = {}) {
  const downloads = [];
  const fake = await startLoopbackServer((request, response) => {
    const answer = () => {
      if (authorization && request.headers.authorization !== authorization) return response.writeHead(401).end();
      const document = documentAt(request.url, origin);
      if (!document) return response.writeHead(404).end('{"error":"Not found"}');
      const text = JSON.stringify(document);
      const etag = `W/"${createHash('sha256').update(text).digest('hex')}"`;
      if (request.headers['if-none-match'] === etag) return response.writeHead(304, { etag }).end();
      downloads.push(request.url);
      response.writeHead(200, { 'content-type': 'application/json', 'content-encoding': 'gzip', etag });
      response.end(gzipSync(text));
    };
    if (fake.intercept) fake.intercept(request, response, answer);
    else answer();
  });
  const origin = fake.url;
  return Object.assign(fake, {
    origin,
    downloads,
    intercept: undefined,
    paths: () => fake.requests.map(({ url }) => url),
  });
}
