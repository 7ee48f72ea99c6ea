// The policy's own verdict on a call, independent of any agent's rule syntax and of the limit on rules.
import { catalogEntryOf, programOf } from '../facts/tasks/classify.ts';
import type { Call } from '../model/call.ts';
import type { CommandEntry, CommandPattern, Policy, PolicyDecision } from '../model/policy.ts';
import { matchesWildcard, STAR } from '../patterns/wildcard.ts';
import { splitShell } from '../shell/split.ts';
import { GLOB } from '../shell/word.ts';
import { commandsRunBy, type RunCommand } from './command-line.ts';
import { decideEdit, decideRead, strictest } from './decide-path.ts';

export const UNREADABLE: PolicyDecision = {
  verdict: 'ask',
  reason: { origin: 'gate', evidence: 'cannot be read as a command' },
};

/** Whether a pattern matches one command, given as its words with single spaces between. */
export function matchesCommandPattern(pattern: CommandPattern, command: string): boolean {
  // Most patterns are for another program, which their first letter shows.
  if (/^\w/.test(pattern) && pattern[0] !== command[0]) return false;
  const tokens = (pattern.match(/\\.|./gs) ?? []).flatMap((token) => (token === '*' ? STAR : token.slice(-1)));
  const takesNoArguments = tokens.indexOf(STAR) === tokens.length - 1 && tokens.at(-2) === ' ';
  return matchesWildcard(tokens, command) || (takesNoArguments && matchesWildcard(tokens.slice(0, -2), command));
}

export function matchesAny(patterns: readonly CommandPattern[], commands: readonly string[]): boolean {
  return patterns.some((pattern) => commands.some((command) => matchesCommandPattern(pattern, command)));
}

/**
 * The strictest gate on one command. For a tool in the catalog its options decide, since a pattern misses `curl -kd`
 * and catches `curl -X GET`.
 */
export function gateOn(
  entries: readonly CommandEntry[],
  { argv, isSeenThrough }: RunCommand,
): CommandEntry | undefined {
  const words = argv.map((word) => word.replaceAll(GLOB, ''));
  const [program = '', ...args] = words;
  const spellings = [...new Set([program, programOf(program)])].map((name) => [name, ...args].join(' '));
  const risk = catalogEntryOf(words)?.example.join(' ');
  const applies = (entry: CommandEntry): boolean => {
    if (entry.verdict === 'allow' || (entry.category === 'shell' && isSeenThrough)) return false;
    if (entry.risk !== undefined && entry.risk === risk) return true;
    return (entry.risk === undefined || entry.verdict === 'deny') && matchesAny(entry.patterns, spellings);
  };
  return strictest(entries.filter(applies));
}

/** A gate on any command of the line decides. An allow needs every command of the line allowed. */
export function decideCommand(
  { commands: entries, wrappers }: Pick<Policy, 'commands' | 'wrappers'>,
  line: string,
): PolicyDecision | undefined {
  const { commands, isUnreadable } = commandsRunBy(line, { wrappers });
  const gate = strictest([
    ...commands.flatMap((each) => gateOn(entries, each) ?? []),
    ...(isUnreadable ? [UNREADABLE] : []),
  ]);
  if (gate) return gate;
  const allows = entries.filter(({ verdict }) => verdict === 'allow');
  const decisions = splitShell(line).commands.map(({ words, assignments, redirects }): PolicyDecision | undefined => {
    const typed = [words.map(({ value }) => value).join(' ')];
    const fenced = allows.find(({ except = [] }) => matchesAny(except, typed));
    if (fenced) return { verdict: 'ask', reason: fenced.reason };
    // A variable, an assignment or a redirect can make an allowed command do something else.
    const isPlain = assignments.length + redirects.length === 0 && words.every(({ literal }) => literal);
    return isPlain ? allows.find(({ patterns }) => matchesAny(patterns, typed)) : undefined;
  });
  const decision = strictest(decisions.filter((each) => each !== undefined));
  return decision?.verdict === 'allow' && decisions.includes(undefined) ? undefined : decision;
}

/**
 * Undefined where the policy leaves the call to the agent's mode, which is never the same as allowing it.
 * A path counts from the repository's root, or from home after `~/`.
 */
export function decide(policy: Policy, { kind, target }: Call): PolicyDecision | undefined {
  switch (kind) {
    case 'edit':
    case 'write':
    case 'script':
      return decideEdit(policy, target);
    case 'read':
      return decideRead(policy, target);
    case 'bash':
      return decideCommand(policy, target);
    case 'tool':
      return strictest(
        policy.tools.filter(({ server }) => target.startsWith(`mcp__${server.replace(/[^\w-]/g, '_')}__`)),
      );
    case 'fetch':
      return undefined;
  }
}
