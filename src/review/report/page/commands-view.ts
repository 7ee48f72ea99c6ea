// The Commands tab: each agent's verdict on tasks and risky commands.

import { matchesWildcard, STAR } from '../../../patterns/wildcard.ts';
import { compareText, groupBy } from '../../../util/collections.ts';
import { digits } from '../../../util/words.ts';
import type { ReportCommand } from '../types.ts';
import { data, rulingOf } from './data.ts';
import { type Child, h, pagedList, prose, reasonView, verdictBadge } from './dom.ts';
import { state } from './state.ts';

const GROUPS = [
  ['task', 'Tasks of this repository', 'Package scripts, recipes and shell scripts, with the risks that they reach.'],
  ['risky', 'Gated commands', 'Commands that are known to be risky, where a rule decides them.'],
  ['rule', 'Other command rules', 'An example for each free check, and for each rule that a person wrote.'],
] as const;

type Row = Omit<ReportCommand, 'group'>;

function rowOf({ line, does, rulings }: Row): HTMLElement {
  const each = data.agents.map(({ title }, agent) => ({ title, ruling: rulingOf(rulings, agent) }));
  const isOpen = does && each.some(({ ruling }) => ruling.verdict === 'allow' && !ruling.isConfined);
  return h(
    'details',
    {},
    h(
      'summary',
      { class: 'row' },
      h('span', { class: 'grow' }, h('code', {}, line)),
      h('span', { class: 'grow muted' }, does, isOpen && h('strong', { class: 'alarm' }, ' ▲ with no prompt')),
      each.map(({ ruling }) => h('span', { class: 'cell' }, verdictBadge(ruling))),
    ),
    h(
      'div',
      { class: 'reasons' },
      each.map(({ title, ruling }) => h('div', {}, h('h3', {}, title), reasonView(ruling))),
    ),
  );
}

function card(title: string, about: string, rows: readonly Row[], hasCount = false): HTMLElement {
  const columns = data.agents.map((agent) => h('span', { class: 'cell' }, agent.title));
  return h(
    'section',
    { class: 'card', 'aria-label': title },
    h('h2', {}, `${title} `, hasCount && h('span', { class: 'muted' }, digits(rows.length))),
    h('div', { class: 'row heads muted' }, h('span', { class: 'grow' }, prose(about)), columns),
    pagedList(rows, rowOf),
  );
}

/** The row for a typed line that a rule matches. A line of several commands is decided in parts, which this cannot do. */
function typedRow(line: string): Row | undefined {
  const matches = (form: readonly string[]): boolean =>
    matchesWildcard(
      form.flatMap((text, index) => [...(index > 0 ? [STAR] : []), ...text]),
      line,
    );
  const found = data.commandRules.map(({ rules }) => rules.find(({ forms }) => forms.some(matches))?.ruling);
  if (line === '' || /[;&|<>$`]/.test(line) || found.every((ruling) => ruling === undefined)) return undefined;
  return { line, rulings: data.commandRules.map(({ otherwise }, agent) => found[agent] ?? otherwise) };
}

export function commandsView(): Child[] {
  const line = state.query.trim().replace(/\s+/g, ' ');
  // Each word has to start one of the row's, or `run` would find `prune`.
  const starts = (text: string): string => ` ${text.toLowerCase().replace(/[^\p{L}\d]+/gu, ' ')}`;
  const wanted = line.split(' ').map((word) => ` ${starts(word).trim()}`);
  const shown = data.commands
    .filter((row) => wanted.every((word) => starts(`${row.line} ${row.does ?? ''}`).includes(word)))
    .sort((a, b) => Number(!a.does) - Number(!b.does) || compareText(a.does ?? '', b.does ?? ''));
  const groups = groupBy(shown, ({ group }) => group);
  const typed = shown.some((row) => row.line === line) ? undefined : typedRow(line);
  const exact = '`perms explain --bash` decides any line';
  return [
    typed && card('Your command', `By the rules that match it as it is typed. ${exact}.`, [typed]),
    ...GROUPS.map(([id, title, about]) => groups.has(id) && card(title, about, groups.get(id) ?? [], true)),
    card('Any other command', `An agent may also run a plainly read-only one unasked. ${exact}.`, [
      { line: 'what no rule matches', rulings: data.commandRules.map(({ otherwise }) => otherwise) },
    ]),
  ];
}
