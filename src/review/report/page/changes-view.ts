// The Changes tab: what `perms diff` found since the base.
import type { Change } from '../../../model/api.d.ts';
import { sumOf } from '../../../util/collections.ts';
import { count } from '../../../util/words.ts';
import type { Concern, ReportReview } from '../types.ts';
import { data, itemAt, root } from './data.ts';
import { badge, type Child, h, pagedList, prose, ruleCard } from './dom.ts';
import { EFFECT_SHADES, LENSES, tallyOf } from './lenses.ts';
import { queryMatcher, type State, state, update } from './state.ts';

function showOnMap(view: Partial<State>): void {
  const lens = LENSES.find(({ id }) => id === 'change') ?? state.lens;
  update({ tab: 'files', lens, query: '', only: undefined, unfolded: undefined, ...view });
}

function pathList(paths: readonly string[], agent = state.agent): HTMLElement {
  return pagedList(paths, (path) => {
    const selected = itemAt(path);
    if (!selected?.file) return h('span', { class: 'row muted' }, path);
    return h(
      'button',
      { class: 'row link', click: () => showOnMap({ agent, folder: selected.parent, selected }) },
      path,
    );
  });
}

function causeCard({ cause, rule, kind }: Change): Child {
  if (!cause) return undefined;
  const card = ruleCard(cause, cause.side === 'base' ? ', before this change' : '', kind !== 'policy');
  if (rule) card.prepend(h('strong', {}, `${rule.status === 'added' ? 'Added' : 'Removed'} ${rule.verdict}`));
  card.classList.toggle('removed', rule?.status === 'removed');
  return card;
}

/** The agent whose map has most to show: the files that widen, or else those that change. A tie keeps the present one. */
function changedAgent(): number {
  const lens = LENSES.find(({ id }) => id === 'change') ?? state.lens;
  const weightOf = (agent: number): number =>
    sumOf(tallyOf(data.files, lens, agent), ({ shade, amount }) =>
      shade === EFFECT_SHADES.widens ? amount * data.files.length : shade === EFFECT_SHADES.narrows ? amount : 0,
    );
  return [...data.agents.keys()].reduce(
    (best, agent) => (weightOf(agent) > weightOf(best) ? agent : best),
    state.agent,
  );
}

function changeCard(change: Change): HTMLElement {
  const { effect, agent: id, kind, summary, example, files = [] } = change;
  const agent = data.agents.findIndex((each) => each.id === id);
  const owner = kind === 'policy' ? 'Team policy' : data.agents[agent]?.title;
  const examples = Object.entries(files.length === 1 ? {} : (example ?? {})).map(([call, target]) =>
    h('p', { class: 'muted' }, `For example: ${call} `, h('code', {}, target)),
  );
  const paths = pathList(files, Math.max(0, agent));
  return h(
    'article',
    { class: 'card' },
    h(
      'div',
      { class: 'spread' },
      badge(EFFECT_SHADES[effect]),
      h('h3', { class: 'grow' }, prose(summary)),
      h('span', { class: 'muted' }, owner),
    ),
    examples,
    causeCard(change),
    files.length > 1 ? h('details', {}, h('summary', {}, count(files.length, 'file')), paths) : paths,
  );
}

function concernCard({ title, paths }: Concern): HTMLElement {
  return h('article', { class: 'card' }, h('h3', {}, title), pathList(paths));
}

export function changesView({ ref, commit, changes, concerns }: ReportReview): Child[] {
  const matches = queryMatcher();
  const shown = changes.filter(({ summary, files = [] }) => matches(summary) || files.some(matches));
  const worrying = concerns
    .map(({ title, paths }) => ({ title, paths: paths.filter(matches) }))
    .filter(({ paths }) => paths.length > 0);
  const totals = Object.entries(EFFECT_SHADES).flatMap(([effect, shade]) => {
    const amount = changes.filter((change) => change.effect === effect).length;
    return amount > 0 ? badge(shade, `${shade.label}: ${amount}`) : [];
  });
  const toMap = (): void => showOnMap({ agent: changedAgent(), folder: root, selected: undefined });
  return [
    h('h2', {}, `Since ${ref} `, h('code', { class: 'muted' }, commit.slice(0, 7))),
    h(
      'div',
      { class: 'spread' },
      h('div', { class: 'totals' }, totals, changes.length === 0 && 'No change in what the agents may do.'),
      h('button', { class: 'link', click: toMap }, 'Show on the map →'),
    ),
    ...concerns.map(({ title, paths }) => h('p', { class: 'note' }, `${title}: ${count(paths.length, 'file')}`)),
    pagedList(
      shown.filter(({ effect }) => effect !== 'narrows'),
      changeCard,
    ),
    ...worrying.map(concernCard),
    pagedList(
      shown.filter(({ effect }) => effect === 'narrows'),
      changeCard,
    ),
    changes.length > 0 && shown.length + worrying.length === 0 && h('p', { class: 'empty' }, 'No change matches.'),
  ];
}
