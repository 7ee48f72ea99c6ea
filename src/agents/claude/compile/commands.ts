// Writes the policy's commands as `Bash(…)` rules, leaving out each one that another already covers.

import type { Compiled } from '../../../model/agent.ts';
import type { RuleEntry } from '../../../model/entry.ts';
import type { CommandEntry, Policy, Reason } from '../../../model/policy.ts';
import { isLooser, type Verdict } from '../../../model/verdict.ts';
import { indexByPrefix } from '../../../patterns/indexes.ts';
import { exampleOf } from '../../../patterns/wildcard.ts';
import { commandLine } from '../../../shell/word.ts';
import { uniqueBy } from '../../../util/collections.ts';
import { lossOn } from '../../shared/compile.ts';
import { commandPattern, commandStart, matchesCommand } from '../settings/rule.ts';

/** More rules than this are too many to review. Only the rarer dev commands are dropped to fit, and never a gate. */
const MOST_RULES = 300;
const FEWEST_DEV_COMMANDS = 12;
/** No rule contains this character, so only a star can match it, and that star would match any other text too. */
const ANY_TEXT = '\0';

interface Draft {
  readonly verdict: Verdict;
  readonly content: string;
  readonly reason: Reason;
}

function draftsOf({ verdict, patterns, except = [], reason }: CommandEntry): Draft[] {
  const unsafe = { ...reason, evidence: 'an unsafe option of an allowed command' };
  // Claude Code reads a final `:*` as "any arguments", and then takes every other star literally.
  const escaped = (pattern: string): string => pattern.replace(/:\*$/, ':**');
  return [
    ...patterns.map((pattern) => ({ verdict, content: escaped(pattern), reason })),
    ...except.map((pattern): Draft => ({ verdict: 'ask', content: escaped(pattern), reason: unsafe })),
  ];
}

function withoutCovered(given: readonly Draft[]): Draft[] {
  const drafts = uniqueBy(given, ({ verdict, content }) => `${verdict} ${content}`).map((draft) => ({
    ...draft,
    pattern: commandPattern(draft.content),
  }));
  const near = indexByPrefix(drafts, ({ pattern }) => commandStart(pattern));
  const covered = new Set<Draft>();
  for (const draft of drafts) {
    const examples = draft.pattern.forms.map((form) => exampleOf(form, ANY_TEXT));
    const covers = (other: (typeof drafts)[number]): boolean =>
      other !== draft &&
      !covered.has(other) &&
      !isLooser(other.verdict, draft.verdict) &&
      examples.every((example) => matchesCommand(other.pattern, example));
    if (near(examples).some(covers)) covered.add(draft);
  }
  return drafts.filter((draft) => !covered.has(draft));
}

export function commandRules(
  { commands, wrappers = [] }: Pick<Policy, 'commands' | 'wrappers'>,
  file: string,
): Compiled {
  // A rule that is repeated behind a wrapper is no more to review.
  const most = MOST_RULES * (1 + wrappers.length);
  const optional = new Set(commands.filter(({ reason }) => reason.origin === 'check').slice(FEWEST_DEV_COMMANDS));
  const drafts = withoutCovered(commands.filter((entry) => !optional.has(entry)).flatMap(draftsOf));
  const written = new Set(drafts.map(({ content }) => content));
  const dropped: string[] = [];
  for (const entry of optional) {
    const added = uniqueBy(draftsOf(entry), ({ content }) => content).filter(({ content }) => !written.has(content));
    if (drafts.length + added.length >= most) {
      dropped.push(commandLine(entry.words));
      continue;
    }
    drafts.push(...added);
    for (const { content } of added) written.add(content);
  }

  const rule = (verdict: Verdict, text: string, reason: Reason): RuleEntry => {
    return { kind: 'rule', file, at: `permissions.${verdict}`, text, ...reason };
  };
  // Rules are grouped by purpose, for whoever reviews them.
  const purposes = [...new Set(drafts.map(({ reason }) => reason.origin))];
  const rules = withoutCovered(drafts)
    .sort((a, b) => purposes.indexOf(a.reason.origin) - purposes.indexOf(b.reason.origin))
    .map(({ verdict, content, reason }) => rule(verdict, `Bash(${content.replace(/[\\()]/g, '\\$&')})`, reason));
  const message = `These checks ask, since ${rules.length + 1} command rules are enough to review`;
  return {
    entries: [
      ...rules,
      // On Windows, Claude Code's PowerShell tool ignores Bash rules. One ask covers it without repeating each gate.
      rule('ask', 'PowerShell', { origin: 'gate', evidence: 'is a shell that no Bash rule binds' }),
    ],
    losses: lossOn(dropped, message),
  };
}
