import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import packet from 'dns-packet';

const RCODES = { NOERROR: 0, SERVFAIL: 2, NXDOMAIN: 3, REFUSED: 5 };

/** A DNS server on loopback, which gives every host the address 127.0.0.1 and forwards nothing. */
export class DnsServer {
  /** The TXT records of each name. A record is a string, or a list of the strings that it is split into. */
  readonly txt = new Map();
  /** How a name fails: `SERVFAIL`, `REFUSED`, or `silence`. */
  readonly faults = new Map();
  readonly questions = [];
  /** Awaited before each answer. */
  beforeAnswer;

  constructor(readonly socket = createSocket('udp4')) {
    socket.on('message', (message, from) => void this.answer(message, from));
  }

  static async start() {
    const server = new DnsServer();
    await once(server.socket.bind(0, '127.0.0.1'), 'listening');
    return server;
  }

  /** The settings of a service that asks this server alone, and may reach loopback sites. */
  get env() {
    return { DNS_SERVERS: `127.0.0.1:${this.socket.address().port}`, OUTBOUND_ALLOW_CIDRS: '127.0.0.1/32' };
  }

  /** Takes a target's `verification`. */
  publish({ recordName, recordValue }) {
    this.txt.set(recordName, [...(this.txt.get(recordName) ?? []), recordValue]);
  }

  withdraw({ recordName }) {
    this.txt.delete(recordName);
  }

  async close() {
    await new Promise((resolve) => this.socket.close(resolve));
  }

  async answer(message, { port, address }) {
    const { id, questions } = packet.decode(message);
    const [{ type, name: asked }] = questions;
    const name = asked.toLowerCase();
    this.questions.push({ type, name });
    await this.beforeAnswer?.({ type, name });
    const fault = this.faults.get(name);
    if (fault === 'silence') return;
    const records = fault ? [] : ({ A: ['127.0.0.1'], TXT: this.txt.get(name) }[type] ?? []);
    const rcode = fault ?? (type === 'TXT' && !this.txt.has(name) ? 'NXDOMAIN' : 'NOERROR');
    const flags = packet.AUTHORITATIVE_ANSWER | packet.RECURSION_AVAILABLE | RCODES[rcode];
    const answers = records.map((data) => ({ type, name: asked, ttl: 300, data }));
    this.socket.send(packet.encode({ type: 'response', id, flags, questions, answers }), port, address);
  }
}
