// Parses Starlark. It is nearly a subset of Python, so Python's grammar reads it, and what only Python has is a fault.
import { parser } from '@lezer/python';
import type { SourceFile } from '../../../model/settings.ts';
import { PermsError } from '../../../util/errors.ts';
import { LIMITS } from '../../../util/limits.ts';
import type { Range } from '../../../util/source-file.ts';
import type { RulesFault } from '../settings/command-rule.ts';
import { type Node, type Parsed, rangeOf } from './node.ts';

const PYTHON_ONLY: ReadonlyMap<string, string> = new Map([
  ...'while import class try with raise assert del global nonlocal yield await async is'
    .split(' ')
    .map((word): [string, string] => [word, `\`${word}\``]),
  ['ContinuedString', 'strings with no comma or + between them'],
  ['SetExpression', 'sets in braces'],
  ['SetComprehensionExpression', 'sets in braces'],
  ['ComprehensionExpression', 'generators'],
  ['NamedExpression', '`:=`'],
  ['Decorator', 'decorators'],
]);

const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };

function syntaxFault(range: Range, message: string): RulesFault {
  return { kind: 'syntax', range: rangeOf(range), message };
}

/** Finds what Python's grammar forgives or explains badly: open strings and open brackets. Notes each tab too. */
function lexicalFault({ path, text }: SourceFile, tabs: Range[]): RulesFault | undefined {
  const open: Range[] = [];
  const tokens = /^([ \t]+)(?=#|$)|#[^\n]*|"""|'''|["'()[\]{}\t]/gm;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token, offset] = [match[0], match.index];
    const range = { offset, length: 1 };
    const isBlankLine = match[1] !== undefined;
    if (token === '\t' && !isBlankLine) tabs.push(range);
    else if (/^["']/.test(token)) {
      let end = tokens.lastIndex;
      while (!text.startsWith(token, end)) {
        if (end >= text.length || (token.length === 1 && text[end] === '\n'))
          return syntaxFault(range, 'a string that is not closed');
        end += text[end] !== '\\' ? 1 : text.startsWith('\r\n', end + 1) ? 3 : 2;
      }
      tokens.lastIndex = end + token.length;
    } else if (CLOSERS[token]) {
      if (open.push(range) > LIMITS.nesting) throw new PermsError(`${path} nests deeper than ${LIMITS.nesting} levels`);
    } else if (')]}'.includes(token)) {
      const last = open.at(-1);
      if (!last) return syntaxFault(range, `a ${token} that closes nothing`);
      if (CLOSERS[text.charAt(last.offset)] !== token) break;
      open.pop();
    }
  }
  const last = open.at(-1);
  return last && syntaxFault(last, `a ${text[last.offset]} that is not closed`);
}

/** Codex refuses a byte-order mark and tabs. The rules are still clear, so the file is read all the same. */
function whitespaceFaults(text: string, tabs: readonly Range[]): RulesFault[] {
  const mark = { offset: 0, length: 1 };
  const faults: RulesFault[] = [];
  if (text.startsWith('\uFEFF'))
    faults.push({ ...syntaxFault(mark, 'a byte-order mark'), fix: [{ ...mark, text: '' }] });
  if (tabs[0]) {
    const fix = tabs.map((tab) => ({ ...tab, text: '    ' }));
    faults.push({ ...syntaxFault(tabs[0], 'a tab, where Starlark takes only spaces'), fix });
  }
  return faults;
}

const strictParser = parser.configure({ strict: true });
const CHARS_AFTER_FAULT = 500;

/** Recovery from faults is very slow, and only the first is reported, so the text is cut soon after it. */
function treeOf(text: string): ReturnType<typeof parser.parse> {
  const parse = strictParser.startParse(text);
  try {
    for (;;) {
      const tree = parse.advance();
      if (tree) return tree;
    }
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return parser.parse(text.slice(0, parse.parsedPos + CHARS_AFTER_FAULT));
  }
}

/** A file with a syntax error has no statements. */
export function parseStarlark(source: SourceFile): Parsed {
  const tabs: Range[] = [];
  let fault = lexicalFault(source, tabs);
  if (fault) return { statements: [], faults: [fault] };
  // Each replacement keeps the offsets.
  const text = source.text
    .replace(/^\uFEFF/, '\n')
    .replace(/(\\?)\r\n/g, (_, slash: string) => (slash ? ' \\\n' : ' \n'));
  const stack: Node[][] = [[]];
  treeOf(`${text}\n`).iterate({
    enter: () => {
      // A long sum nests as deeply as it has terms.
      if (stack.push([]) > 10 * LIMITS.nesting) throw new PermsError(`${source.path} nests too deeply`);
    },
    leave: ({ name, type, from, to }) => {
      const children = stack.pop() ?? [];
      const node = { name, offset: from, length: to - from, text: source.text.slice(from, to), children };
      const foreign = PYTHON_ONLY.get(name);
      if (foreign) fault ??= syntaxFault(node, `${foreign}, which Starlark does not have`);
      if (type.isError) fault ??= syntaxFault(node, 'text that is not Starlark');
      const last = children.at(-1);
      if (name.endsWith('Statement') && last?.name === ',')
        fault ??= {
          ...syntaxFault(last, 'a comma at the end of a statement'),
          ...(name === 'ExpressionStatement' && { fix: [{ ...rangeOf(last), text: '' }] }),
        };
      if (name !== 'Comment') stack.at(-1)?.push(node);
    },
  });
  const statements = stack[0]?.[0]?.children ?? [];
  const indented = statements.find(({ offset }) => /[ \t]/.test(text.charAt(offset - 1)));
  if (indented) fault ??= syntaxFault(indented, 'an indented line that belongs to no block');
  return fault ? { statements: [], faults: [fault] } : { statements, faults: whitespaceFaults(source.text, tabs) };
}
