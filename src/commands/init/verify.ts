// Holds the generated rules against the policy with `decide`, before anything is written.
import { type Agent, type Context, type Decision, type Loss, withoutLinks, withoutPrompts } from '../../model/agent.ts';
import type { Policy, Verdicts } from '../../model/policy.ts';
import type { Settings } from '../../model/settings.ts';
import { isLooser, VERDICTS, type Verdict } from '../../model/verdict.ts';
import { editEntryFinder } from '../../policy/lookup.ts';
import { worthIn } from '../../policy/scope.ts';
import { commandLine } from '../../shell/word.ts';
import { PermsError } from '../../util/errors.ts';

export type Ruling = Pick<Decision, 'verdict' | 'rule' | 'reason'>;
export type Decisions = ReadonlyMap<string, Ruling>;

export function decideEdits(agent: Agent, settings: Settings, files: readonly string[], context: Context): Decisions {
  const linkless = withoutLinks(context);
  const decisions = new Map<string, Ruling>();
  // Neighbours are mostly decided alike, and share one object to save memory.
  let last: Ruling | undefined;
  for (const target of files) {
    const { verdict, rule, reason } = agent.decide(settings, { kind: 'edit', target }, linkless);
    if (last?.verdict !== verdict || last.rule !== rule || last.reason !== reason) last = { verdict, rule, reason };
    decisions.set(target, last);
  }
  return decisions;
}

export function verdictsOf(decisions: Decisions): Verdicts {
  return { get: (path) => decisions.get(path)?.verdict };
}

/** `decisions` are those of the generated rules on their own. Returns the files that fell to the safe side. */
export function verifyEdits(agent: Agent, policy: Policy, decisions: Decisions): string[] {
  const entryFor = editEntryFinder(policy.paths);
  const overshot: string[] = [];
  let index = 0;
  for (const [path, { verdict, rule }] of decisions) {
    const fixed = entryFor(path)?.verdict;
    const file = policy.scope?.files[index++];
    const worth = policy.scope && file?.path === path ? worthIn(policy.scope, file) : {};
    const isPermitted = (each: Verdict): boolean =>
      fixed === 'deny' ? each === agent.deniedEdit : each === (fixed ?? 'ask') || worth[each] !== undefined;
    if (isPermitted(verdict)) continue;
    if (isLooser(verdict, VERDICTS.find(isPermitted) ?? 'ask')) {
      throw new PermsError(
        `the rules for ${agent.title} would ${verdict} ${path}${rule ? ` through ${rule.text}` : ''}, against the policy, so nothing was written`,
        'this is a fault in perms: please report it, with that path',
      );
    }
    if (verdict === 'deny') overshot.push(path);
  }
  return overshot;
}

/** Each gate has to stop its own command, even where prompts are skipped, unless a loss names it. */
export function verifyGates(
  agent: Agent,
  { commands }: Policy,
  losses: readonly Loss[],
  settings: Settings,
  context: Context,
): void {
  const lost = new Set(losses.flatMap(({ paths }) => paths));
  for (const { words, verdict: wanted } of commands) {
    const line = commandLine(words);
    if (wanted === 'allow' || lost.has(line)) continue;
    const { verdict } = agent.decide(settings, { kind: 'bash', target: `${line} x` }, withoutPrompts(context));
    if (!isLooser(verdict, wanted)) continue;
    throw new PermsError(
      `the rules for ${agent.title} would ${verdict} \`${line}\`, against the policy, so nothing was written`,
      'this is a fault in perms: please report it, with that command',
    );
  }
}
