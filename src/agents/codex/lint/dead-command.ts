// The ways in which Codex reads a `prefix_rule` pattern differently from how people expect. It compares whole words.

import type { Misreading } from '../../../model/lint.ts';
import { isLooser } from '../../../model/verdict.ts';
import { groupBy } from '../../../util/collections.ts';
import { sample } from '../../../util/words.ts';
import { type CommandRule, commandRuleText, type Prefix, patternText } from '../settings/command-rule.ts';
import { MOST_COMMANDS, someCommandsOf } from './commands.ts';
import type { CodexSession } from './paths.ts';

interface Mistake {
  readonly cause: string;
  /** The pattern that was meant, or else advice. */
  readonly fix: Prefix | string;
  readonly isGuess?: boolean;
}

/** Programs whose first operand is often a phrase or a pattern. */
const TAKES_TEXT = /^(echo|printf|rg|[ef]?grep|ag|sed|awk|jq|yq|say|cat|ls|cd|open|find|expr)$/;
const OPERATOR = /^(\|\|?|&&?|;|\d?>>?(&\d)?|<)$/;
const single = (words: readonly string[]): string[][] => words.map((word) => [word]);

function misreadWord(words: readonly string[], index: number, isAllow: boolean): Mistake | undefined {
  const [word = '', previous = ''] = [words[index], words[index - 1]];
  const withWord = (tokens: Prefix): Prefix => [
    ...single(words.slice(0, index)),
    ...tokens,
    ...single(words.slice(index + 1)),
  ];
  const isLast = index === words.length - 1;
  const mayBeText = index > 0 && (/^-/.test(previous) || TAKES_TEXT.test(words[0] ?? ''));
  if (index === 0 && /^Bash\(.+\)$/.test(word))
    return { cause: "Codex does not read Claude Code's Bash(…)", fix: withWord([[word.slice(5, -1)]]) };
  if (index === 0 && /^\w+=/.test(word))
    return {
      cause: 'Codex matches no rule against a line with an assignment',
      fix: 'gate the command itself, and rely on the sandbox for this form',
    };
  if (index === 0 && /^(~|\$)/.test(word))
    return {
      cause: 'Codex expands nothing in a pattern',
      fix: "write the program's name, which matches it by any path",
    };
  if (OPERATOR.test(word) && words[0] !== 'find')
    return {
      cause: 'Codex matches each command of a line on its own, and none that has a redirect',
      fix: 'write one rule for each command',
    };
  const isPhrase = /\s/.test(word) && !mayBeText && !/^\.{0,2}\//.test(word) && (index < 2 || !isAllow);
  if (isPhrase && !/['"]/.test(word))
    return {
      cause: `Codex takes ${JSON.stringify(word)} for one word`,
      fix: withWord(single(word.split(/\s+/).filter(Boolean))),
    };
  if (!mayBeText && /^\(?[\w-]+(\|[\w-]+)+\)?$|^\{[\w-]+(,[\w-]+)+\}$/.test(word))
    return { cause: 'Codex takes alternatives only as a list', fix: withWord([word.match(/[\w-]+/g) ?? []]) };
  if (word === '' && !mayBeText && words.length > 1)
    return { cause: 'Codex takes "" for an empty argument', fix: withWord([]), isGuess: true };
  // A saved approval means the star of a quoted argument literally.
  if (!(/^\.?\*+$|:\*$/.test(word) || (word.includes('*') && !isAllow && !/\s/.test(word)))) return undefined;
  const cause = 'Codex has no wildcards, and takes a star for itself';
  if (isLast && index > 0 && /^\.?\*+$/.test(word)) return { cause, fix: withWord([]) };
  if (isLast && /^[^*]+:\*$/.test(word)) return { cause, fix: withWord([[word.slice(0, -2)]]), isGuess: true };
  return { cause, fix: 'list the choices for that word, as ["a", "b"], or end the pattern before it' };
}

function mistakeIn(words: readonly string[], isAllow: boolean): Mistake | undefined {
  for (const index of words.keys()) {
    const found = misreadWord(words, index, isAllow);
    if (found) return found;
  }
  return undefined;
}

/** The patterns that were meant. Correcting one word can reveal the next mistake, as in "git push *". */
function corrected(words: readonly string[], isAllow: boolean, depth = 0): Prefix[] | undefined {
  const fix = mistakeIn(words, isAllow)?.fix;
  if (fix === undefined) return [single(words)];
  if (typeof fix === 'string' || fix.length === 0 || depth > 4) return undefined;
  const commands = someCommandsOf(fix);
  if (commands.length > MOST_COMMANDS) return undefined;
  const all = commands.map((each) => corrected(each, isAllow, depth + 1));
  return all.every((each) => each !== undefined) ? all.flat() : undefined;
}

/** Joins the patterns that differ only in their last word. */
function joined(patterns: readonly Prefix[]): Prefix[] {
  return [...groupBy(patterns, (pattern) => patternText(pattern.slice(0, -1))).values()].map((group) => [
    ...(group[0] ?? []).slice(0, -1),
    [...new Set(group.flatMap((pattern) => pattern.at(-1) ?? []))],
  ]);
}

export async function misreading(_: CodexSession, rule: CommandRule): Promise<Misreading | undefined> {
  const isAllow = rule.verdict === 'allow';
  const commands = someCommandsOf(rule.pattern);
  const suspects = commands.flatMap((words) => {
    const mistake = mistakeIn(words, isAllow);
    if (!mistake) return [];
    const intended = corrected(words, isAllow)?.[0]?.map(([word]) => word) ?? words;
    const argument = words.at(-1)?.endsWith('*') && intended !== words ? ' x' : '';
    return { ...mistake, line: intended.join(' ').replace(/\.?\*+/g, 'x') + argument };
  });
  return {
    commands: suspects.map(({ line }) => line),
    isCovered: (decision) => (isAllow ? decision.rule !== undefined : !isLooser(decision.verdict, rule.verdict)),
    describe([shown], missed) {
      const { cause, fix } = suspects.find(({ line }) => line === shown) as Mistake;
      const each = commands.map((words) => corrected(words, isAllow));
      const isWhole = commands.length <= MOST_COMMANDS && each.every((patterns) => patterns !== undefined);
      const patterns = isWhole ? joined(each.flat() as Prefix[]) : undefined;
      const advice =
        typeof fix === 'string' ? fix : 'write each word of the command as a string of its own, with no wildcards';
      return {
        message: `${cause}, so this rule misses \`${shown}\``,
        help: patterns
          ? `use ${sample(patterns.map((pattern) => `pattern=${patternText(pattern)}`))}; a pattern takes any further arguments`
          : advice,
        replacement: patterns?.map((pattern) => commandRuleText(pattern, rule.verdict)),
        isRisky: suspects.some(({ line, isGuess }) => isGuess && missed.includes(line)),
      };
    },
  };
}
