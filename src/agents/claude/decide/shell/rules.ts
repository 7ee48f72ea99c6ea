// Matches `Bash(…)` rules against commands. Claude Code matches a deny or an ask generously, so `Bash(rm *)` catches
// `sudo /bin/rm x`, and an allow strictly, so `Bash(ls *)` does not allow `sudo ls`.

import type { Verdict } from '../../../../model/verdict.ts';
import { indexByPrefix } from '../../../../patterns/indexes.ts';
import { type ShellAssignment, type SimpleCommand, splitShell } from '../../../../shell/split.ts';
import type { ShellWord } from '../../../../shell/word.ts';
import { layersOf } from '../../../../shell/wrappers.ts';
import { cachedFor } from '../../../../util/collections.ts';
import { nameOf } from '../../../../util/paths.ts';
import {
  type ClaudeRule,
  type CommandPattern,
  commandPattern,
  commandStart,
  matchesCommand,
  singleSpaced,
} from '../../settings/rule.ts';
import { type Runtime, rulesFor } from '../runtime.ts';
import { type CommandLine, excerpt, HARMLESS_VARIABLES, namesIn } from './line.ts';

/** A deny or ask rule that matches a line, and why. */
export interface RuleMatch {
  readonly rule: ClaudeRule;
  readonly reason: string;
}

/** An allow rule sees through only these. */
export const HARMLESS_WRAPPERS = namesIn('timeout time nice nohup stdbuf command builtin noglob');

/** A deny or an ask sees through every wrapper but these. */
const UNSEEN_WRAPPERS = namesIn('busybox caffeinate chroot runuser unbuffer');

/** Wrappers that take the command as the value of an option, as in `flock f -c 'rm x'`. */
const COMMAND_OPTIONS: ReadonlyMap<string, string> = new Map([
  ['env', '-S'],
  ['flock', '-c'],
  ['script', '-c'],
]);

type Words = readonly ShellWord[];

const patternOf = cachedFor((rule: ClaudeRule): CommandPattern => commandPattern(rule.content ?? '*'));

const startOf = cachedFor((rule: ClaudeRule) => commandStart(patternOf(rule)));
const indexOf = cachedFor((rules: readonly ClaudeRule[]) => indexByPrefix(rules, startOf));

/** The rules whose literal start fits one of the texts, in their order. No other can match. */
function candidateRules(rules: readonly ClaudeRule[], texts: readonly string[]): ClaudeRule[] {
  return indexOf(rules)(texts.map(singleSpaced));
}

/** Unwraps a command while each wrapper passes the test: `nice make` gives `nice make` and `make`. */
export function layersThrough(words: Words, passes: (wrapper: string, layer: Words) => boolean): Words[] {
  const layers = layersOf(words);
  const last = layers.findIndex((layer) => !passes(layer[0]?.value ?? '', layer));
  return last < 0 ? layers : layers.slice(0, last + 1);
}

export function hasOnlyHarmlessAssignments({ assignments }: SimpleCommand): boolean {
  return assignments.every(isHarmless);
}

function isHarmlessWrapper(wrapper: string, [, first]: Words): boolean {
  // Only the spelling `-oL` is understood.
  return wrapper === 'stdbuf' ? /^-[ioe]./.test(first?.value ?? '') : HARMLESS_WRAPPERS.has(wrapper);
}

function isHarmless({ name, value }: ShellAssignment): boolean {
  return HARMLESS_VARIABLES.has(name) && /^[\w./:-]+$/.test(value.text);
}

/** The deny or ask rules that match any part of the line. */
export function restrictingRules(runtime: Runtime, line: CommandLine, verdict: Verdict): RuleMatch[] {
  const rules = rulesFor(runtime, 'Bash', verdict);
  if (rules.length === 0) return [];
  const pipelines = line.script.pipelines.map((stages) => stages.map(({ text }) => text).join(' | '));
  const candidates = [
    ...line.parts
      .filter(({ words }) => words.length > 0)
      .map((part) => ({ part: part.text, texts: spellingsOf(part) })),
    ...pipelines.map((part) => ({ part, texts: [part] })),
  ];
  return candidateRules(rules, [line.text, ...candidates.flatMap(({ texts }) => texts)]).flatMap((rule) => {
    const pattern = patternOf(rule);
    const found = candidates.find(({ texts }) => texts.some((text) => matchesCommand(pattern, text)));
    const part = found?.part ?? (isExactly(rule, line.text) ? line.text : undefined);
    if (part === undefined) return [];
    return { rule, reason: `a rule ${verdict === 'deny' ? 'denies' : 'asks about'} ${excerpt(part)}` };
  });
}

/** Every text under which a deny or an ask recognises a command. */
const spellingsOf = cachedFor((command: SimpleCommand): string[] => {
  const layers = layersThrough(command.words, isSeenThrough);
  const texts = [...layers, ...layers.flatMap(commandsGivenAsText)].flatMap((words) => {
    const written = words.map(({ text }) => text);
    const values = words.map(({ text, value }) => (text.startsWith("$'") ? text : value));
    // An unset variable leaves no word behind.
    const present = values.filter((value, index) => index === 0 || !/^\$\w+$/.test(value));
    return [written, values, present].flatMap(([name = '', ...rest]) =>
      [name, nameOf(name)].map((spelling) => [spelling, ...rest].join(' ').trim()),
    );
  });
  return [...new Set([...asWritten(command), ...texts])];
});

function isSeenThrough(wrapper: string, [, first]: Words): boolean {
  const name = nameOf(wrapper);
  if (name === 'time') return !first?.value.startsWith('-');
  if (name === 'timeout') return first?.literal ?? false;
  return !UNSEEN_WRAPPERS.has(name);
}

function commandsGivenAsText(words: Words): Words[] {
  const option = COMMAND_OPTIONS.get(nameOf(words[0]?.value ?? ''));
  const text = words.find((_, index) => option && words[index - 1]?.value === option);
  return text ? splitShell(text.value).commands.map((command) => command.words) : [];
}

function asWritten({ text, within }: SimpleCommand): string[] {
  return within.includes('time') ? [text, `time ${text}`] : [text];
}

export function isExactly(rule: ClaudeRule, text: string): boolean {
  return patternOf(rule).kind === 'exact' && rule.content === text;
}

export function matchesAsWritten(rule: ClaudeRule, text: string): boolean {
  return matchesCommand(patternOf(rule), text);
}

/** The allow rules that match one simple command. */
export function allowingRules(runtime: Runtime, command: SimpleCommand): ClaudeRule[] {
  const rules = rulesFor(runtime, 'Bash', 'allow');
  if (rules.length === 0) return [];
  const layers = hasOnlyHarmlessAssignments(command) ? layersThrough(command.words, isHarmlessWrapper) : [];
  const texts = asWritten(command);
  const kept = command.assignments.findIndex((assignment) => !isHarmless(assignment));
  if (kept > 0) texts.push([...command.assignments.slice(kept), ...command.words].map(({ text }) => text).join(' '));
  for (const [name, ...rest] of layers) {
    // Only the program's name loses its quotes.
    if (name && (name !== command.words[0] || name.text !== name.value || command.assignments.length > 0)) {
      texts.push([name.value, ...rest.map(({ text }) => text)].join(' '));
    }
  }
  const afterXargs = texts.flatMap((text) => /^xargs ([^-].*)/s.exec(text)?.[1] ?? []);
  return candidateRules(rules, [...texts, ...afterXargs]).filter((rule) => {
    const pattern = patternOf(rule);
    const takesMoreArguments = pattern.forms.length > 1;
    return [...texts, ...(takesMoreArguments ? afterXargs : [])].some((text) => matchesCommand(pattern, text));
  });
}
