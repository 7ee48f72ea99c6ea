// A fast parser for a rules file that has only calls with literal strings and lists, as nearly all do. It gives the
// same nodes as Python's grammar, which takes many times as long.
import type { Node, Parsed } from './node.ts';

/** One level for a pattern or its examples, and one for their choices or words. */
const DEEPEST_LIST = 2;
// Repeats are bounded, since each takes room on the matcher's stack.
const BLANKS = /(?: +|\r?\n|#[^\r\n]*){0,1000}/y;
const REST_OF_LINE = / *(?:#[^\r\n]*)?(?:\r?\n|$)/y;
const CALLEE = /(?:prefix_rule|host_executable|network_rule)(?=\()/y;
const PARAMETER = /(?:pattern|decision|justification|match|not_match|name|paths|host|protocol)\b/y;
const STRING = /"[^"\\\r\n]*(?:\\["\\][^"\\\r\n]*){0,1000}"|'[^'\\\r\n]*'/y;

/** Undefined if the file has anything else, valid or not. */
export function parsePlainCalls(text: string): Parsed | undefined {
  let at = 0;

  function skip(pattern: RegExp): boolean {
    pattern.lastIndex = at;
    if (!pattern.test(text)) return false;
    at = pattern.lastIndex;
    return true;
  }

  function nodeFrom(offset: number, name: string, children: Node[] = []): Node {
    return { name, offset, length: at - offset, text: text.slice(offset, at), children };
  }

  function token(pattern: RegExp, name: string): Node | undefined {
    const start = at;
    return skip(pattern) ? nodeFrom(start, name) : undefined;
  }

  function punctuation(char: string, name = char): Node | undefined {
    skip(BLANKS);
    return text[at] === char ? nodeFrom(at++, name) : undefined;
  }

  function bracketed(name: string, [open = '', close = '']: string, item: () => Node[] | undefined): Node | undefined {
    const first = punctuation(open);
    if (!first) return undefined;
    const children = [first];
    let last = punctuation(close);
    while (!last) {
      const nodes = item();
      const comma = nodes && punctuation(',');
      last = punctuation(close);
      if (!nodes || !(comma || last)) return undefined;
      children.push(...nodes);
      if (comma) children.push(comma);
    }
    children.push(last);
    return nodeFrom(first.offset, name, children);
  }

  function value(depth: number): Node[] | undefined {
    skip(BLANKS);
    const isList = text[at] === '[' && depth < DEEPEST_LIST;
    const node = isList ? bracketed('ArrayExpression', '[]', () => value(depth + 1)) : token(STRING, 'String');
    return node && [node];
  }

  function argument(): Node[] | undefined {
    const name = token(PARAMETER, 'VariableName');
    if (!name) return value(0);
    const equals = punctuation('=', 'AssignOp');
    const given = equals && value(0);
    return given && [name, equals, ...given];
  }

  const statements: Node[] = [];
  for (skip(BLANKS); at < text.length; skip(BLANKS)) {
    const start = at;
    const callee = text[at - 1] === ' ' ? undefined : token(CALLEE, 'VariableName');
    const args = callee && bracketed('ArgList', '()', argument);
    if (!args) return undefined;
    statements.push(nodeFrom(start, 'ExpressionStatement', [nodeFrom(start, 'CallExpression', [callee, args])]));
    if (!skip(REST_OF_LINE)) return undefined;
  }
  return { statements, faults: [], isPlain: true };
}
