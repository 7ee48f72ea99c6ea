// The Commands tab: each agent's verdict on tasks and risky commands.
import { compareText, groupBy } from '../../../util/collections.ts';
import { digits } from '../../../util/words.ts';
import type { ReportCommand } from '../types.ts';
import { data, rulingOf } from './data.ts';
import { type Child, h, pagedList, reasonView, verdictBadge } from './dom.ts';
import { queryMatcher } from './state.ts';

const GROUPS = [
  ['task', 'Tasks of this repository', 'Package scripts, recipes and shell scripts, with the risks that they reach.'],
  ['risky', 'Gated commands', 'Commands that are known to be risky, where a rule decides them.'],
  ['rule', 'Other command rules', 'An example for each free check, and for each rule that a person wrote.'],
] as const;

function rowOf({ line, does, rulings }: ReportCommand): HTMLElement {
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

export function commandsView(): Child[] {
  const matches = queryMatcher();
  const shown = data.commands
    .filter(({ line, does = '' }) => matches(`${line} ${does}`))
    .sort((a, b) => Number(!a.does) - Number(!b.does) || compareText(a.does ?? '', b.does ?? ''));
  if (shown.length === 0) {
    const text = data.commands.length > 0 ? 'No command matches.' : 'There are no tasks and no command rules.';
    return [h('p', { class: 'empty' }, text)];
  }
  const groups = groupBy(shown, ({ group }) => group);
  return GROUPS.map(([id, title, about]) => {
    const commands = groups.get(id);
    const columns = data.agents.map((agent) => h('span', { class: 'cell' }, agent.title));
    return (
      commands &&
      h(
        'section',
        { class: 'card', 'aria-label': title },
        h('h2', {}, `${title} `, h('span', { class: 'muted' }, digits(commands.length))),
        h('div', { class: 'row heads muted' }, h('span', { class: 'grow' }, about), columns),
        pagedList(commands, rowOf),
      )
    );
  });
}
