// Turns changes into the entries that a reviewer reads. Many rules of one kind become one entry.

import { titleOf } from '../../agents/index.ts';
import type { Cause, Change, Origin } from '../../model/api.d.ts';
import { RUNS_ANYTHING } from '../../model/changes.ts';
import { groupBy } from '../../util/collections.ts';
import { codeSpan, count, sample } from '../../util/words.ts';

export interface Item {
  readonly text: string;
  readonly details: readonly string[];
  readonly files: readonly string[];
}

/** More changes than these of one kind become one entry. */
const MOST_SINGLE = { written: 2, generated: 5 };

const PURPOSES: Readonly<Record<Origin, string>> = {
  deploy: 'deploy files',
  migration: 'migrations',
  secret: 'secrets',
  guard: "the agent's own guards",
  mode: 'the starting mode',
  pin: 'pinned paths',
  coverage: 'the coverage scope',
  task: 'the feature scope',
  sandbox: 'the sandbox',
  build: 'build output',
  gate: 'risky commands and tools',
  check: 'tests, linters and builds',
  daily: 'everyday commands',
  team: "the team's commands",
  cap: 'capped jobs',
  unattended: 'unattended runs',
  hook: 'the hook',
  guidance: 'action rules',
};

function placeOf({ file, line, side }: Cause): string {
  return `${codeSpan(`${file}:${line}`)}${side === 'base' ? ' in the base' : ''}`;
}

export function causeLine(cause: Cause, isRule = true): string {
  const source =
    cause.evidence === undefined ? (isRule ? ', written by a person' : '') : `, generated: ${cause.evidence}`;
  return `${codeSpan(cause.text)} at ${placeOf(cause)}${source}`;
}

const ownerOf = ({ agent }: Change): string => (agent ? titleOf(agent) : 'Policy');

function singleItem(change: Change): Item {
  const { kind, summary, example, cause, rule, files = [] } = change;
  // A command is its own example.
  const shown = kind === 'command' || kind === 'tool' ? undefined : example;
  const calls = Object.entries(shown ?? {}).map(([call, target]) => `example: ${call} ${codeSpan(target)}`);
  const names = files.length > 1 ? files.map(codeSpan) : [];
  if (rule && cause && !change.origin) {
    const text = `${ownerOf(change)}: The ${rule.verdict} rule ${codeSpan(cause.text)} is ${rule.status}. ${summary}`;
    return { text, details: [...calls, `at ${placeOf(cause)}, written by a person`], files: names };
  }
  const details = [...calls, ...(cause ? [`cause: ${causeLine(cause, kind !== 'policy' && kind !== 'setting')}`] : [])];
  return { text: `${ownerOf(change)}: ${summary}`, details, files: names };
}

const ruleNames = (changes: readonly Change[]): string[] => [
  ...new Set(changes.map(({ cause }) => codeSpan(cause?.text ?? ''))),
];

function writtenItem(first: Change, changes: readonly Change[]): Item {
  const amount = count(ruleNames(changes).length, `${first.rule?.verdict} rule is`, `${first.rule?.verdict} rules are`);
  return {
    text: `${ownerOf(first)}: ${amount} ${first.rule?.status} in ${codeSpan(first.cause?.file ?? '')}: ${sample(ruleNames(changes))}`,
    details: changes.map(({ cause, summary }) => `${codeSpan(cause?.text ?? '')}: ${summary}`),
    files: [],
  };
}

/** A command is shorter than its rule, above all in Codex's syntax. One that was made up to fill a star says less. */
function nameOf({ example, cause }: Change): string {
  const rule = cause?.text ?? '';
  const isMadeUp = rule.includes('*') && example?.bash?.split(' ').some((word) => !rule.includes(word));
  return codeSpan(isMadeUp ? rule : (example?.bash ?? rule));
}

function generatedItem(first: Change, changes: readonly Change[]): Item {
  const byPurpose = groupBy(changes, ({ origin }) => origin && PURPOSES[origin]);
  return {
    text: `${ownerOf(first)}: ${count(changes.length, 'change')} that the lock credits to \`perms init\``,
    details: [...byPurpose].map(([purpose, group]) => `${purpose}: ${sample([...new Set(group.map(nameOf))])}`),
    files: [],
  };
}

function groupOf(change: Change): string | Change {
  const { agent, effect, does, origin, rule, cause } = change;
  // The lock is part of the change, so no entry in it may fold a risky command away.
  if (effect !== 'narrows' && (origin ? does : does === RUNS_ANYTHING)) return change;
  if (origin) return `${agent} generated`;
  return rule ? [agent, rule.verdict, rule.status, cause?.file].join(' ') : change;
}

/** For changes with one effect. Their order is kept. */
export function changeItems(changes: readonly Change[]): Item[] {
  return [...groupBy(changes, groupOf).values()].flatMap((group) => {
    const first = group[0] as Change;
    if (group.length <= MOST_SINGLE[first.origin ? 'generated' : 'written']) return group.map(singleItem);
    return (first.origin ? generatedItem : writtenItem)(first, group);
  });
}
