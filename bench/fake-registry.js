import { once } from 'node:events';
import { createServer } from 'node:http';

/** Starts an npm registry on loopback that has the given versions of each name, and `padding` earlier ones. */
export async function startRegistry(versions, padding = 0) {
  const earlier = Array.from({ length: padding }, (_, at) => `0.${at >> 3}.${at & 7}`);
  const server = createServer((incoming, response) => {
    const known = [...earlier, ...(versions.get(decodeURIComponent(incoming.url.slice(1))) ?? ['1.0.0'])];
    const entries = known.map((version) => [version, { version, license: 'MIT' }]);
    response.end(JSON.stringify({ 'dist-tags': { latest: known.at(-1) }, versions: Object.fromEntries(entries) }));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}
