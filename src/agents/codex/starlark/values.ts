// Starlark's values, and the operators and methods that rules files use. Any case whose result is in doubt is reported
// as unanalysed.

import type { Range } from '../../../util/source-file.ts';
import { fail, giveUp, type Node } from './node.ts';

export class Tuple {
  readonly items: readonly Value[];

  constructor(items: readonly Value[]) {
    this.items = items;
  }
}

/** `None` is null. Only dictionaries with string keys are supported. */
export type Value = string | number | boolean | null | Value[] | Tuple | Map<string, Value>;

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

function isEqual(left: Value, right: Value, node: Node): boolean {
  const isCollection = (value: Value): boolean => value !== null && typeof value === 'object';
  return isCollection(left) && isCollection(right) ? giveUp(node, 'a comparison of collections') : left === right;
}

function contains(whole: Value, part: Value, node: Node): boolean {
  if (typeof whole !== 'string') return itemsOf(whole, node).some((item) => isEqual(item, part, node));
  return typeof part === 'string' ? whole.includes(part) : fail(node, `${kindOf(part)} cannot be in a string`);
}

function add(left: Value, right: Value, node: Node): Value {
  if (typeof left === 'string' && typeof right === 'string') return left + right;
  if (typeof left === 'number' && typeof right === 'number') return left + right;
  if (Array.isArray(left) && Array.isArray(right)) return left.concat(right);
  if (left instanceof Tuple && right instanceof Tuple) return new Tuple(left.items.concat(right.items));
  return fail(node, `${kindOf(right)} cannot be added to ${kindOf(left)}`);
}

function areStrings(values: readonly Value[]): values is string[] {
  return values.every((value) => typeof value === 'string');
}

function fill(template: string, placeholder: string, special: RegExp, values: readonly Value[], node: Node): string {
  const parts = template.split(placeholder);
  if (parts.length !== values.length + 1 || parts.some((part) => special.test(part)) || !areStrings(values))
    giveUp(node, 'this way of formatting a string');
  return parts.map((part, index) => part + (values[index] ?? '')).join('');
}

export function operate(operator: string, left: Value, right: Value, node: Node): Value {
  if (operator === '+') return add(left, right, node);
  if (operator === '==' || operator === '!=') return isEqual(left, right, node) === (operator === '==');
  if (operator === 'in' || operator === 'not in') return contains(right, left, node) === (operator === 'in');
  if (operator === '%' && typeof left === 'string')
    return fill(left, '%s', /%/, right instanceof Tuple ? right.items : [right], node);
  return giveUp(node, `the operator ${operator}`);
}

export function itemAt(whole: Value, key: Value, node: Node): Value {
  let item: Value | undefined;
  if (whole instanceof Map && typeof key === 'string') item = whole.get(key);
  else if ((Array.isArray(whole) || whole instanceof Tuple) && typeof key === 'number')
    item = itemsOf(whole, node).at(key);
  else giveUp(node, 'this kind of index');
  return item === undefined ? fail(node, `there is no item ${JSON.stringify(key)}`) : item;
}

export function callMethod(owner: Value, name: string, values: readonly Value[], node: Node): Value {
  const [first] = values;
  if (typeof owner === 'string') {
    if (name === 'format') return fill(owner, '{}', /[{}]/, values, node);
    if (name === 'split' && first === undefined) return owner.split(/\s+/).filter(Boolean);
    if (name === 'split' && values.length === 1 && typeof first === 'string' && first) return owner.split(first);
    if (name === 'join' && values.length === 1 && Array.isArray(first) && areStrings(first)) return first.join(owner);
  } else if (owner instanceof Map && first === undefined) {
    if (name === 'items') return [...owner].map((pair) => new Tuple(pair));
    if (name === 'keys') return [...owner.keys()];
    if (name === 'values') return [...owner.values()];
  }
  return giveUp(node, `this use of .${name}()`);
}
