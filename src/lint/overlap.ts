// Finds the rules that may leave another with nothing to do, and proves it.

import { isNegation } from '../agents/claude/decide/paths.ts';
import { toolPatterns } from '../agents/claude/decide/runtime.ts';
import { anchorOf, patternOf } from '../agents/claude/settings/path-rule.ts';
import { type ClaudeRule, commandPattern } from '../agents/claude/settings/rule.ts';
import { type Comparison, type Context, withoutLinks, withoutPrompts } from '../model/agent.ts';
import type { Call } from '../model/call.ts';
import { locationOf, type Rule } from '../model/settings.ts';
import { ANY_FOLDERS } from '../patterns/glob.ts';
import { exampleOf } from '../patterns/wildcard.ts';
import { cachedFor, uniqueBy } from '../util/collections.ts';
import { relativeInside, resolvePath } from '../util/paths.ts';
import { type ClaudeSubject, isPathRule, withText } from './claude-rules.ts';

/** Two unlike texts for a star, so that a narrow rule is not taken for a wide one by chance. */
const FILLERS = ['x', 'q7'];

/** The mode in which every rule shows its own verdict. */
const prompting = cachedFor((context: Context): Context => ({ ...withoutLinks(context), mode: 'default' }));

function pathCall(rule: ClaudeRule, { root }: Context, path: string): Call {
  const kind = rule.tool === 'Read' ? 'read' : rule.tool === 'Write' ? 'write' : 'edit';
  return { kind, target: relativeInside(root, path) || path };
}

function callsWith(filler: string, rule: ClaudeRule, context: Context): Call[] {
  const { tool, content } = rule;
  const filled = (text: string): string => text.replaceAll('*', filler);
  if (tool === 'Bash') {
    return commandPattern(content ?? '*').forms.map((form) => ({ kind: 'bash', target: exampleOf(form, filler) }));
  }
  if (tool === 'WebFetch') {
    const target = `https://${filled(content?.replace(/^domain:/, '') ?? '*.example')}/`;
    return URL.canParse(target) ? [{ kind: 'fetch', target }] : [];
  }
  if (isPathRule(rule)) {
    const { glob, negated } = patternOf(rule);
    if (!glob || negated) return [];
    const names = glob.steps.flatMap((step) => (step === ANY_FOLDERS ? [] : [exampleOf(step, filler)]));
    if (glob.foldersOnly || rule.content.endsWith('/**')) names.push(filler);
    return [pathCall(rule, context, resolvePath(anchorOf(rule, context).base, names.join('/')))];
  }
  if (['Edit', 'Write', 'Read'].includes(tool)) {
    return content === undefined ? [pathCall(rule, context, resolvePath(context.cwd, filler))] : [];
  }
  const name = toolPatterns(rule).at(-1) ?? tool;
  return [{ kind: 'tool', target: filled(content === undefined ? name : `${name}(${content})`) }];
}

/** A few calls that the rule was written for. */
export function callsFor(subject: ClaudeSubject, rule: ClaudeRule): Call[] {
  const calls = FILLERS.flatMap((filler) => callsWith(filler, rule, subject.context));
  return uniqueBy(calls, ({ target }) => target);
}

/** The rule as it stands in its file, where an earlier check has put what was meant in its place. */
export const asWritten = cachedFor((rule: ClaudeRule): ClaudeRule => {
  const { offset, length } = rule.range;
  const text: string = JSON.parse(rule.file.text.slice(offset, offset + length));
  return text === rule.text ? rule : withText(rule, text);
});

export function isSamePlace(a: Rule, b: Rule): boolean {
  return a.range.offset === b.range.offset && a.file.path === b.file.path;
}

/** Whether `other` is in force for everyone who has `rule`, in every project where they have it. */
export function goesWith(rule: Rule, other: Rule): boolean {
  return rule.file.scope === 'local' || other.file.path === rule.file.path || other.file.scope === 'managed';
}

/** The other rules that match every one of the rule's calls. A cheap filter, which proves nothing. */
export const rivalsIn = cachedFor((subject: ClaudeSubject) =>
  cachedFor((rule: ClaudeRule): ClaudeRule[] => {
    let rivals: Rule[] | undefined;
    for (const call of callsFor(subject, rule)) {
      const { rule: decisive, beaten = [] } = subject.agent.decide(subject.settings, call, prompting(subject.context));
      const matching = [...(decisive ? [decisive] : []), ...beaten].filter((other) => !isSamePlace(rule, other));
      rivals = rivals?.filter((other) => matching.includes(other)) ?? matching;
      if (rivals.length === 0) break;
    }
    return ((rivals ?? []) as ClaudeRule[]).map(asWritten);
  }),
);

const negationsIn = cachedFor(({ settings }: ClaudeSubject) =>
  settings.rules.filter((rule) => isPathRule(rule) && isNegation(rule)),
);

const aloneIn = cachedFor(({ settings }: ClaudeSubject) =>
  cachedFor((rule: ClaudeRule) => ({ ...settings, rules: [rule] })),
);

/**
 * What removing the rule changes where only its rival stands beside it, with and without prompts. More rules could
 * only hide a difference, and leaving them out keeps the cost the same however long the lists are.
 */
export function withoutRule(subject: ClaudeSubject, rule: ClaudeRule, rival: ClaudeRule): Comparison[] {
  const rules = [rule, rival, ...negationsIn(subject)].sort((a, b) => a.range.offset - b.range.offset);
  const before = { ...subject.settings, rules };
  const others = rules.filter((each) => each !== rule);
  const after = others.length === 1 ? aloneIn(subject)(rival) : { ...subject.settings, rules: others };
  return [prompting(subject.context), withoutPrompts(subject.context)].map((context) =>
    subject.agent.compare(before, after, context),
  );
}

/** Whether the rival, as it is written, decides each of the rule's calls. */
export function decidesAll(subject: ClaudeSubject, rule: ClaudeRule, rival: ClaudeRule): boolean {
  const alone = aloneIn(subject)(rival);
  return callsFor(subject, rule).every(
    (call) => subject.agent.decide(alone, call, prompting(subject.context)).rule === rival,
  );
}

export function named(rule: Rule): string {
  return `${rule.text} at ${locationOf(rule)}`;
}
