// A rules file's syntax tree, with the node names of Python's grammar, and the checks on its variable names.
import type { Range } from '../../../util/source-file.ts';
import { nearest } from '../../../util/words.ts';
import type { RulesFault } from '../settings/command-rule.ts';

export interface Node extends Range {
  readonly name: string;
  readonly text: string;
  /** Without comments. */
  readonly children: readonly Node[];
}

export interface Parsed {
  readonly statements: readonly Node[];
  readonly faults: RulesFault[];
  /** The file uses no name but Codex's own functions and their parameters, so names need no check. */
  readonly isPlain?: boolean;
}

export function rangeOf({ offset, length }: Range): Range {
  return { offset, length };
}

/** The node and all below it, in the order of the text. */
export function descendantsOf(node: Node, found: Node[] = []): Node[] {
  found.push(node);
  for (const child of node.children) descendantsOf(child, found);
  return found;
}

/** Splits nodes at a token, such as the items of a list at its commas. */
export function splitAt(nodes: readonly Node[], name: string): Node[][] {
  const groups: Node[][] = [[]];
  for (const node of nodes) {
    if (node.name === name) groups.push([]);
    else groups.at(-1)?.push(node);
  }
  return groups.filter((group) => group.length > 0);
}

export const STANDARD_NAMES: ReadonlySet<string> = new Set(
  `abs all any bool bytes chr dict dir enumerate fail float getattr hasattr hash int len list max min ord range repr
  reversed sorted str tuple type zip`.split(/\s+/),
);

/** The children of a node that give names a value. */
function targetsIn({ name, children }: Node): readonly Node[] {
  if (name === 'ParamList') return children;
  if (name === 'FunctionDefinition') return children.slice(1, 2);
  const lastEquals = children.findLastIndex((child) => child.name === 'AssignOp');
  if (name === 'AssignStatement') return children.slice(0, lastEquals);
  let isTarget = false;
  return children.filter((child) => {
    if (child.name === 'for' || child.name === 'in') isTarget = child.name === 'for';
    return isTarget;
  });
}

export function boundNames(statements: readonly Node[]): string[] {
  return statements
    .flatMap((statement) => descendantsOf(statement).flatMap(targetsIn))
    .flatMap((target) => descendantsOf(target))
    .flatMap(({ name, text }) => (name === 'VariableName' ? [text] : []));
}

/** Starlark resolves every name before it runs a line, so a typo is a fault even in code that never runs. */
export function checkNames(statement: Node, known: ReadonlySet<string>): void {
  for (const { name, children } of descendantsOf(statement)) {
    for (const [index, child] of children.entries()) {
      const isKeyword = name === 'ArgList' && children[index + 1]?.name === 'AssignOp';
      if (child.name !== 'VariableName' || isKeyword || known.has(child.text) || STANDARD_NAMES.has(child.text))
        continue;
      if (child.text === 'load') fail(child, 'a rules file cannot load another');
      const replacement = nearest(child.text, [...known].slice(0, 200).concat('True', 'False', 'None'));
      fail(child, `${child.text} is not defined`, replacement);
    }
  }
}

/** Ends a statement at an error that Codex would meet too, or at Starlark that `perms` does not support. */
export class Stop extends Error {
  readonly kind: 'fault' | 'unanalysed';
  readonly range: Range;
  /** The obvious correction for the text in the range. */
  readonly replacement: string | undefined;

  constructor(kind: Stop['kind'], range: Range, message: string, replacement?: string) {
    super(message);
    this.kind = kind;
    this.replacement = replacement;
    this.range = rangeOf(range);
  }
}

export function fail(range: Range, message: string, replacement?: string): never {
  throw new Stop('fault', range, message, replacement);
}

export function giveUp(range: Range, what: string): never {
  throw new Stop('unanalysed', range, what);
}
