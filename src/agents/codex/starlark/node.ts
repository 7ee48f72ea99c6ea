// A rules file's syntax tree, with the names that Python's grammar gives its nodes.
import type { Range } from '../../../util/source-file.ts';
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
  /** It names nothing but Codex's own functions and their parameters. */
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
