// Starlark is nearly a subset of Python, so Python's grammar reads it, and what only Python has is a fault.
import { parser } from '@lezer/python';
import { PermsError } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Range } from '../../../core/position.ts';
import type { Fault, SourceFile } from '../../../core/settings.ts';

export interface Node extends Range {
  readonly name: string;
  readonly text: string;
  /** Without comments. */
  readonly children: readonly Node[];
}

const PYTHON_ONLY: ReadonlyMap<string, string> = new Map([
  ...'while import class try with raise assert del global nonlocal yield await async is'
    .split(' ')
    .map((word): [string, string] => [word, `\`${word}\``]),
  ['ContinuedString', 'strings side by side; a comma or a + is missing'],
  ['SetExpression', 'sets in braces'],
  ['SetComprehensionExpression', 'sets in braces'],
  ['ComprehensionExpression', 'generators'],
  ['NamedExpression', '`:=`'],
  ['Decorator', 'decorators'],
]);

const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };

export function rangeOf({ offset, length }: Range): Range {
  return { offset, length };
}

function syntaxFault(range: Range, message: string): Fault {
  return { kind: 'syntax', range: rangeOf(range), message };
}

/** Finds what Python's grammar forgives or explains badly: tabs, open strings and open brackets. */
function lexicalFault({ path, text }: SourceFile): Fault | undefined {
  if (text.startsWith('\uFEFF')) return syntaxFault({ offset: 0, length: 1 }, 'a byte-order mark');
  const open: Range[] = [];
  const tokens = /#.*|"""|'''|["'()[\]{}\t]/g;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token, offset] = [match[0], match.index];
    const range = { offset, length: 1 };
    if (token === '\t') return syntaxFault(range, 'a tab, which Starlark allows only in strings and comments');
    if (/^["']/.test(token)) {
      let end = tokens.lastIndex;
      while (!text.startsWith(token, end)) {
        if (end >= text.length || (token.length === 1 && text[end] === '\n'))
          return syntaxFault(range, 'a string that is not closed');
        end += text[end] !== '\\' ? 1 : text.startsWith('\r\n', end + 1) ? 3 : 2;
      }
      tokens.lastIndex = end + token.length;
    } else if (CLOSERS[token]) {
      if (open.push(range) > LIMITS.nesting) throw new PermsError(`${path} nests deeper than ${LIMITS.nesting} levels`);
    } else if (!token.startsWith('#')) {
      const last = open.at(-1);
      if (!last) return syntaxFault(range, `a ${token} that closes nothing`);
      if (CLOSERS[text.charAt(last.offset)] !== token) break;
      open.pop();
    }
  }
  const last = open.at(-1);
  return last && syntaxFault(last, `a ${text[last.offset]} that is not closed`);
}

/** The statements of a file, or its first syntax fault. */
export function parseStarlark(source: SourceFile): { statements: readonly Node[]; fault?: Fault } {
  let fault = lexicalFault(source);
  if (fault) return { statements: [], fault };
  // The spaces keep the offsets of a file with CRLF.
  const text = source.text.replace(/(\\?)\r\n/g, (_, slash: string) => (slash ? ' \\\n' : ' \n'));
  const stack: Node[][] = [[]];
  parser.parse(`${text}\n`).iterate({
    enter: () => {
      // A long sum nests as deeply as it has terms.
      if (stack.push([]) > 10 * LIMITS.nesting) throw new PermsError(`${source.path} nests too deeply`);
    },
    leave: ({ name, type, from, to }) => {
      const children = stack.pop() ?? [];
      const node = { name, offset: from, length: to - from, text: source.text.slice(from, to), children };
      const foreign = PYTHON_ONLY.get(name);
      if (foreign) fault ??= syntaxFault(node, `Starlark has no ${foreign}`);
      if (type.isError) fault ??= syntaxFault(node, 'text that is not Starlark; a comma or a quote may be missing');
      if (name !== 'Comment') stack.at(-1)?.push(node);
    },
  });
  const statements = stack[0]?.[0]?.children ?? [];
  const indented = statements.find(({ offset }) => text[offset - 1] === ' ');
  if (indented) fault ??= syntaxFault(indented, 'an indented line that belongs to no block');
  return fault ? { statements: [], fault } : { statements };
}

export function* descendantsOf(node: Node): Generator<Node> {
  const pending = [node];
  for (let next = pending.pop(); next; next = pending.pop()) {
    yield next;
    for (const child of next.children.toReversed()) pending.push(child);
  }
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
