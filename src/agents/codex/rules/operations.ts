// The operators and methods that rule files use. Each case that is not plainly right is left unanalysed.
import type { Node } from './node.ts';
import { fail, giveUp, itemsOf, kindOf, Tuple, type Value } from './values.ts';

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

function fill(template: string, hole: string, special: RegExp, values: readonly Value[], node: Node): string {
  const parts = template.split(hole);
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
