// Evaluates the Starlark that rules files use: literals, variables, conditions, loops and comprehensions. Nothing here
// can reach outside the file.
import { descendantsOf, fail, giveUp, type Node, STANDARD_NAMES, splitAt } from './node.ts';
import { callMethod, isTruthy, itemAt, itemsOf, kindOf, operate, stringValue, Tuple, type Value } from './values.ts';

export interface Argument {
  readonly name: string | undefined;
  readonly value: Value;
  readonly node: Node;
}

export type Builtin = (args: readonly Argument[], call: Node) => void;

/** Bounds the time and memory that a file can take, however its loops multiply. */
const MOST_STEPS = 1_000_000;

type Jump = 'break' | 'continue' | undefined;

const isNamed =
  (...names: string[]) =>
  (node: Node): boolean =>
    names.includes(node.name);

export class Evaluator {
  private readonly builtins: ReadonlyMap<string, Builtin>;
  private readonly variables = new Map<string, Value>();
  /** Names that an unanalysed statement may have set. */
  private readonly unknown = new Set<string>();
  private readonly looping: Value[] = [];
  private steps = 0;

  constructor(builtins: ReadonlyMap<string, Builtin>) {
    this.builtins = builtins;
  }

  run(statement: Node): void {
    if (this.execute(statement)) fail(statement, 'break and continue belong in a loop');
  }

  /** Forgets each variable that a statement may have changed, when it could not be evaluated to its end. */
  forget(statement: Node): void {
    this.looping.length = 0;
    const isDefinition = statement.name === 'FunctionDefinition';
    for (const node of isDefinition ? statement.children : descendantsOf(statement)) {
      if (node.name !== 'VariableName' || (this.builtins.has(node.text) && !isDefinition)) continue;
      this.unknown.add(node.text);
      this.variables.delete(node.text);
    }
    if (isDefinition) return;
    // A list can be changed through another name, or by a function.
    for (const [name, value] of this.variables) {
      if (typeof value !== 'object') continue;
      this.unknown.add(name);
      this.variables.delete(name);
    }
  }

  private spend(steps: number, node: Node): void {
    this.steps += steps;
    if (this.steps > MOST_STEPS) giveUp(node, 'so long a computation');
  }

  private execute(node: Node): Jump {
    const { children } = node;
    this.spend(1, node);
    switch (node.name) {
      case 'Body':
      case 'StatementGroup':
        for (const child of children) {
          const jump = isNamed(':', ';')(child) ? undefined : this.execute(child);
          if (jump) return jump;
        }
        return undefined;
      case 'ExpressionStatement':
        return void this.sequence(children, node);
      case 'AssignStatement': {
        const [targets = [], values = [], ...more] = splitAt(children, 'AssignOp');
        if (more.length > 0) fail(node, 'Starlark has no chained assignment');
        return void this.bind(targets, this.sequence(values, node), node);
      }
      case 'UpdateStatement': {
        const [target, operator, ...rest] = children as [Node, Node, ...Node[]];
        if (operator.text !== '+=') giveUp(operator, `the operator ${operator.text}`);
        const [left, right] = [this.value(target), this.sequence(rest, node)];
        if (Array.isArray(left)) return void this.extend(left, itemsOf(right, node), node);
        return void this.bind([target], this.spendOn(operate('+', left, right, node), node), node);
      }
      case 'ForStatement': {
        if (children.some(isNamed('else'))) fail(node, 'a Starlark loop has no else');
        const [targets = [], source = []] = splitAt(children.slice(1, -1), 'in');
        return void this.loop(targets, this.sequence(source, node), node, () => this.execute(children.at(-1) as Node));
      }
      case 'IfStatement': {
        const isTaken = (child: Node, index: number): boolean => {
          const test = children[index - 1] as Node;
          return child.name === 'Body' && (test.name === 'else' || isTruthy(this.value(test), test));
        };
        const taken = children.find(isTaken);
        return taken && this.execute(taken);
      }
      case 'PassStatement':
        return undefined;
      case 'BreakStatement':
        return 'break';
      case 'ContinueStatement':
        return 'continue';
      case 'ReturnStatement':
        return fail(node, 'return belongs in a function');
      default:
        return giveUp(children[1] ?? node, node.name === 'FunctionDefinition' ? 'a function' : 'this statement');
    }
  }

  private loop(targets: readonly Node[], source: Value, node: Node, body: () => Jump): void {
    this.looping.push(source);
    for (const item of itemsOf(source, node)) {
      this.bind(targets, item, node);
      if (body() === 'break') break;
    }
    this.looping.pop();
  }

  private extend(list: Value[], items: readonly Value[], node: Node): null {
    if (this.looping.includes(list)) fail(node, 'a list cannot change while a loop goes over it');
    this.spend(items.length, node);
    for (const item of [...items]) list.push(item);
    return null;
  }

  private bind(targets: readonly Node[], value: Value, node: Node): void {
    const [only] = targets;
    this.spend(1, node);
    if (only && targets.length === 1) {
      if (only.name === 'VariableName') this.variables.set(only.text, value);
      else if (isNamed('TupleExpression', 'ArrayExpression')(only)) this.bind(only.children.slice(1, -1), value, node);
      else giveUp(only, 'this assignment');
      return;
    }
    const [groups, items] = [splitAt(targets, ','), itemsOf(value, node)];
    if (groups.some((group) => group.length > 1)) giveUp(node, 'this assignment');
    if (groups.length !== items.length) fail(node, `${items.length} values do not fit ${groups.length} names`);
    for (const [index, group] of groups.entries()) this.bind(group, items[index] as Value, node);
  }

  private spendOn(value: Value, node: Node): Value {
    const sized = value instanceof Tuple ? value.items : value;
    if (typeof sized === 'string' || Array.isArray(sized)) this.spend(sized.length, node);
    return value;
  }

  private single(nodes: readonly Node[], outer: Node): Value {
    if (nodes[0]?.text === '*') fail(nodes[0], 'Starlark cannot unpack into a list; join lists with +');
    return nodes[0] && nodes.length === 1 ? this.value(nodes[0]) : giveUp(outer, 'this expression');
  }

  private items(nodes: readonly Node[], outer: Node): Value[] {
    return splitAt(nodes, ',').map((group) => this.single(group, outer));
  }

  /** One expression, or a tuple with no brackets. */
  private sequence(nodes: readonly Node[], outer: Node): Value {
    return nodes.some(isNamed(',')) ? new Tuple(this.items(nodes, outer)) : this.single(nodes, outer);
  }

  private variable(name: string, node: Node): Value {
    const value = this.variables.get(name);
    if (value !== undefined) return this.spendOn(value, node);
    if (this.unknown.has(name) || STANDARD_NAMES.has(name) || this.builtins.has(name))
      giveUp(node, `this use of ${name}`);
    return fail(node, `${name} is used before it has a value`);
  }

  private value(node: Node): Value {
    const { children } = node;
    const [first, second, third] = children as [Node, Node, Node];
    const inner = children.slice(1, -1);
    this.spend(1, node);
    switch (node.name) {
      case 'String':
        return stringValue(node.text, node);
      case 'FormatString':
        return stringValue(node.text, node).replace(/\{\{|\}\}|\{(\w+)\}|[{}]/g, (whole, name?: string) => {
          const value = name ? this.variable(name, node) : whole[1];
          return typeof value === 'string' ? value : giveUp(node, 'this f-string');
        });
      case 'Number':
        return /^(0|[1-9]\d{0,8})$/.test(node.text) ? Number(node.text) : giveUp(node, 'this number');
      case 'Boolean':
        return node.text === 'True';
      case 'None':
        return null;
      case 'VariableName':
        return this.variable(node.text, node);
      case 'ArrayExpression':
        return this.items(inner, node);
      case 'TupleExpression':
        return new Tuple(this.items(inner, node));
      case 'ParenthesizedExpression':
        return this.single(inner, node);
      case 'DictionaryExpression':
        return this.dictionary(inner, node);
      case 'ArrayComprehensionExpression':
        return this.comprehension(inner, node);
      case 'ConditionalExpression':
        return this.value(isTruthy(this.value(third), node) ? first : (children.at(-1) as Node));
      case 'UnaryExpression': {
        const operand = this.value(second);
        if (first.text === 'not') return !isTruthy(operand, node);
        return first.text === '-' && typeof operand === 'number' ? -operand : giveUp(node, 'this expression');
      }
      case 'BinaryExpression': {
        const operator = inner.map(({ text }) => text).join(' ');
        const [left, right] = [this.value(first), children.at(-1) as Node];
        if (operator === 'and' || operator === 'or')
          return isTruthy(left, node) === (operator === 'or') ? left : this.value(right);
        const compares = ({ children }: Node): boolean => children.some(isNamed('CompareOp', 'in'));
        if (first.name === node.name && compares(first) && compares(node))
          fail(node, 'Starlark has no chained comparison');
        return this.spendOn(operate(operator, left, this.value(right), node), node);
      }
      case 'MemberExpression':
        if (second.name !== 'Subscript') giveUp(node, 'this expression');
        return this.spendOn(itemAt(this.value(first), this.single(second.children.slice(1, -1), node), node), node);
      case 'CallExpression':
        return this.call(first, splitAt(second.children.slice(1, -1), ','), node);
      default:
        return giveUp(node, 'this expression');
    }
  }

  private dictionary(inner: readonly Node[], node: Node): Value {
    const entries = new Map<string, Value>();
    for (const pair of splitAt(inner, ',')) {
      const [key, value] = splitAt(pair, ':').map((side) => this.single(side, node));
      if (typeof key !== 'string' || value === undefined) giveUp(node, 'this dictionary');
      if (entries.has(key)) fail(pair[0] ?? node, `the key ${JSON.stringify(key)} is repeated`);
      entries.set(key, value);
    }
    return entries;
  }

  private comprehension(inner: readonly Node[], node: Node): Value {
    const starts = inner.flatMap((child, index) => (isNamed('for', 'if')(child) ? [index] : []));
    const clauses = starts.map((start, index) => inner.slice(start, starts[index + 1]));
    const own = clauses
      .flatMap((clause) => (clause[0]?.name === 'for' ? (splitAt(clause, 'in')[0] ?? []) : []))
      .flatMap((target) => descendantsOf(target).filter(isNamed('VariableName')))
      .map(({ text }) => [text, this.variables.get(text)] as const);
    const results: Value[] = [];
    const follow = (depth: number): undefined => {
      const [keyword, ...rest] = clauses[depth] ?? [];
      if (!keyword) results.push(this.single(inner.slice(0, starts[0]), node));
      else if (keyword.name === 'for') {
        const [targets = [], source = []] = splitAt(rest, 'in');
        this.loop(targets, this.single(source, node), node, () => follow(depth + 1));
      } else if (isTruthy(this.single(rest, node), node)) follow(depth + 1);
    };
    follow(0);
    for (const [name, outer] of own) {
      if (outer === undefined) this.variables.delete(name);
      else this.variables.set(name, outer);
    }
    return results;
  }

  private call(callee: Node, groups: readonly (readonly Node[])[], node: Node): Value {
    const args = groups.map((group): Argument => {
      const name = group[1]?.name === 'AssignOp' ? group[0]?.text : undefined;
      const last = group.at(-1) as Node;
      if (group.length !== (name ? 3 : 1)) giveUp(node, 'an unpacked argument');
      return { name, value: this.value(last), node: last };
    });
    const stray = args.find(({ name }, index) => !name && args[index - 1]?.name);
    if (stray) fail(stray.node, 'an argument without a name follows a named one');
    const [ownerNode, , method] = callee.children;
    if (ownerNode && method?.name === 'PropertyName' && args.every(({ name }) => !name)) {
      const [owner, values] = [this.value(ownerNode), args.map(({ value }) => value)];
      if (Array.isArray(owner) && values.length === 1 && /^(append|extend)$/.test(method.text))
        return this.extend(owner, method.text === 'append' ? values : itemsOf(values[0] as Value, node), node);
      return this.spendOn(callMethod(owner, method.text, values, node), node);
    }
    const isShadowed = this.variables.has(callee.text) || this.unknown.has(callee.text);
    const builtin = isShadowed ? undefined : this.builtins.get(callee.text);
    if (!builtin) fail(callee, `${kindOf(this.value(callee))} cannot be called`);
    builtin(args, node);
    return null;
  }
}
