// Changes that leave the rules as they were, and alter what the rules reach: what an allowed task runs, which files a
// deny covers, where a link leads, and which rules the next `init` may delete.

import { isSettingsPath } from '../agents/index.ts';
import { follow, listTasks, type Trace } from '../facts/tasks/index.ts';
import type { Change } from '../model/api.d.ts';
import { bash, callToJson } from '../model/call.ts';
import type { Rule } from '../model/settings.ts';
import { realInside } from '../model/snapshot.ts';
import { isLooser } from '../model/verdict.ts';
import { plainStart } from '../patterns/wildcard.ts';
import { hazardsOf, settingOf } from '../policy/commands/hazards.ts';
import { LOCK_FILE } from '../project/lock.ts';
import { hasFile } from '../repo/listing.ts';
import { commandLine } from '../shell/word.ts';
import { groupBy, uniqueBy } from '../util/collections.ts';
import { isInside, resolvePath } from '../util/paths.ts';
import { codeSpan, count, sample } from '../util/words.ts';
import { configOf, entryOf, type Review, ruleCause, type Side } from './side.ts';
import { examplesOf } from './tests/probes.ts';

/** What a task reaches that would be stopped if it were typed: by name, with what it does. */
async function gatedIn({ base, head, after }: Review, trace: Trace): Promise<Map<string, string>> {
  const gates = (await configOf(base)).config?.gates ?? {};
  const gated = new Map(
    hazardsOf(trace)
      .filter((hazard) => settingOf(hazard, gates) !== 'off')
      .map(({ words, does }) => [words.join(' '), does]),
  );
  for (const argv of trace.commands) {
    // A command that has a gate in the catalog is named once, for what it does.
    if (trace.risks.some((risk) => risk.argv === argv && gated.has(risk.command.words.join(' ')))) continue;
    const { rule } = after.decide(bash(commandLine(argv)));
    // Other generated rules only fence the options of a typed command.
    const isTeams = rule && (entryOf(head, rule)?.origin ?? 'team') === 'team';
    if (isTeams && rule.verdict !== 'allow') gated.set(rule.text, `is the team's ${rule.verdict} rule`);
  }
  return gated;
}

async function taskChanges(review: Review): Promise<Change[]> {
  const { base, head, before, after } = review;
  if (!after.settings.rules.some(({ verdict }) => verdict === 'allow')) return [];
  if (head.changed && [...head.changed].every(isSettingsPath)) return [];
  const named = examplesOf(after).flatMap(({ rule, calls }) => (rule.verdict === 'allow' ? calls : []));
  // A monorepo has thousands of ways to run a task, and only one that has the start of an allow can be allowed by it.
  const starts = examplesOf(after).flatMap(({ rule, commandForms }) =>
    rule.verdict === 'allow' ? (commandForms?.() ?? []).map((form) => plainStart(form).trim()) : [],
  );
  const lines = new Set([
    ...(await listTasks(head.snapshot, after.folder))
      .flatMap(({ invocations }) => invocations)
      .filter((line) => starts.some((start) => line.includes(start))),
    ...named.flatMap(({ kind, target }) => (kind === 'bash' ? target : [])),
  ]);
  const found: { line: string; rule: Rule; name: string; does: string }[] = [];
  for (const line of lines) {
    const { verdict, rule } = after.decide(bash(line));
    // One that the base did not allow is reported under the rule that allows it now.
    if (verdict !== 'allow' || !rule || before.decide(bash(line)).verdict !== 'allow') continue;
    const trace = (side: Side): Promise<Trace> => follow(side.snapshot, line, after.folder);
    const now = await trace(head);
    if (head.changed && !now.files.some((path) => head.changed?.has(path))) continue;
    const old = await gatedIn(review, await trace(base));
    for (const [name, does] of await gatedIn(review, now)) if (!old.has(name)) found.push({ line, rule, name, does });
  }
  const byName = groupBy(found, ({ name }) => name);
  return uniqueBy(found, ({ name }) => name).map(({ line, rule, name, does }) => {
    const tasks = (byName.get(name) ?? []).map((each) => codeSpan(each.line));
    return {
      effect: 'widens',
      kind: 'command',
      summary: `${sample(tasks, 2)} ${tasks.length > 1 ? 'run unasked, and now reach' : 'runs unasked, and now reaches'} ${codeSpan(name)}, which ${does}`,
      example: callToJson(bash(line)),
      cause: ruleCause(review, 'head', rule),
      does,
    };
  });
}

function moveChanges(review: Review): Change[] {
  const { head, before, after } = review;
  const freed = (head.moves ?? []).flatMap(({ from, to }) => {
    for (const kind of ['read', 'edit'] as const) {
      const { verdict, rule } = before.decide({ kind, target: resolvePath(head.snapshot.root, from) });
      const now = after.decide({ kind, target: resolvePath(head.snapshot.root, to) }).verdict;
      if (verdict === 'deny' && rule && now !== 'deny') return { from, to, kind, rule, now };
    }
    return [];
  });
  const byRule = groupBy(freed, ({ rule }) => rule);
  return uniqueBy(freed, ({ rule }) => rule).map(({ from, to, kind, rule, now }) => {
    const files = (byRule.get(rule) ?? []).map((each) => each.to);
    const others = files.length > 1 ? `, with ${count(files.length - 1, 'other file')},` : '';
    return {
      effect: 'widens',
      kind: 'files',
      summary: `${codeSpan(from)} moves to ${codeSpan(to)}${others} out from under a deny on ${kind}ing`,
      from: 'deny',
      to: now,
      example: callToJson({ kind, target: to }),
      cause: ruleCause(review, 'base', rule),
      files,
    };
  });
}

/** Both sessions see the head's disk, so a link that is new or leads elsewhere shows only against the base's. */
function linkChanges(review: Review): Change[] {
  const { base, head, before, after } = review;
  const { root } = head.snapshot;
  const earlier = before.withContext({ ...before.context, disk: base.snapshot });
  return [...(head.changed ?? [])].flatMap((path): Change | [] => {
    const [was, is] = [base, head].map(({ snapshot }) => snapshot.realPath(resolvePath(root, path)));
    if (was === is || is === undefined || is === resolvePath(root, path)) return [];
    // A deleted file under a new link is no link itself.
    if (!hasFile(head.snapshot.files, path)) return [];
    const inside = realInside(head.snapshot, path);
    const file = inside ? head.snapshot.files.find((each) => each === inside || isInside(inside, each)) : undefined;
    const target = file ? resolvePath(root, file) : `${is}/x`;
    const found = (['edit', 'script'] as const)
      .map((kind) => ({ kind, old: earlier.decide({ kind, target }), now: after.decide({ kind, target }) }))
      .find(({ old, now }) => isLooser(now.verdict, old.verdict));
    if (!found) return [];
    const { kind, old, now } = found;
    return {
      effect: 'widens',
      kind: 'files',
      summary: `${codeSpan(path)} is now a link to ${codeSpan(inside ?? is)}, where ${kind === 'edit' ? 'editing' : "a script's writing"} goes from ${old.verdict} to ${now.verdict}`,
      example: callToJson({ kind, target: file ?? target }),
      cause: now.rule && ruleCause(review, 'head', now.rule),
    };
  });
}

function claimedRules(review: Review): Change[] {
  const { base, head, before } = review;
  const claimed = before.settings.rules.filter(
    (rule) => rule.verdict !== 'allow' && !entryOf(base, rule) && entryOf(head, rule),
  );
  const [first] = claimed;
  if (!first) return [];
  const names = sample(claimed.map(({ text }) => codeSpan(text)));
  const summary = `${codeSpan(LOCK_FILE)} now claims ${names}, which a person wrote and the next \`perms init\` may delete`;
  return [{ effect: 'may-widen', kind: 'setting', summary, cause: ruleCause(review, 'base', first) }];
}

export async function reachChanges(review: Review): Promise<Change[]> {
  const { before, after } = review;
  if (before.settings.refusal || after.settings.refusal || after.settings.files.length === 0) return [];
  return [...(await taskChanges(review)), ...moveChanges(review), ...linkChanges(review), ...claimedRules(review)];
}
