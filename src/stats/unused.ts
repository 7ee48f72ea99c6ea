// Allow rules that no logged call needed.

import { type Entry, entryOfRule } from '../model/entry.ts';
import { locationOf, type Rule } from '../model/settings.ts';
import { literalPath } from '../patterns/path-pattern.ts';
import { CONFIG_FILE, pinLine } from '../project/config.ts';
import { filesIn } from '../repo/listing.ts';
import { groupBy } from '../util/collections.ts';
import { count, listed } from '../util/words.ts';
import { type Facts, GLOB_SYNTAX } from './facts.ts';
import type { Judge } from './judge.ts';
import type { Tally } from './tally.ts';
import type { Suggestion } from './types.ts';

/** How many runs an allow has to sit out before it counts as unused. */
const IDLE_RUNS = 10;

/** The repository's allows that logs can show to be unused, and that a person can take back. */
export function watchedAllows({ agent, settings }: Judge, entries: readonly Entry[]): Rule[] {
  return settings.rules.filter((rule) => {
    if (rule.verdict !== 'allow' || !['project', 'local'].includes(rule.file.scope)) return false;
    // Scripts use Codex's path grants without a trace in the log.
    if (agent.id === 'codex' && !rule.file.path.endsWith('.rules')) return false;
    return [undefined, 'pin', 'coverage'].includes(entryOfRule(rule, entries)?.origin);
  });
}

/** The glob of an `ask` pin that takes back a generated allow, where that would lift no deny inside it. */
function closingGlob({ snapshot }: Facts, judge: Judge, entry: Entry): string | undefined {
  const place = entry.kind === 'rule' && entry.edit ? literalPath(entry.edit) : undefined;
  if (!place?.path || GLOB_SYNTAX.test(place.path) || place.path.includes('[')) return undefined;
  const files = place.isFolder ? filesIn(snapshot.files, place.path) : [place.path];
  if (files.some((target) => judge.decide({ kind: 'edit', target }).verdict === 'deny')) return undefined;
  return place.isFolder ? `${place.path}/**` : place.path;
}

export function suggestDrops(facts: Facts, { runs, unused }: Tally): Suggestion[] {
  const entries = facts.lock?.entries ?? [];
  return facts.judges.flatMap((judge) => {
    const own = [...runs.values()].filter((run) => run.agent === judge.agent.id).length;
    if (own < IDLE_RUNS) return [];
    // One pin may have become several rules, and is unused only if all are.
    const groups = groupBy(watchedAllows(judge, entries), (rule) => {
      const entry = entryOfRule(rule, entries);
      return entry?.origin === 'pin' ? entry.evidence : rule;
    });
    return [...groups.values()].flatMap((rules): Suggestion[] => {
      const [rule] = rules;
      if (!rule || !rules.every((each) => unused.has(each))) return [];
      const idle = `No call in ${count(own, 'run')} used ${listed(rules.map(({ text }) => `\`${text}\``))}.`;
      const drop = (advice: string): Suggestion => ({
        kind: 'drop-allow',
        subject: rule.text,
        message: `${idle} ${advice}.`,
      });
      const entry = entryOfRule(rule, entries);
      if (!entry) return [drop(`Remove it from ${locationOf(rule)}`)];
      if (entry.origin === 'pin') return [drop(`${entry.evidence}: remove that, then run \`perms init\``)];
      // A pin binds every agent, and another may need the place.
      const glob = facts.judges.length === 1 && closingGlob(facts, judge, entry);
      if (!glob) return [];
      const text = pinLine('edit', [glob], 'ask');
      return [{ ...drop('Pin it, then run `perms init`'), entry: { file: CONFIG_FILE, text } }];
    });
  });
}
