import type { Range } from '../../../util/source-file.ts';
import { rangeOf } from './node.ts';

export class Tuple {
  readonly items: readonly Value[];

  constructor(items: readonly Value[]) {
    this.items = items;
  }
}

/** `None` is null. Only dictionaries with strings for keys are followed. */
export type Value = string | number | boolean | null | Value[] | Tuple | Map<string, Value>;

/** Ends the reading of a statement: at an error that Codex would meet too, or at Starlark that is not followed. */
export class Stop extends Error {
  readonly kind: 'fault' | 'unanalysed';
  readonly range: Range;
  /** What the text in the range was plainly meant to be. */
  readonly meant: string | undefined;

  constructor(kind: Stop['kind'], range: Range, message: string, meant?: string) {
    super(message);
    this.kind = kind;
    this.meant = meant;
    this.range = rangeOf(range);
  }
}

export function fail(range: Range, message: string, meant?: string): never {
  throw new Stop('fault', range, message, meant);
}

export function giveUp(range: Range, what: string): never {
  throw new Stop('unanalysed', range, what);
}

export function kindOf(value: Value): string {
  if (value === null) return 'None';
  if (Array.isArray(value)) return 'a list';
  if (value instanceof Tuple) return 'a tuple';
  return value instanceof Map ? 'a dictionary' : `a ${typeof value}`;
}

export function itemsOf(value: Value, range: Range): readonly Value[] {
  if (Array.isArray(value)) return value;
  if (value instanceof Tuple) return value.items;
  return value instanceof Map ? [...value.keys()] : fail(range, `${kindOf(value)} cannot be looped over`);
}

export function isTruthy(value: Value, range: Range): boolean {
  if (value instanceof Map) return value.size > 0;
  return value !== null && typeof value === 'object' ? itemsOf(value, range).length > 0 : Boolean(value);
}

const ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\n': '',
  '\\': '\\',
  '"': '"',
  "'": "'",
};

/** The value of a string literal. In an f-string, the braces stay. */
export function stringValue(literal: string, range: Range): string {
  const [, prefix = '', , body = ''] = /^(\w*)("""|'''|"|')(.*)\2$/s.exec(literal.replaceAll('\r\n', '\n')) ?? [];
  if (!/^f?r?$/.test(prefix)) giveUp(range, `a string with the prefix ${prefix}`);
  if (prefix.endsWith('r')) return /\\["']/.test(body) ? giveUp(range, 'an escaped quote in a raw string') : body;
  return body.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{1,3}|.)/gs, (whole, code: string) => {
    if (!/^[xuU0-7]/.test(code)) return ESCAPES[code] ?? whole;
    const point = /^\d/.test(code) ? Number.parseInt(code, 8) : Number.parseInt(code.slice(1), 16);
    const isCharacter = point <= 0x10ffff && (point < 0xd800 || point > 0xdfff);
    return isCharacter ? String.fromCodePoint(point) : fail(range, `${whole} is not a valid escape`);
  });
}
