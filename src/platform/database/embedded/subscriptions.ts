import { bodyOf, stringAt, typeOf } from './wire.js';

const TOKEN = /--[^\n]*|\/\*.*?\*\/|\be'(?:\\.|[^'\\])*'|'[^']*'|(\$\w*\$).*?\1|(?:"[^"]*")+|[\p{L}\w$]+|\S/gisu;
const EVERY_CHANNEL = Symbol('*');

type Channel = string | typeof EVERY_CHANNEL;

/** The channels that one connection listens to. As in PostgreSQL, a change takes effect when its transaction commits. */
export class Subscriptions {
  readonly channels = new Set<string>();
  private pending: { listen: boolean; channel: Channel }[] = [];
  private changed = false;

  /** The command tags say which statements ran, so the SQL is parsed only when it held a LISTEN or UNLISTEN. */
  observe(request: Buffer[], tags: string[]): void {
    let named: Channel[] | undefined;
    for (const tag of tags) {
      if (tag === 'LISTEN' || tag === 'UNLISTEN') {
        named ??= request.flatMap((part) => channelsNamedIn(sqlOf(part)));
        const channel = named.shift();
        if (channel) this.pending.push({ listen: tag === 'LISTEN', channel });
      } else if (tag === 'DISCARD ALL') this.pending.push({ listen: false, channel: EVERY_CHANNEL });
      else if (tag === 'COMMIT') this.commit();
      else if (tag === 'ROLLBACK') this.pending = [];
    }
  }

  /** Call between transactions. Returns whether the backend's channels may have changed. */
  settle({ failed }: { failed: boolean }): boolean {
    if (failed) this.pending = [];
    this.commit();
    const changed = this.changed;
    this.changed = false;
    return changed;
  }

  private commit(): void {
    for (const { listen, channel } of this.pending.splice(0)) {
      this.changed = true;
      if (channel === EVERY_CHANNEL) this.channels.clear();
      else if (listen) this.channels.add(channel);
      else this.channels.delete(channel);
    }
  }
}

/** Builds the SQL that subscribes the backend to exactly the channels that its connections listen to. */
export function listeningSql(all: Subscriptions[]): string {
  const channels = new Set(all.flatMap((subscriptions) => [...subscriptions.channels]));
  return ['UNLISTEN *', ...[...channels].map((channel) => `LISTEN "${channel.replaceAll('"', '""')}"`)].join('; ');
}

function sqlOf(message: Buffer): string {
  const body = bodyOf(message);
  if (typeOf(message) === 'Q') return stringAt(body, 0)[0];
  return typeOf(message) === 'P' ? stringAt(body, stringAt(body, 0)[1])[0] : '';
}

function channelsNamedIn(sql: string): Channel[] {
  const tokens = (sql.match(TOKEN) ?? []).filter((token) => !token.startsWith('--') && !token.startsWith('/*'));
  return tokens.flatMap((token, index): Channel[] => {
    const name = tokens[index + 1];
    if (!name || !/^(un)?listen$/i.test(token) || (index > 0 && tokens[index - 1] !== ';')) return [];
    if (name === '*') return [EVERY_CHANNEL];
    return [
      name.startsWith('"') ? name.slice(1, -1).replaceAll('""', '"') : name.replace(/[A-Z]/g, (c) => c.toLowerCase()),
    ];
  });
}
