// Checks the arguments of Codex's Starlark functions, as Codex does when it loads a rules file.

import { nameOf } from '../../../util/paths.ts';
import { listed, nearest } from '../../../util/words.ts';
import { type Prefix, type RulesFile, startsWith } from '../settings/command-rule.ts';
import type { Argument } from './evaluate.ts';
import { fail, type Node } from './node.ts';
import { kindOf, type Value } from './values.ts';

const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ...['deny', 'denied', 'forbid', 'block', 'reject', 'never'].map((word) => [word, 'forbidden'] as const),
  ...['ask', 'confirm'].map((word) => [word, 'prompt'] as const),
]);

/** Gives each argument its parameter's name. */
export function nameArguments<Required extends string, Optional extends string>(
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

export function textOf({ name, value, node }: Argument): string {
  if (typeof value !== 'string') fail(node, `${name} must be a string, not ${kindOf(value)}`);
  return value.trim() === '' ? fail(node, `${name} cannot be empty`) : value;
}

export function choiceOf(argument: Argument, choices: readonly string[]): string {
  const text = textOf(argument);
  if (choices.includes(text)) return text;
  const quoted = choices.map((choice) => `"${choice}"`);
  const replacement = nearest(SYNONYMS.get(text.toLowerCase()) ?? text, choices);
  const message = `${argument.name} must be ${listed(quoted, 'or')}, not ${JSON.stringify(text)}`;
  return fail(argument.node, message, replacement && argument.node.name === 'String' ? `"${replacement}"` : undefined);
}

export function listOf({ name, value, node }: Argument): Value[] {
  return Array.isArray(value) ? value : fail(node, `${name} must be a list, not ${kindOf(value)}`);
}

/** An item that is a string, or a list of them. */
export function stringsOf(item: Value, { name, node }: Argument): string[] {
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
export function checkExamples(examples: Argument, pattern: Prefix, executables: RulesFile['executables']): void {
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
