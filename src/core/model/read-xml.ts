import { SaxesParser } from 'saxes';
import type { SourceFile } from './audit-request.js';
import { Failure } from './errors.js';
import { LIMITS } from './limits.js';
import { excerpt } from './excerpt.js';
import { nestingFailure, syntaxFailure } from './file-failures.js';
import { lineCounter } from './line-counter.js';

/** A body of nothing but `<a/>` would otherwise take gigabytes as a tree. */
const MAX_ELEMENTS = 10 * LIMITS.packages;

export interface XmlElement {
  /** Without a namespace prefix. */
  readonly name: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly children: XmlElement[];
  /** The element's own text and CDATA, joined across comments. */
  text: string;
  readonly line: number;
}

/** Returns the root element. Entities are never expanded or fetched. */
export function readXml(file: SourceFile): XmlElement {
  // XML allows nothing before its declaration, but pasted text often starts with a blank line.
  const text = file.content.trimStart();
  const skippedLines = lineCounter(file.content)(file.content.length - text.length) - 1;
  const parser = new SaxesParser();
  const currentLine = (): number => parser.line + skippedLines;
  const roots: XmlElement[] = [];
  const open: XmlElement[] = [];
  let elements = 0;
  let tagLine = 0;

  const addText = (more: string): void => {
    const element = open.at(-1);
    if (element) element.text += more;
  };
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('doctype', (doctype) => {
    if (!doctype.includes('<!ENTITY')) return;
    throw new Failure(
      'invalid',
      `${file.path} declares entities, which are not allowed, in the DOCTYPE that ends at line ${currentLine()}.`,
    );
  });
  parser.on('opentagstart', () => {
    // The parser has read one character past the name, which may be a line break.
    tagLine = currentLine() - (parser.column === 0 ? 1 : 0);
    if (open.length >= LIMITS.nesting) throw nestingFailure(file, tagLine);
    elements += 1;
    if (elements > MAX_ELEMENTS) throw new Failure('too-large', `${file.path} has more than ${MAX_ELEMENTS} elements.`);
  });
  parser.on('opentag', ({ name, attributes }) => {
    const element = { name: name.slice(name.indexOf(':') + 1), attributes, children: [], text: '', line: tagLine };
    (open.at(-1)?.children ?? roots).push(element);
    open.push(element);
  });
  parser.on('closetag', () => open.pop());
  parser.on('error', ({ message }) => {
    throw syntaxFailure(file, 'XML', excerpt(message.replace(/^\d+:\d+: |\.$/g, '')), currentLine());
  });
  parser.write(text).close();

  if (!roots[0]) throw syntaxFailure(file, 'XML', 'it has no root element');
  return roots[0];
}
