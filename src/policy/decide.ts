// The policy's own verdict on a call, independent of any agent's rule syntax and of the limit on rules.
import { isProse } from '../facts/prose.ts';
import type { Call } from '../model/call.ts';
import type { CommandEntry, CommandPattern, PathEntry, Policy, Reason } from '../model/policy.ts';
import type { Verdict } from '../model/verdict.ts';
import { patternMatcher } from '../patterns/path-pattern.ts';
import { matchesWildcard, STAR } from '../patterns/wildcard.ts';
import { splitShell } from '../shell/split.ts';
import { layersOf } from '../shell/wrappers.ts';
import { PermsError } from '../util/errors.ts';
import { nameOf } from '../util/paths.ts';
import { scopedFile, scopeReason, worthIn } from './scope.ts';

interface PolicyDecision {
  readonly verdict: Verdict;
  readonly reason: Reason;
  /** What a gate is for, such as `deploy`. */
  readonly category?: string | undefined;
}

const OUTSIDE_SCOPE: PolicyDecision = { verdict: 'ask', reason: { origin: 'mode', evidence: 'is outside the scope' } };
const UNREADABLE: PolicyDecision = {
  verdict: 'ask',
  reason: { origin: 'gate', evidence: 'cannot be read as a command' },
};

function strictest<Item extends PolicyDecision>(items: readonly Item[]): Item | undefined {
  return items.find(({ verdict }) => verdict === 'deny') ?? items.find(({ verdict }) => verdict === 'ask') ?? items[0];
}

/** Whether a pattern matches one command, given as its words with single spaces between. */
export function matchesCommandPattern(pattern: CommandPattern, command: string): boolean {
  const tokens = (pattern.match(/\\.|./gs) ?? []).flatMap((token) => (token === '*' ? STAR : token.slice(-1)));
  const takesNoArguments = tokens.indexOf(STAR) === tokens.length - 1 && tokens.at(-2) === ' ';
  return matchesWildcard(tokens, command) || (takesNoArguments && matchesWildcard(tokens.slice(0, -2), command));
}

export function matchesAny(patterns: readonly CommandPattern[], commands: readonly string[]): boolean {
  return patterns.some((pattern) => commands.some((command) => matchesCommandPattern(pattern, command)));
}

/** A gate on any command of the line decides. An allow needs every command of the line allowed. */
export function decideCommand(entries: readonly CommandEntry[], line: string): PolicyDecision | undefined {
  const { commands, error } = splitShell(line);
  const decisions = commands.map(({ words, assignments, redirects }): PolicyDecision | undefined => {
    // A gate also applies behind `sudo` or `env`, and to a program that is named with its folder.
    const spellings = layersOf(words).flatMap(([program, ...args]) =>
      [program?.value ?? '', nameOf(program?.value ?? '')].map((name) =>
        [name, ...args.map(({ value }) => value)].join(' '),
      ),
    );
    const gates = entries.flatMap((entry): PolicyDecision | [] => {
      if (entry.verdict !== 'allow') return matchesAny(entry.patterns, spellings) ? entry : [];
      return matchesAny(entry.except ?? [], spellings) ? { verdict: 'ask', reason: entry.reason } : [];
    });
    // A variable, an assignment or a redirect can make an allowed command do something else.
    const isPlain = assignments.length + redirects.length === 0 && words.every(({ literal }) => literal);
    return strictest(gates) ?? entries.find(({ patterns }) => isPlain && matchesAny(patterns, spellings.slice(0, 1)));
  });
  const decision = strictest([...decisions.filter((each) => each !== undefined), ...(error ? [UNREADABLE] : [])]);
  return decision?.verdict === 'allow' && decisions.includes(undefined) ? undefined : decision;
}

function entryOn(entries: readonly PathEntry[], path: string): PathEntry | undefined {
  const matches = (pattern: string): boolean =>
    pattern.startsWith('~/') === path.startsWith('~/') && patternMatcher(pattern)(path);
  return strictest(entries.filter(({ pattern, except = [] }) => matches(pattern) && !except.some(matches)));
}

function decideEdit({ paths, scope, isScoped, isUnattended }: Policy, path: string): PolicyDecision | undefined {
  // What may not be read may not be edited either.
  const entry = entryOn(
    paths.filter(({ access, verdict }) => access === 'edit' || verdict === 'deny'),
    path,
  );
  if (entry) return entry;
  const file = scope && scopedFile(scope, path);
  if (scope && file?.grade !== 'weak') {
    const prose = scope.features ? [] : scope.prose.flatMap(({ allow, asks }) => [allow, ...asks]);
    const named = entryOn([...scope.instructions, ...(file && file.grade !== 'prose' ? [] : prose)], path);
    if (named?.verdict === 'ask' || (named && (file || isProse(path)))) return named;
  }
  if (!scope || !file) return isScoped || isUnattended ? OUTSIDE_SCOPE : undefined;
  const isAllowed = ['tested', 'test', 'prose'].includes(file.grade) && worthIn(scope, file).allow !== undefined;
  const verdict = isAllowed ? 'allow' : file.grade === 'weak' ? 'deny' : 'ask';
  return { verdict, reason: scopeReason(scope, verdict, [path]) };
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
      return entryOn(
        policy.paths.filter(({ access }) => access === 'read'),
        target,
      );
    case 'bash':
      try {
        return decideCommand(policy.commands, target);
      } catch (error) {
        if (error instanceof PermsError) return UNREADABLE;
        throw error;
      }
    case 'tool':
      return strictest(
        policy.tools.filter(({ server }) => target.startsWith(`mcp__${server.replace(/[^\w-]/g, '_')}__`)),
      );
    case 'fetch':
      return undefined;
  }
}
