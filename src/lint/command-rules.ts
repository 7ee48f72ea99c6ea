// What the checks on Claude Code's command rules share.
import type { ClaudeRule } from '../agents/claude/settings/rule.ts';
import type { Decision } from '../model/agent.ts';
import { bash } from '../model/call.ts';
import type { Rule } from '../model/settings.ts';
import { cachedFor, getOrCreate } from '../util/collections.ts';
import type { Subject } from './subject.ts';

export type CommandRule = ClaudeRule & { readonly content: string };

export function isCommandRule(rule: ClaudeRule): rule is CommandRule {
  return rule.tool === 'Bash' && rule.content !== undefined && !rule.flaw;
}

export function allowsEveryCommand({ tool, content, verdict }: ClaudeRule): boolean {
  return tool === 'Bash' && verdict === 'allow' && /^\**$/.test(content?.trim() ?? '');
}

const decisionsOf = cachedFor((_: Subject) => new Map<string, Decision>());

export function decideLine(subject: Subject, command: string): Decision {
  return getOrCreate(decisionsOf(subject), command, () => subject.decide(bash(command)));
}

/** The rules that match, whether or not they win. */
export function matchingRules({ rule, beaten = [] }: Decision): Rule[] {
  return rule ? [rule, ...beaten] : [...beaten];
}

/** The first word of a pattern, with any star that is part of it. */
export function programIn(content: string): string {
  return content.replace(/:\*$/, '').trim().split(/\s/, 1)[0] ?? '';
}

/** A short command that a pattern seems to be written for. */
export function commandFor(content: string): string {
  return content
    .replace(/(?<![<>|&;] ?)[: ]\*$/, '')
    .replace(/\*+/g, '*')
    .replace(/^\*(?=\w)|(?<=\w)\*(?= |$)|(?<= )\*(?=-)/g, '')
    .replace(/(?<=\w)\*(?=-)/g, ' ')
    .replaceAll('*', 'x')
    .trim();
}
