// These are the benchmarks' HTTP clients. Any status but 200 ends a benchmark.
import { Pool } from 'undici';

const WARM_UP_ATTEMPTS = 40;

const headersFor = ({ apiKey }) => ({ authorization: `Bearer ${apiKey}`, 'content-type': 'application/json' });

/** Calls the service as an ordinary program does, with `fetch` and its default headers, and parses the response. */
export async function audit(service, body) {
  const response = await fetch(`${service.url}/api/audit`, { method: 'POST', headers: headersFor(service), body });
  if (response.status !== 200) throw new Error(`An audit answered ${response.status}: ${await response.text()}`);
  return response.json();
}

/** Repeats an audit until the service's registry cache holds all of its packages, and returns the last result. */
export async function warmUp(service, body) {
  for (let attempt = 0; attempt < WARM_UP_ATTEMPTS; attempt += 1) {
    const result = await audit(service, body);
    if (!result.warnings.some(({ code }) => code === 'registry-unavailable')) return result;
  }
  throw new Error('The registry cache did not fill.');
}

/** Each client calls again as soon as it has its response. `fetch` would use more processor time than the service. */
export async function runClients(service, { path, bodies }, clients, seconds) {
  const pool = new Pool(service.url, { connections: clients });
  const started = performance.now();
  const times = [];
  let sent = 0;
  const client = async () => {
    for (let start; (start = performance.now()) < started + seconds * 1000;) {
      const body = bodies?.[sent++ % bodies.length];
      const response = await pool.request({ path, method: body ? 'POST' : 'GET', headers: headersFor(service), body });
      if (response.statusCode !== 200)
        throw new Error(`${path} answered ${response.statusCode}: ${await response.body.text()}`);
      await response.body.arrayBuffer();
      times.push(performance.now() - start);
    }
  };
  await Promise.all(Array.from({ length: clients }, client)).finally(() => pool.destroy());
  return { times, perSecond: (1000 * times.length) / (performance.now() - started) };
}
