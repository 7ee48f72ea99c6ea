// Proves that one of Claude Code's rules leaves another with nothing to do, for shadowed-rule and redundant-rule.

import { type Comparison, type Context, withoutPrompts } from '../../../model/agent.ts';
import type { Call } from '../../../model/call.ts';
import { isSame } from '../../../model/comparison.ts';
import type { RuleOverlap } from '../../../model/lint.ts';
import { ANY_FOLDERS } from '../../../patterns/glob.ts';
import { exampleOf } from '../../../patterns/wildcard.ts';
import { cachedFor, groupBy, uniqueBy } from '../../../util/collections.ts';
import { relativeInside, resolvePath } from '../../../util/paths.ts';
import { loadsWith, withPrompts } from '../../shared/linting.ts';
import { isNegation } from '../decide/paths.ts';
import { toolPatterns } from '../decide/runtime.ts';
import { sandboxEnforces } from '../decide/sandbox.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { anchorOf, patternOf, splitAnchor } from '../settings/path-rule.ts';
import { type ClaudeRule, commandPattern } from '../settings/rule.ts';
import type { ClaudeSession } from './faults.ts';
import { isPathRule } from './paths.ts';
import { withText } from './rewrite.ts';

/** Two different texts for a star, so that a narrow rule is not taken for a wide one by chance. */
const FILLERS = ['x', 'q7'];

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

/** A few calls that the rule was written for. Unlike those of examples.ts, they do not depend on what is on disk. */
function callsFor(session: ClaudeSession, rule: ClaudeRule): Call[] {
  const calls = FILLERS.flatMap((filler) => callsWith(filler, rule, session.context));
  return uniqueBy(calls, ({ target }) => target);
}

/** The rule as it is in its file, even where an earlier check has replaced it. */
const asWritten = cachedFor((rule: ClaudeRule): ClaudeRule => {
  const { offset, length } = rule.range;
  const text: string = JSON.parse(rule.file.text.slice(offset, offset + length));
  return text === rule.text ? rule : withText(rule, text);
});

const rulesByText = cachedFor(({ settings }: ClaudeSession) => groupBy(settings.rules, ({ text }) => text));

const negationsIn = cachedFor(({ settings }: ClaudeSession) =>
  settings.rules.filter((rule) => isPathRule(rule) && isNegation(rule)),
);

/** Settings with just one rule. They are kept, because the agent indexes each settings object once. */
const settingsWithOnly = cachedFor(({ settings }: ClaudeSession) =>
  cachedFor((rule: ClaudeRule) => ({ ...settings, rules: [rule] })),
);

/**
 * What removing the rule changes if its rival is the only other rule, with and without prompts. More rules could only
 * hide a difference, and leaving them out keeps the cost the same however long the lists are.
 */
function compareWithout(session: ClaudeSession, rule: ClaudeRule, rival: ClaudeRule): Comparison[] {
  const rules = [rule, rival, ...negationsIn(session)].sort((a, b) => a.range.offset - b.range.offset);
  const before = { ...session.settings, rules };
  const others = rules.filter((each) => each !== rule);
  const after = others.length === 1 ? settingsWithOnly(session)(rival) : { ...session.settings, rules: others };
  return [withPrompts(session.context), withoutPrompts(session.context)].map((context) =>
    session.agent.compare(before, after, context),
  );
}

/** Whether the rival, as it is written, decides each of the rule's calls. */
function decidesAll(session: ClaudeSession, rule: ClaudeRule, rival: ClaudeRule): boolean {
  const alone = settingsWithOnly(session)(rival);
  return callsFor(session, rule).every(
    (call) => session.agent.decide(alone, call, withPrompts(session.context)).rule === rival,
  );
}

/** An ask on a path does not apply to shell commands, so an allow that it beats for the file tools may still act there. */
function differsOnlyInShell({ witnesses, doubts }: Comparison): boolean {
  return (
    witnesses.every(({ call }) => call.kind === 'bash' || call.kind === 'script') &&
    doubts.every(({ reason }) => reason.includes('shell commands'))
  );
}

/** Whether a path rule does something that `compare` does not see: once the sandbox is turned on, or after a `cd`. */
function hasOtherEffect(rule: ClaudeRule, rival: ClaudeRule): boolean {
  if (!isPathRule(rule)) return false;
  if (sandboxEnforces(rule) && !sandboxEnforces(rival)) return true;
  if (!isPathRule(rival)) return false;
  if (rule.verdict === 'allow') {
    return splitAnchor(rule.content).kind !== 'current' && splitAnchor(rival.content).kind === 'current';
  }
  const isDeep = (content: string): boolean => content.includes('**/');
  const isBareName = !rival.content.replace(/^\.\//, '').includes('/');
  return rival.content === `/**${rule.content}` || (sandboxEnforces(rule) && isDeep(rule.content) && isBareName);
}

export const ruleOverlap: RuleOverlap<ClaudeSettings> = {
  calls: callsFor,
  asWritten,
  duplicates: (session, rule) => (rulesByText(session).get(rule.text) ?? []).map(asWritten),
  loadsWith,
  shadows(session, rule: ClaudeRule, rival: ClaudeRule) {
    if (!decidesAll(session, rule, rival)) return undefined;
    const comparisons = compareWithout(session, rule, rival);
    if (comparisons.every(isSame)) return { what: `everything that this ${rule.verdict} names` };
    if (!isPathRule(rule) || !comparisons.every(differsOnlyInShell)) return undefined;
    return {
      what: `every use of a file tool that this ${rule.verdict} names`,
      label: 'it still lets shell commands through',
    };
  },
  covers(session, rule: ClaudeRule, rival: ClaudeRule) {
    if (hasOtherEffect(rule, rival) || (rival.text !== rule.text && !decidesAll(session, rule, rival)))
      return undefined;
    if (!compareWithout(session, rule, rival).every(isSame)) return undefined;
    const actsInSubfolders = rule.verdict !== 'allow' && rule.file.path !== rival.file.path;
    const unless = 'you start Claude Code in subfolders, where the shared file does not load';
    return { name: `this ${rule.verdict}`, unless: actsInSubfolders ? unless : undefined };
  },
};
