// Decides a shell command. Codex splits a line of plain words into commands and matches its rules against each. A
// command that no rule matches runs unasked inside the sandbox, and one that a rule allows may run outside it.
import type { Decision } from '../../../model/agent.ts';
import { locationOf } from '../../../model/settings.ts';
import { type ShellScript, type SimpleCommand, splitShell } from '../../../shell/split.ts';
import type { ShellWord } from '../../../shell/word.ts';
import { cachedFor, getOrCreate } from '../../../util/collections.ts';
import { nameOf } from '../../../util/paths.ts';
import { type CommandRule, type RulesFile, startsWith } from '../settings/command-rule.ts';

/** The limits on a command that no rule decides. */
export interface Confinement {
  readonly isSandboxed: boolean;
  readonly hasNetwork: boolean;
  /** `never` turns each prompt into a refusal. */
  readonly approvalPolicy: string;
  /** With a `deny` rule in the profile, even an allowed command stays in the sandbox. */
  readonly hidesPaths: boolean;
}

export interface CommandSettings {
  readonly ruleFiles: readonly RulesFile[];
  /** The rules in force. See `commandRulesOf`. */
  readonly commandRules: readonly CommandRule[];
}

/** One fault in any file drops every rule. */
export function commandRulesOf(files: readonly RulesFile[]): CommandRule[] {
  return files.some(({ faults }) => faults.length > 0) ? [] : files.flatMap(({ rules }) => rules);
}

/** Indexes each rule by its last word and that word's position, since many rules share their first. */
const finderOf = cachedFor((rules: readonly CommandRule[]) => {
  const index = new Map<string, number[]>();
  for (const [order, { pattern }] of rules.entries())
    for (const word of new Set(pattern.at(-1)))
      getOrCreate(index, `${pattern.length - 1} ${word}`, () => []).push(order);
  return (words: readonly string[]): CommandRule[] =>
    words
      .flatMap((word, position) => index.get(`${position} ${word}`) ?? [])
      .sort((a, b) => a - b)
      .map((order) => rules[order] as CommandRule)
      .filter(({ pattern }) => startsWith(words, pattern));
});

/** `/bin/rm` matches the rules for `rm` only if none matches it as written, and `host_executable` permits it. */
function matching({ commandRules, ruleFiles }: CommandSettings, words: readonly string[]): CommandRule[] {
  const [program = '', ...rest] = words;
  const rulesAs = (name: string): CommandRule[] => finderOf(commandRules)([name, ...rest]);
  const [exact, name] = [rulesAs(program), nameOf(program)];
  if (exact.length > 0 || name === program) return exact;
  const paths = ruleFiles.findLast(({ executables }) => executables.has(name))?.executables.get(name);
  return !paths || paths.includes(program) ? rulesAs(name) : [];
}

/** A line that Codex cannot split is matched as one command: `/bin/bash -lc <line>`. */
const SHELL = ['/bin/bash', '-lc'];

function decideByAnalysedRules(settings: CommandSettings, command: string, confinement: Confinement): Decision {
  const { isSandboxed, hasNetwork, approvalPolicy, hidesPaths } = confinement;
  const script = splitShell(command);
  const obstacle = obstacleOf(command, script);
  const inner = obstacle ? [] : wordsOf(script);
  const parts = (inner.length === 0 ? [[...SHELL, command]] : inner).map((words) => ({
    words,
    rules: matching(settings, words),
  }));
  const matched = [...new Set(parts.flatMap(({ rules }) => rules))];
  const by = (rule: CommandRule | undefined): Pick<Decision, 'rule' | 'beaten' | 'certain'> => ({
    certain: true,
    rule,
    beaten: matched.filter((other) => other !== rule),
  });
  const asking = (reason: string, rule?: CommandRule): Decision =>
    approvalPolicy === 'never'
      ? { ...by(rule), verdict: 'deny', reason: `${reason}, and approval_policy = "never" refuses what would ask` }
      : { ...by(rule), verdict: 'ask', reason };

  const forbidding = matched.find(({ verdict }) => verdict === 'deny');
  if (forbidding) return { ...by(forbidding), verdict: 'deny', reason: 'a rule forbids it' };
  const prompting = matched.find(({ verdict }) => verdict === 'ask');
  if (prompting) return asking('a rule prompts for it', prompting);
  const unmatched = parts.filter(({ rules }) => rules.length === 0);
  if (unmatched.some(({ words }) => isForcedRemoval(words))) return asking('Codex asks before a forced rm');

  const staysInside = isSandboxed && (unmatched.length > 0 || hidesPaths);
  const inside = `it runs in the sandbox, ${hasNetwork ? 'with the' : 'with no'} network`;
  const where = staysInside ? inside : isSandboxed ? 'it runs outside the sandbox' : 'there is no sandbox';
  const rule = unmatched.length === 0 ? matched[0] : undefined;
  let why = rule ? 'a rule allows it' : matched.length > 0 ? 'rules allow only a part of it' : 'no rule matches';
  if (!rule && obstacle && settings.commandRules.length > 0) why = `rules do not see into a line with ${obstacle}`;
  const broken = settings.commandRules.length === 0 && settings.ruleFiles.find(({ faults }) => faults.length > 0);
  if (broken) why = `an error in ${broken.path} drops every rule`;
  return { ...by(rule), verdict: 'allow', reason: `${why}, and ${where}`, isConfined: staysInside && !hasNetwork };
}

export function decideCommand(settings: CommandSettings, command: string, confinement: Confinement): Decision {
  const decision = decideByAnalysedRules(settings, command, confinement);
  const file = settings.ruleFiles.find(({ unanalysed }) => unanalysed.length > 0);
  const [gap] = file?.unanalysed ?? [];
  const areDropped = settings.commandRules.length === 0 && settings.ruleFiles.some(({ faults }) => faults.length > 0);
  if (!file || !gap || areDropped) return decision;
  return {
    ...decision,
    certain: false,
    // A rule that was not analysed may allow the command, which would let it out of the sandbox.
    isConfined: decision.isConfined === true && confinement.hidesPaths,
    reason: `${decision.reason}, but the Starlark at ${locationOf({ file, range: gap.range })} is not analysed`,
  };
}

function isPlainWord({ literal, text }: ShellWord): boolean {
  const unquoted = text.replace(/'[^']*'|"(?:[^"\\$]|\\[^$`"\\\n])*"/g, '');
  return literal && !/[\\$"*?[\]{}~^#]|^=/.test(unquoted);
}

function obstacleIn({ assignments, redirects, words }: SimpleCommand): string | undefined {
  if (assignments.length > 0) return 'an assignment';
  if (redirects.length > 0) return 'a redirect';
  if (/["']/.test(words[0]?.text ?? '')) return 'a quoted program';
  if (/^(export|declare|typeset|local|readonly|unset)$/.test(words[0]?.text ?? '')) return 'a declaration';
  return words.every(isPlainWord) ? undefined : 'a variable, wildcard or escape';
}

/** What keeps Codex from splitting a line into commands. No rule for `git push` matches `git push > log`. */
export function obstacleOf(line: string, { commands, constructs, error }: ShellScript): string | undefined {
  if (error !== undefined) return 'a syntax error';
  if (constructs.has('substitution') || constructs.has('process')) return 'a substitution';
  if (constructs.has('background')) return 'a background job';
  if ([...constructs].some((construct) => construct !== 'time')) return 'a compound command';
  const unquoted = line.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs, 'x');
  if (/(^|[\s;&|])#/.test(unquoted)) return 'a comment';
  return unquoted.includes('|&') ? 'a redirect' : commands.map(obstacleIn).find(Boolean);
}

/** The words of each command. To Codex, `time` is a program and not a keyword. */
export function wordsOf({ commands, pipelines }: ShellScript): string[][] {
  const laterStages = new Set(pipelines.flatMap((stages) => stages.slice(1)));
  return commands.map((command) => [
    ...(command.within.includes('time') && !laterStages.has(command) ? ['time'] : []),
    ...command.words.map(({ value }) => value),
  ]);
}

/** Codex asks before `rm -f` even with no rule, also behind `sudo`, `env`, `trap` or a shell. */
function isForcedRemoval(words: readonly string[]): boolean {
  let start = 0;
  while (/^(sudo|env)$/.test(nameOf(words[start] ?? ''))) {
    const isEnv = nameOf(words[start++] ?? '') === 'env';
    while (isEnv && /^(\w+=|-i$|--ignore-environment$|--$)/.test(words[start] ?? '')) start++;
  }
  const [program = '', ...rest] = words.slice(start);
  const isShell = /^(ba|z)?sh$/.test(nameOf(program)) && /^-l?c$/.test(rest[0] ?? '') && rest.length === 2;
  const code = isShell ? rest[1] : program === 'trap' ? rest[0] : undefined;
  if (code !== undefined)
    return splitShell(code).commands.some((inner) => isForcedRemoval(inner.words.map(({ value }) => value)));
  const options = rest.includes('--') ? rest.slice(0, rest.indexOf('--')) : rest;
  return nameOf(program) === 'rm' && options.some((word) => word === '--force' || /^-(?!-).*f/.test(word));
}
