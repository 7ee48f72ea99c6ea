// A command rule of Codex, such as `prefix_rule(pattern=["git", ["push", "pull"]], decision="prompt")`. It matches a
// command by its first words.
import type { Fault, Rule, SettingsFile } from '../../../model/settings.ts';
import { VERDICTS, type Verdict } from '../../../model/verdict.ts';
import type { Range, TextEdit } from '../../../util/source-file.ts';
import type { Toml } from './toml.ts';

export const DECISIONS: Readonly<Record<Verdict, string>> = { allow: 'allow', ask: 'prompt', deny: 'forbidden' };

/** The choices for each of a command's first words. */
export type Prefix = readonly (readonly string[])[];

/** For rewriting a rule. Only a call that is a statement of its own and runs once has them. */
interface ArgumentRanges {
  /** Only if the pattern is a literal with no comment in it, and no `match` example depends on it. */
  readonly pattern: Range | undefined;
  readonly decision: Range | undefined;
}

/** One run of `prefix_rule`. Its range is the call, which the rules of a loop share. */
export interface CommandRule extends Rule {
  readonly pattern: Prefix;
  readonly justification?: string | undefined;
  readonly written?: ArgumentRanges | undefined;
}

/** Starlark that `perms` cannot evaluate, so the rules that it makes are unknown. */
export interface Unanalysed {
  readonly range: Range;
  readonly message: string;
}

export interface RulesFault extends Fault {
  /** The edits that fix it, where the intent is obvious. */
  readonly fix?: readonly TextEdit[] | undefined;
}

/** A fault in any one file makes Codex drop the rules of every file. */
export interface RulesFile extends SettingsFile {
  readonly faults: readonly RulesFault[];
  readonly rules: readonly CommandRule[];
  readonly unanalysed: readonly Unanalysed[];
  /** Only for requirements.toml, which has other limits beside its rules. */
  readonly toml?: Toml;
  /** From `host_executable`: the only paths that count as the program of each name. */
  readonly executables: ReadonlyMap<string, readonly string[]>;
}

export function isCommandRule(rule: Rule): rule is CommandRule {
  return rule.text.startsWith('prefix_rule(');
}

export function verdictOfDecision(decision: string): Verdict | undefined {
  return VERDICTS.find((verdict) => DECISIONS[verdict] === decision);
}

export function patternText(pattern: Prefix): string {
  const list = (items: readonly string[]): string => `[${items.join(', ')}]`;
  const quoted = (choices: readonly string[]): string[] => choices.map((word) => JSON.stringify(word));
  return list(pattern.map((choices) => (choices.length === 1 ? quoted(choices).join() : list(quoted(choices)))));
}

/** JSON's escapes are all Starlark's too. */
export function commandRuleText(pattern: Prefix, verdict: Verdict): string {
  return `prefix_rule(pattern=${patternText(pattern)}, decision="${DECISIONS[verdict]}")`;
}

/** The reverse of `commandRuleText`. */
export function parseCommandRuleText(text: string): Pick<CommandRule, 'pattern' | 'verdict'> | undefined {
  const [, list, decision = ''] = /^prefix_rule\(pattern=(\[.*\]), decision="(\w+)"\)$/s.exec(text) ?? [];
  const verdict = verdictOfDecision(decision);
  if (!list || !verdict) return undefined;
  return { pattern: (JSON.parse(list) as (string | string[])[]).map((token) => [token].flat()), verdict };
}

export function startsWith(words: readonly string[], pattern: Prefix): boolean {
  return pattern.length <= words.length && pattern.every((choices, index) => choices.includes(words[index] as string));
}

/** Each shortest command that a pattern matches, lazily, since the choices multiply. */
export function* commandsOf(pattern: Prefix): Generator<string[]> {
  const total = pattern.reduce((product, choices) => product * choices.length, 1);
  for (let index = 0; index < total; index++) {
    let rest = index;
    yield pattern.map((choices) => {
      const word = choices[rest % choices.length] as string;
      rest = Math.floor(rest / choices.length);
      return word;
    });
  }
}
