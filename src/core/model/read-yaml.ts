import { EVENT_ID, getScalarValue, parseEvents, YAMLException, type Event } from 'js-yaml';
import type { SourceFile } from './audit-request.js';
import { Failure } from './errors.js';
import { LIMITS } from './limits.js';
import { excerpt } from './excerpt.js';
import { nestingFailure, syntaxFailure } from './file-failures.js';
import { lineCounter } from './line-counter.js';

/** A body of nothing but `[a,a,…]` would otherwise take gigabytes as events. */
const MAX_VALUES = 40 * LIMITS.packages;
/** This limits what all aliases expand to, counting one for each value and one for each character of text. */
const MAX_ALIASED = 1_000_000;

export interface YamlStream {
  /** Every scalar is text, so that version `1.10` keeps its zero. Mappings have no prototype. */
  readonly documents: readonly unknown[];
  /** The line of the key under which a mapping or sequence stands. */
  readonly lineOf: (collection: unknown) => number | undefined;
}

interface Anchored {
  readonly value: unknown;
  readonly size: number;
}

interface OpenCollection {
  readonly value: Record<string, unknown> | unknown[];
  readonly anchor: string;
  readonly sizeBefore: number;
  key?: string;
}

/** Is called with the line of each key of a mapping and of each item of a sequence. */
export type EntryListener = (collection: object, key: string | number, line: number) => void;

export function readYaml(file: SourceFile, onEntry?: EntryListener): YamlStream {
  const text = file.content;
  const lineAt = lineCounter(text);
  const documents: unknown[] = [];
  const lines = new Map<unknown, number>();
  const anchors = new Map<string, Anchored>();
  const open: OpenCollection[] = [];
  let line = 1;
  let size = 0;
  let aliased = 0;

  const wrong = (cause: string): Failure => syntaxFailure(file, 'YAML', cause, line);
  const add = (value: unknown): void => {
    const parent = open.at(-1);
    if (!parent) documents.push(value);
    else if (Array.isArray(parent.value)) {
      onEntry?.(parent.value, parent.value.length, line);
      parent.value.push(value);
    } else if (parent.key !== undefined) {
      parent.value[parent.key] = value;
      parent.key = undefined;
    } else if (typeof value !== 'string') throw wrong('a key is not text');
    else if (value in parent.value) throw wrong(`the key "${excerpt(value)}" is repeated`);
    else {
      onEntry?.(parent.value, value, line);
      parent.key = value;
    }
  };

  for (const event of eventsOf(file)) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      const closed = open.pop();
      if (closed?.anchor) anchors.set(closed.anchor, { value: closed.value, size: size - closed.sizeBefore });
      continue;
    }
    const anchor = event.anchorStart < 0 ? '' : text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      line = lineAt(event.anchorStart);
      // An anchor is known only once its collection has closed, which rules out cycles.
      const target = anchors.get(anchor);
      if (!target) throw wrong(`the alias *${excerpt(anchor)} has no anchor before it`);
      size += target.size;
      aliased += target.size;
      if (aliased > MAX_ALIASED) {
        throw new Failure('too-large', `${file.path} has aliases that expand too far at line ${line}.`);
      }
      add(target.value);
    } else if (event.type === EVENT_ID.SCALAR) {
      line = lineAt(event.valueStart);
      const value = getScalarValue(text, event);
      size += 1 + value.length;
      if (anchor) anchors.set(anchor, { value, size: 1 + value.length });
      add(value);
    } else {
      if (open.length >= LIMITS.nesting) throw nestingFailure(file, lineAt(event.start));
      const value = event.type === EVENT_ID.SEQUENCE ? [] : (Object.create(null) as Record<string, unknown>);
      lines.set(value, line);
      if (onEntry) line = lineAt(event.start);
      add(value);
      open.push({ value, anchor, sizeBefore: size++ });
    }
  }
  return { documents, lineOf: (collection) => lines.get(collection) };
}

function eventsOf(file: SourceFile): Event[] {
  // To YAML, conflict markers can be plain text.
  if (/^(?:<{7}|>{7})(?: |$)/m.test(file.content)) throw syntaxFailure(file, 'YAML', 'a merge conflict');
  const valueMark = /[,[{]|[:?-]\s/g;
  for (let count = 1; valueMark.test(file.content); count += 1) {
    if (count > MAX_VALUES) throw new Failure('too-large', `${file.path} has more than ${MAX_VALUES} values.`);
  }
  try {
    // The library counts scalars as a level, so its limit only guards the stack.
    return parseEvents(file.content, { maxDepth: LIMITS.nesting + 10 });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = (error.mark?.line ?? 0) + 1;
    if (error.reason.includes('maxDepth')) throw nestingFailure(file, line);
    throw syntaxFailure(file, 'YAML', excerpt(error.reason), line);
  }
}
