/**
 * The fields to keep of an object, or of each object in an array. `true` keeps a field's whole value, and `*` stands for
 * any field.
 */
export interface Fields {
  readonly [name: string]: Fields | true;
}

interface Container {
  readonly value: unknown[] | Record<string, unknown>;
  readonly fields: Fields;
  /** The name of the field being read. */
  name?: string;
  isEmpty: boolean;
}

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
/** Text up to the next bracket, or the next string that has an escape or is cut off. It never fails to match. */
const UP_TO_BRACKET = /[^"[\]{}]*(?:"[^"\\]*"[^"[\]{}]*)*/y;
/** Roughly what a value takes in memory besides its text. */
const VALUE_BYTES = 32;

/**
 * Reads some fields of a JSON document that arrives in chunks. It only finds where values end: `JSON.parse` reads those
 * that are kept, and the others are passed over without being checked or built. They are nearly all of a registry's
 * document, so this is much faster than a streaming parser, which makes a token of everything.
 */
export class JsonPicker {
  private readonly open: Container[] = [];
  /** What to keep of the name or value being read. Undefined keeps nothing. */
  private wanted: Fields | true | undefined;
  /** The part of that name or value that earlier chunks held. */
  private pending = '';
  /** The value, if it is a container that has just been closed. */
  private closed?: Container;
  /** The brackets that are open inside the value. */
  private depth = 0;
  private inString = false;
  private isEscaped = false;
  private kept = 0;

  constructor(fields: Fields) {
    this.wanted = fields;
  }

  /** A rough count of the bytes held. */
  get size(): number {
    return this.kept + this.pending.length;
  }

  /** Throws a `SyntaxError` when the text is not JSON. */
  write(chunk: string): void {
    let start = 0;
    for (let at = this.nextDelimiter(chunk, 0); at < chunk.length; at = this.nextDelimiter(chunk, start)) {
      // Trimming also drops the byte order mark that some NuGet servers write.
      const text = this.wanted ? (this.pending + chunk.slice(start, at)).trim() : '';
      this.pending = '';
      this.take(text, chunk.charCodeAt(at));
      start = at + 1;
    }
    if (this.wanted) this.pending += chunk.slice(start);
  }

  /** Returns what was kept. Throws a `SyntaxError` when the document is not complete. */
  end(): unknown {
    check(this.open.length === 0);
    return this.valueOf(this.pending.trim());
  }

  /** Finds the punctuation that ends the name or value, or opens a container to pick from. Else the chunk's length. */
  private nextDelimiter(chunk: string, from: number): number {
    const { length } = chunk;
    let { depth, inString } = this;
    let at = this.isEscaped ? from + 1 : from;
    for (; at < length; at++) {
      if (depth > 0 && !inString) {
        // Most of a document is passed over here, where a regular expression is faster than this loop.
        UP_TO_BRACKET.lastIndex = at;
        UP_TO_BRACKET.test(chunk);
        at = UP_TO_BRACKET.lastIndex;
        if (at === length) break;
      }
      const code = chunk.charCodeAt(at);
      if (inString) {
        if (code === QUOTE) inString = false;
        else if (code === BACKSLASH) at++;
      } else if (code === QUOTE) {
        inString = true;
      } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
        if (typeof this.wanted === 'object') break;
        depth++;
      } else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
        if (depth === 0) break;
        depth--;
      } else if (depth === 0 && (code === COMMA || code === COLON)) {
        break;
      }
    }
    this.depth = depth;
    this.inString = inString;
    this.isEscaped = at > length;
    return at;
  }

  private take(text: string, delimiter: number): void {
    if (delimiter === OPEN_OBJECT || delimiter === OPEN_ARRAY) {
      check(text === '' && !this.closed && typeof this.wanted === 'object');
      const container = { value: delimiter === OPEN_ARRAY ? [] : {}, fields: this.wanted, isEmpty: true };
      this.open.push(container);
      this.kept += VALUE_BYTES;
      return this.expectMember(container);
    }
    const container = this.open.at(-1);
    check(container !== undefined);
    if (delimiter === COLON) return this.takeName(container, text);

    const hasNoMember = delimiter !== COMMA && container.isEmpty && text === '' && !this.closed;
    if (!hasNoMember) this.takeValue(container, text);
    if (delimiter === COMMA) return this.expectMember(container);
    check(delimiter === (Array.isArray(container.value) ? CLOSE_ARRAY : CLOSE_OBJECT));
    this.closed = this.open.pop();
    this.wanted = true;
  }

  private expectMember(container: Container): void {
    container.name = undefined;
    this.wanted = Array.isArray(container.value) ? container.fields : true;
  }

  private takeName(container: Container, text: string): void {
    check(!Array.isArray(container.value) && container.name === undefined && text.startsWith('"'));
    const name = JSON.parse(text) as string;
    const { fields } = container;
    container.name = name;
    container.isEmpty = false;
    // Assigning `__proto__` would change the object's prototype.
    this.wanted = name === '__proto__' ? undefined : fields[Object.hasOwn(fields, name) ? name : '*'];
    if (this.wanted) this.kept += name.length;
  }

  private takeValue(container: Container, text: string): void {
    container.isEmpty = false;
    if (Array.isArray(container.value)) {
      container.value.push(this.valueOf(text));
    } else {
      check(container.name !== undefined);
      if (this.wanted) container.value[container.name] = this.valueOf(text);
    }
  }

  private valueOf(text: string): unknown {
    const { closed } = this;
    if (!closed) {
      this.kept += VALUE_BYTES + text.length;
      return JSON.parse(text);
    }
    check(text === '');
    this.closed = undefined;
    return closed.value;
  }
}

function check(isValid: boolean): asserts isValid {
  if (!isValid) throw new SyntaxError('The text is not JSON.');
}
