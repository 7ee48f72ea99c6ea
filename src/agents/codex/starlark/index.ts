// Reads a `.rules` file, which is a Starlark program: evaluates its statements, and collects the rules that they make.

import type { Scope, SourceFile } from '../../../model/settings.ts';
import { refuseLargeSettings } from '../../../util/limits.ts';
import { nameOf } from '../../../util/paths.ts';
import type { Range } from '../../../util/source-file.ts';
import { listed, nearest } from '../../../util/words.ts';
import { refuseLongRule, refuseManyRules } from '../../shared/settings.ts';
import {
  type CommandRule,
  commandRuleText,
  DECISIONS,
  type Prefix,
  type RulesFile,
  startsWith,
  type Unanalysed,
  verdictOfDecision,
} from '../settings/command-rule.ts';
import { type Argument, type Builtin, Evaluator } from './evaluate.ts';
import { boundNames, checkNames, descendantsOf, fail, type Node, type Parsed, rangeOf, Stop } from './node.ts';
import { parsePlainCalls } from './plain-calls.ts';
import { kindOf, type Value } from './values.ts';

export async function readRulesFile(source: SourceFile, scope: Scope): Promise<RulesFile> {
  refuseLargeSettings(source);
  // The grammar is slow to load and to run, so it is used only for a file that needs it.
  return runRules(source, scope, parsePlainCalls(source.text) ?? (await import('./syntax.ts')).parseStarlark(source));
}

function literalRange(argument: Argument | undefined): Range | undefined {
  if (!argument || argument.node.text.includes('#')) return undefined;
  const isComputed = descendantsOf(argument.node).some(({ name }) => /^(VariableName|FormatString)$/.test(name));
  return isComputed ? undefined : rangeOf(argument.node);
}

/** Only validated. These rules configure Codex's network proxy, and decide no command. */
const networkRule: Builtin = (args, call) => {
  const named = nameArguments(args, call, ['host', 'protocol', 'decision'], ['justification']);
  if (/[\s*/?#]/.test(textOf(named.host).trim()))
    fail(named.host.node, 'host must be one name, with no scheme, path or *');
  choiceOf(named.protocol, ['http', 'https', 'https_connect', 'http-connect', 'socks5_tcp', 'socks5_udp']);
  choiceOf(named.decision, [...Object.values(DECISIONS), 'deny']);
  if (named.justification) textOf(named.justification);
};

export function runRules(source: SourceFile, scope: Scope, { statements, faults, isPlain }: Parsed): RulesFile {
  const rules: CommandRule[] = [];
  const unanalysed: Unanalysed[] = [];
  const executables = new Map<string, string[]>();
  const file: RulesFile = { ...source, scope, rules, faults, unanalysed, executables };
  const exampleChecks: (() => void)[] = [];
  const ownStatements = new Set<Node | undefined>(
    statements.flatMap(({ name, children }) =>
      name === 'ExpressionStatement' && children.length === 1 ? children : [],
    ),
  );

  const prefixRule: Builtin = (args, call) => {
    const named = nameArguments(args, call, ['pattern'], ['decision', 'match', 'not_match', 'justification']);
    const verdict =
      (named.decision && verdictOfDecision(choiceOf(named.decision, Object.values(DECISIONS)))) ?? 'allow';
    const pattern = listOf(named.pattern).map((item) => stringsOf(item, named.pattern));
    if (pattern.length === 0) fail(named.pattern.node, 'pattern cannot be empty');
    const justification = named.justification && textOf(named.justification);
    const text = commandRuleText(pattern, verdict);
    refuseLongRule(source.path, text.length);
    const written = ownStatements.has(call)
      ? {
          pattern: named.match || named.not_match ? undefined : literalRange(named.pattern),
          decision: literalRange(named.decision),
        }
      : undefined;
    rules.push({ file, range: rangeOf(call), text, verdict, pattern, justification, written });
    refuseManyRules(source.path, rules.length);
    for (const examples of [named.match, named.not_match]) {
      const now = examples && { ...examples, value: [...listOf(examples)] };
      if (now) exampleChecks.push(() => checkExamples(now, pattern, executables));
    }
  };

  const hostExecutable: Builtin = (args, call) => {
    const named = nameArguments(args, call, ['name', 'paths'], []);
    const name = textOf(named.name);
    if (name.includes('/')) fail(named.name.node, 'name must be a bare name, with no folder');
    const paths = listOf(named.paths).map((value) => textOf({ ...named.paths, name: 'each path', value }));
    if (paths.some((path) => !/^(~?\/|[A-Za-z]:)/.test(path) || (!path.includes('\\') && nameOf(path) !== name)))
      fail(named.paths.node, `each path must be absolute and end in ${name}`);
    executables.set(name, paths);
  };

  const builtins = new Map<string, Builtin>([
    ['prefix_rule', prefixRule],
    ['host_executable', hostExecutable],
    ['network_rule', networkRule],
    ['fail', (_, call) => fail(call, 'the file calls fail')],
  ]);
  const evaluator = new Evaluator(builtins);
  const known = new Set([...builtins.keys(), ...(isPlain ? [] : boundNames(statements))]);
  // Codex stops at the first fault. Going on shows a person all of them, and the rules that they meant to write.
  const attempt = (step: () => void): boolean => {
    try {
      step();
      return true;
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      const { range, message, replacement } = error;
      if (error.kind === 'fault')
        faults.push({
          kind: 'value',
          range,
          message,
          fix: replacement ? [{ ...range, text: replacement }] : undefined,
        });
      else unanalysed.push({ range, message: `${message} is not analysed` });
      return false;
    }
  };
  for (const statement of statements) {
    const hasKnownNames = isPlain || attempt(() => checkNames(statement, known));
    const isEvaluated = hasKnownNames && attempt(() => evaluator.run(statement));
    if (!isEvaluated) evaluator.forget(statement);
  }
  for (const check of exampleChecks) attempt(check);
  faults.sort((a, b) => a.range.offset - b.range.offset);
  return file;
}

const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ...['deny', 'denied', 'forbid', 'block', 'reject', 'never'].map((word) => [word, 'forbidden'] as const),
  ...['ask', 'confirm'].map((word) => [word, 'prompt'] as const),
]);

/** Gives each argument its parameter's name. */
function nameArguments<Required extends string, Optional extends string>(
  args: readonly Argument[],
  call: Node,
  required: readonly Required[],
  optional: readonly Optional[],
): Record<Required, Argument> & Partial<Record<Optional, Argument>> {
  const names: readonly string[] = [...required, ...optional];
  const named = new Map<string, Argument>();
  for (const [index, argument] of args.entries()) {
    const name = argument.name ?? names[index] ?? fail(argument.node, 'there are too many arguments');
    if (!names.includes(name)) {
      const near = nearest(name, names);
      const hint = near ? `did you mean ${near}?` : `use ${listed(names, 'or')}`;
      fail(argument.node, `there is no argument ${name}; ${hint}`);
    }
    if (named.has(name)) fail(argument.node, `${name} is given twice`);
    named.set(name, { ...argument, name });
  }
  for (const name of required) if (!named.has(name)) fail(call, `${name} is missing`);
  return Object.fromEntries(named) as Record<Required, Argument> & Partial<Record<Optional, Argument>>;
}

function textOf({ name, value, node }: Argument): string {
  if (typeof value !== 'string') fail(node, `${name} must be a string, not ${kindOf(value)}`);
  return value.trim() === '' ? fail(node, `${name} cannot be empty`) : value;
}

function choiceOf(argument: Argument, choices: readonly string[]): string {
  const text = textOf(argument);
  if (choices.includes(text)) return text;
  const quoted = choices.map((choice) => `"${choice}"`);
  const replacement = nearest(SYNONYMS.get(text.toLowerCase()) ?? text, choices);
  const message = `${argument.name} must be ${listed(quoted, 'or')}, not ${JSON.stringify(text)}`;
  return fail(argument.node, message, replacement && argument.node.name === 'String' ? `"${replacement}"` : undefined);
}

function listOf({ name, value, node }: Argument): Value[] {
  return Array.isArray(value) ? value : fail(node, `${name} must be a list, not ${kindOf(value)}`);
}

/** An item that is a string, or a list of them. */
function stringsOf(item: Value, { name, node }: Argument): string[] {
  const words = Array.isArray(item) ? item : [item];
  if (words.length === 0) fail(node, `${name} cannot hold an empty list`);
  return words.map((word) =>
    typeof word === 'string' ? word : fail(node, `${name} takes strings and lists of strings, not ${kindOf(word)}`),
  );
}

/** Codex splits an example at blanks and takes the quotes off. Operators are words like any other. */
function exampleWords(text: string): string[] | undefined {
  const words: string[] = [];
  let isInWord = false;
  const pieces = /([ \t\n]+(?:#.*)?)|'([^']*)'|"((?:[^"\\]|\\[\s\S])*)"|\\([\s\S])|([^ \t\n'"\\]+)|['"\\]/g;
  for (const [, blank, single, double, escaped, plain] of ` ${text}`.matchAll(pieces)) {
    const piece = single ?? double?.replace(/\\([$`"\\])|\\\n/g, '$1') ?? escaped?.replace('\n', '') ?? plain;
    if (piece !== undefined) words.push((isInWord ? words.pop() : '') + piece);
    else if (!blank) return undefined;
    isInWord = !blank;
  }
  return words;
}

/** Throws unless the pattern takes every example of `match`, and none of `not_match`. */
function checkExamples(examples: Argument, pattern: Prefix, executables: RulesFile['executables']): void {
  for (const [index, example] of listOf(examples).entries()) {
    const items = examples.node.name === 'ArrayExpression' ? examples.node.children : [];
    const place = items[2 * index + 1] ?? examples.node;
    const words = typeof example === 'string' ? exampleWords(example) : stringsOf(example, examples);
    if (!words) fail(place, 'an example has a quote that is not closed');
    const [program, ...rest] = words;
    if (program === undefined) fail(place, 'an example cannot be empty');
    const isThatProgram = executables.get(nameOf(program))?.includes(program) ?? true;
    const matches = startsWith(words, pattern) || (isThatProgram && startsWith([nameOf(program), ...rest], pattern));
    if (matches === (examples.name === 'match')) continue;
    const outcome = matches ? 'matches' : 'does not match';
    fail(place, `the ${examples.name} example \`${words.join(' ')}\` ${outcome} its rule`);
  }
}
