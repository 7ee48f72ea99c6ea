// Parses a shell command line into its simple commands, which are what agents match their rules against.
import { type Assignment, type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { PermsError } from '../util/errors.ts';
import { LIMITS } from '../util/limits.ts';
import { digits } from '../util/words.ts';
import { literalWord, piecesOf, type ShellWord, wordOf } from './word.ts';

const CONSTRUCTS = {
  Subshell: 'subshell',
  BraceGroup: 'group',
  If: 'if',
  For: 'for',
  ArithmeticFor: 'arithmetic',
  Select: 'select',
  While: 'while',
  Case: 'case',
  Function: 'function',
  Coproc: 'coprocess',
  TestCommand: 'test',
  ArithmeticCommand: 'arithmetic',
  CommandExpansion: 'substitution',
  ArithmeticCommandExpansion: 'substitution',
  ProcessSubstitution: 'process',
} as const;

/** Shell syntax beyond plain lists and pipelines. */
export type Construct = (typeof CONSTRUCTS)[keyof typeof CONSTRUCTS] | 'background' | 'negation' | 'time';

export interface ShellAssignment {
  readonly text: string;
  readonly name: string;
  readonly value: ShellWord;
}

export interface ShellRedirect {
  readonly operator: Redirection['operator'];
  /** `text` is a here-document or here-string, and `descriptor` a copy such as `2>&1`. */
  readonly kind: 'read' | 'write' | 'text' | 'descriptor';
  /** The file, the descriptor or the text. A here-document is literal only where its delimiter is quoted. */
  readonly target: ShellWord;
}

/** One program with its arguments. `words` is empty for a bare `A=1`, and for the redirects of `{ …; } > file`. */
export interface SimpleCommand {
  /** The assignments and words as written, without the redirects. */
  readonly text: string;
  readonly assignments: readonly ShellAssignment[];
  readonly words: readonly ShellWord[];
  readonly redirects: readonly ShellRedirect[];
  /** Outermost first. */
  readonly within: readonly Construct[];
}

export interface ShellScript {
  /** In the order of the text, but a substitution comes before the command that uses it. */
  readonly commands: readonly SimpleCommand[];
  /** The simple commands that are stages of each pipeline. */
  readonly pipelines: readonly (readonly SimpleCommand[])[];
  /** Each `for` loop's variable and what it ranges over. */
  readonly loops: readonly { readonly name: string; readonly words: readonly ShellWord[] }[];
  readonly constructs: ReadonlySet<Construct>;
  /** The first syntax error. The other fields then have as much as could be read. */
  readonly error: string | undefined;
}

/** Finds every simple command in a command line or a script, however deeply it is nested. */
export function splitShell(source: string, maxLength: number = LIMITS.commandLength): ShellScript {
  if (source.length > maxLength) {
    throw new PermsError(
      `the shell text is longer than ${digits(maxLength)} characters`,
      'Split it into shorter parts.',
    );
  }
  const commands = new Map<SyntaxNode, SimpleCommand>();
  const pipelines: SimpleCommand[][] = [];
  const loops: ShellScript['loops'][number][] = [];
  const constructs = new Set<Construct>();
  let error: string | undefined;

  function visit(node: SyntaxNode, text: string, outer: readonly Construct[], depth: number): void {
    if (outer.length > LIMITS.nesting || depth > NODES_PER_LEVEL * LIMITS.nesting) {
      throw new PermsError(`the shell text nests more than ${LIMITS.nesting} levels deep`, 'Simplify the command.');
    }
    const opened = constructsOf(node);
    const within = opened.length > 0 ? [...outer, ...opened] : outer;
    for (const construct of opened) constructs.add(construct);
    if (node.type === 'Script') error ??= node.errors?.[0]?.message;
    if (node.type === 'For') loops.push({ name: node.name.value, words: (node.wordlist ?? []).map(wordOf) });
    if (node.type === 'Redirected') {
      commands.set(node, { text: '', assignments: [], words: [], redirects: node.redirects.map(redirectOf), within });
    }
    const childSource = (node.type === 'Script' && node.source) || text;
    forEachChild(node, (child) => visit(child, childSource, within, depth + 1));
    if (node.type === 'Command') commands.set(node, commandOf(node, text, within));
    if (node.type === 'Pipeline' && node.commands.length > 1) {
      pipelines.push(node.commands.flatMap((stage) => (stage.type === 'Command' && commands.get(stage)) || []));
    }
  }

  visit(parse(source), source, [], 0);
  return { commands: [...commands.values()], pipelines, loops, constructs, error };
}

/** One level of nesting as a person sees it takes up to this many levels of the syntax tree. */
const NODES_PER_LEVEL = 10;

function constructsOf(node: SyntaxNode): Construct[] {
  if (node.type === 'Statement') return node.background ? ['background'] : [];
  if (node.type === 'Pipeline') return node.prefixes.map(({ type }) => (type === 'Time' ? 'time' : 'negation'));
  const construct = (CONSTRUCTS as Partial<Record<SyntaxNode['type'], Construct>>)[node.type];
  return construct ? [construct] : [];
}

function commandOf(node: Command, source: string, within: readonly Construct[]): SimpleCommand {
  const assignments = node.prefix.filter((item) => item.type === 'Assignment');
  const words = node.name ? [node.name, ...node.args] : [];
  const spans = [...assignments, ...words];
  const text = spans.map((span, index) => {
    const gap = source.slice(spans[index - 1]?.end ?? span.pos, span.pos);
    return (/^[ \t]*$/.test(gap) ? gap : ' ') + span.text;
  });
  return {
    text: text.join(''),
    assignments: assignments.map((item) => ({ text: item.text, name: item.name, value: assignedValue(item) })),
    words: words.map((word) => (word.type === 'Word' ? wordOf(word) : declaredWord(word))),
    redirects: node.redirects.map(redirectOf),
    within,
  };
}

function assignedValue({ value, text, append, index }: Assignment): ShellWord {
  if (value.type === 'Word' && !append && !index) return wordOf(value);
  const written = text.slice(text.indexOf('=') + 1);
  return {
    text: written,
    value: written,
    literal: false,
    pieces: [{ kind: 'computed', value: written, quoted: false }],
  };
}

/** The `A=1` of `export A=1`. */
function declaredWord(assignment: Assignment): ShellWord {
  const { value, literal, pieces } = assignedValue(assignment);
  const start = `${assignment.name}=`;
  return { text: assignment.text, value: start + value, literal, pieces: [...literalWord(start).pieces, ...pieces] };
}

function redirectOf(node: Redirection): ShellRedirect {
  const { operator } = node;
  if (node.type === 'HereDoc') {
    const { text, parts } = node.body;
    const pieces = parts?.flatMap((part) => piecesOf(part, true)) ?? literalWord(text).pieces;
    return { operator, kind: 'text', target: { text, value: text, literal: node.delimiter?.quoted ?? false, pieces } };
  }
  const target = node.target ? wordOf(node.target) : literalWord('');
  if (node.type === 'HereString') return { operator, kind: 'text', target };
  if (operator.endsWith('&') && /^(\d+-?|-)$/.test(target.value)) return { operator, kind: 'descriptor', target };
  return { operator, kind: operator.includes('>') ? 'write' : 'read', target };
}
