// Writes the policy's gates as `prefix_rule` calls.

import type { Compiled, Loss } from '../../../model/agent.ts';
import type { Entry } from '../../../model/entry.ts';
import type { CommandEntry } from '../../../model/policy.ts';
import { locationOf } from '../../../model/settings.ts';
import { isLooser } from '../../../model/verdict.ts';
import { splitShell } from '../../../shell/split.ts';
import { commandLine } from '../../../shell/word.ts';
import { groupBy, uniqueBy } from '../../../util/collections.ts';
import { count } from '../../../util/words.ts';
import { lossOn } from '../../shared/compile.ts';
import { firstFaults } from '../../shared/settings.ts';
import { obstacleOf } from '../decide/commands.ts';
import { commandRuleText, DECISIONS, type Prefix, patternText } from '../settings/command-rule.ts';
import type { CodexSettings } from '../settings/index.ts';
import { RULES_FILE } from '../settings/locations.ts';

const BLOCK = 'gates';

/** One of the prefixes of a gated command. */
type Spelling = Pick<CommandEntry, 'verdict' | 'words' | 'reason'>;

interface Gate {
  readonly pattern: Prefix;
  readonly entry: Spelling;
}

/** Drops each gate that a shorter or stricter one covers, as an ask on `git push` does an ask on `git push -f`. */
function withoutCovered(gates: readonly Spelling[]): Spelling[] {
  const keyOf = (words: readonly string[]): string => words.join('\0');
  const byWords = groupBy(gates, ({ words }) => keyOf(words));
  const isCovered = ({ words, verdict }: Spelling): boolean =>
    words.some((_, last) =>
      byWords
        .get(keyOf(words.slice(0, last + 1)))
        ?.some((other) =>
          last < words.length - 1 ? !isLooser(other.verdict, verdict) : isLooser(verdict, other.verdict),
        ),
    );
  return uniqueBy(
    gates.filter((gate) => !isCovered(gate)),
    ({ words }) => keyOf(words),
  );
}

/**
 * Joins the rules that differ only in the word at this position: `["npm", "publish"]` and `["pnpm", "publish"]` become
 * `[["npm", "pnpm"], "publish"]`.
 */
function joinedAt(gates: readonly Gate[], position: number): Gate[] {
  const groups = groupBy(gates, ({ pattern, entry }) =>
    JSON.stringify([
      entry.verdict,
      entry.reason.evidence,
      entry.reason.source,
      pattern.length,
      pattern.toSpliced(position, 1),
    ]),
  );
  return [...groups.values()].map((group) => {
    const { pattern, entry } = group[0] as Gate;
    const choices = group.flatMap((each) => each.pattern[position] ?? []);
    return { entry, pattern: position < pattern.length ? pattern.with(position, choices) : pattern };
  });
}

export function justificationOf({ verdict, reason }: Spelling): string {
  const advice = verdict === 'deny' ? 'Leave it to a person' : 'Ask a person first';
  // Half a surrogate pair would be a fault, and one fault drops every rule.
  return `It ${reason.evidence}. ${advice}.`.replace(/[\p{Cc}\p{Cs}]/gu, ' ');
}

function callText({ pattern, entry }: Gate): string {
  const { verdict, words } = entry;
  return [
    'prefix_rule(',
    `    pattern = ${patternText(pattern)},`,
    `    decision = "${DECISIONS[verdict]}",`,
    `    justification = ${JSON.stringify(justificationOf(entry))},`,
    // The rule's own words as a list: with nothing to split or unquote, the example cannot fail.
    `    match = [${patternText(words.map((word) => [word]))}],`,
    ')',
  ].join('\n');
}

function faultLosses({ ruleFiles }: CodexSettings): Loss[] {
  return firstFaults(ruleFiles).map((fault) => {
    const message = `No command is gated until you mend ${locationOf(fault)} (${fault.message}), since one fault drops every rule`;
    return { message, paths: [], isGrave: true };
  });
}

/** Half a surrogate pair would be a fault in the file. */
function isWellFormed({ words }: Spelling): boolean {
  return words.every((word) => /^\P{Cs}+$/u.test(word));
}

/** Codex matches its rules only against a line that it can split into plain words. */
function quotingLosses(gates: readonly Spelling[]): Loss[] {
  const paths = gates.flatMap((gate) => {
    const line = commandLine(gate.words);
    const isPlain = /^[\w ./:-]+$/.test(line) || (isWellFormed(gate) && !obstacleOf(line, splitShell(line)));
    return isPlain ? [] : line;
  });
  const message =
    'Its rules may not see these gated commands for the way they are quoted, so only its sandbox holds them';
  return lossOn(paths, message, true);
}

/** The sandbox stops most of these commands anyway, so the loss is grave only for one from the team's config. */
function prefixLosses(gates: readonly CommandEntry[]): Loss[] {
  const message = "Its rules match only a command's first words, so only its sandbox holds these";
  const lost = gates.filter(({ prefixes }) => prefixes.length === 0);
  return [...groupBy(lost, ({ reason }) => reason.origin === 'team')].map(([isGrave, entries]) => ({
    message,
    paths: entries.map(({ words }) => commandLine(words)),
    isGrave,
    brief: `Nothing but its sandbox stops ${count(entries.length, 'risky command')}`,
  }));
}

/** No allow is written: a command that no rule matches runs in the sandbox, and an allowed one may leave it. */
export function gatesOf(commands: readonly CommandEntry[]): { gates: Gate[]; losses: Loss[] } {
  const gated = commands.filter(({ verdict }) => verdict !== 'allow');
  const wanted = gated.flatMap(({ prefixes, verdict, reason }) =>
    prefixes.map((words) => ({ words, verdict, reason })),
  );
  let gates: Gate[] = withoutCovered(wanted.filter(isWellFormed)).map((entry) => ({
    entry,
    pattern: entry.words.map((word) => [word]),
  }));
  const longest = gates.reduce((most, { pattern }) => Math.max(most, pattern.length), 0);
  for (let position = longest - 1; position >= 0; position--) gates = joinedAt(gates, position);
  return { gates, losses: [...quotingLosses(wanted), ...prefixLosses(gated)] };
}

export function compileCommands(commands: readonly CommandEntry[], kept: CodexSettings): Compiled {
  const { gates, losses } = gatesOf(commands);
  if (gates.length === 0) return { entries: [], losses };
  const place = { file: RULES_FILE, at: BLOCK };
  const text = gates.map(callText).join('\n');
  const block: Entry = { kind: 'block', ...place, text, origin: 'gate', evidence: 'what cannot be undone' };
  const rules = gates.map(({ pattern, entry: { verdict, reason } }): Entry => {
    return { kind: 'rule', ...place, text: commandRuleText(pattern, verdict), verdict, ...reason };
  });
  return {
    entries: [block, ...rules],
    losses: [...faultLosses(kept), ...losses],
  };
}
