import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);
const built = (path) => JSON.stringify(new URL(`../../dist/src/upstream/outbound/${path}.js`, import.meta.url));

// In a process of its own, because NODE_EXTRA_CA_CERTS is read at start.
test('HTTPS needs a trusted certificate for the name, and is never left for HTTP', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'outbound-tls-'));
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const making = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a.test -addext';
  await run('openssl', [...making.split(' '), 'subjectAltName=DNS:a.test', '-keyout', key, '-out', cert]);
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url, socket }, response) =>
    response.writeHead(url === '/down' ? 302 : 200, { location: 'http://a.test/' }).end(socket.servername),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const script = `
    const { GuardedClient } = await import(${built('guarded-client')});
    const { connectDirectly } = await import(${built('connect')});
    const { parseCidr } = await import(${built('../../core/network/cidr')});
    const client = new GuardedClient({
      allowCidrs: [parseCidr('127.0.0.1')],
      resolve: async () => ['127.0.0.1'],
      openSocket: (address, port, signal) => connectDirectly('127.0.0.1', ${server.address().port}, signal),
    });
    for (const url of ['https://a.test/', 'https://b.test/', 'https://a.test/down']) {
      console.log(await client.request({ url, maxRedirects: 1 }).then(({ body }) => String(body), String));
    }`;
  const outcomes = async (env) =>
    (await run(process.execPath, ['--input-type=module', '-e', script], { env })).stdout.trim().split('\n');
  try {
    expect(await outcomes({ NODE_EXTRA_CA_CERTS: cert })).toEqual([
      'a.test',
      expect.stringContaining('ERR_TLS_CERT_ALTNAME_INVALID'),
      expect.stringContaining('from HTTPS to plain HTTP'),
    ]);
    expect((await outcomes({}))[0]).toContain('SELF_SIGNED');
  } finally {
    server.close();
    rmSync(folder, { recursive: true });
  }
});
