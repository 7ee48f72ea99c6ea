import { nameOf } from '../../../util/paths.ts';
import { listOf, stringsOf } from './arguments.ts';
import type { Argument } from './evaluate.ts';
import { type Prefix, type RulesFile, startsWith } from './rule.ts';
import { fail } from './values.ts';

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
    fail(
      place,
      `the ${examples.name} example \`${words.join(' ')}\` ${matches ? 'matches' : 'does not match'} its rule`,
    );
  }
}
