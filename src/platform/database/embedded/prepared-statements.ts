import { bodyOf, message, stringAt, typeOf } from './wire.js';

const STATEMENT = Buffer.from('S');

/** Keeps one connection's prepared statements apart from those of the others on the same backend. */
export class PreparedStatements {
  private readonly names = new Map<string, string>();
  private unnamed?: Buffer;

  constructor(private readonly connection: number) {}

  /** Returns the Parse message to replay when a batch uses the unnamed statement of an earlier batch. */
  neededBy(request: Buffer[]): Buffer | undefined {
    const first = request.find((part) => statementIn(part)?.name === '');
    return first && typeOf(first) !== 'P' ? this.unnamed : undefined;
  }

  /** Rewrites a message so that its statement name is unique on the shared backend. */
  translate(part: Buffer): Buffer {
    const statement = statementIn(part);
    if (!statement) return part;
    if (statement.name === '') {
      // The message is copied so that the parameters that came in the same chunk can be freed.
      if (typeOf(part) === 'P') this.unnamed = Buffer.from(part);
      return part;
    }
    const name = this.names.get(statement.name) ?? `c${this.connection}_${this.names.size}`;
    this.names.set(statement.name, name);
    const body = bodyOf(part);
    return message(typeOf(part), body.subarray(0, statement.start), name, body.subarray(statement.end));
  }

  closeAll(): Buffer[] {
    return [...this.names.values()].map((name) => message('C', STATEMENT, name));
  }
}

function statementIn(part: Buffer): { name: string; start: number; end: number } | undefined {
  const type = typeOf(part);
  const body = bodyOf(part);
  let start: number;
  if (type === 'P') start = 0;
  else if (type === 'B') start = stringAt(body, 0)[1];
  else if ((type === 'D' || type === 'C') && body[0] === STATEMENT[0]) start = 1;
  else return undefined;
  const [name, end] = stringAt(body, start);
  return { name, start, end };
}
