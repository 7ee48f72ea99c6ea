import { digits, percent } from '../../../util/words.ts';
import { data } from './data.ts';
import { type Child, h, refill } from './dom.ts';
import { LENSES, tallyOf } from './lenses.ts';
import { drawMap, map, readout } from './map.ts';
import { panelContents } from './panel.ts';
import { swatch } from './parts.ts';
import { state, update, zoomTo } from './state.ts';
import { trailOf } from './tree.ts';

const controls = h('div', { class: 'controls' });
const guide = h('div', { class: 'guide' });
const panel = h('aside', { 'aria-label': 'Details' });
const keys = h('span', { class: 'keys' }, 'Arrows move · Enter opens · Esc goes back · Area follows file size');

export const filesView = h('div', { class: 'files' }, controls, guide, map, panel, h('footer', {}, readout, keys));

function option(label: string, isChosen: boolean, click: () => void): HTMLElement {
  return h('button', { 'aria-pressed': isChosen, click }, label);
}

function switches(): Child[] {
  const agents = data.agents.map(({ title }, agent) => option(title, agent === state.agent, () => update({ agent })));
  const lenses = LENSES.map((lens) => option(lens.title, lens === state.lens, () => update({ lens, only: undefined })));
  return [
    h('h2', { class: 'question' }, state.lens.question(data.agents[state.agent]?.title ?? '')),
    agents.length > 1 && h('div', { class: 'switch', role: 'group', 'aria-label': 'Agent' }, agents),
    h('div', { class: 'switch', role: 'group', 'aria-label': 'Colour by' }, lenses),
  ];
}

function legend(): HTMLElement {
  const { folder, lens, agent, only } = state;
  const tally = tallyOf(folder.files, lens, agent);
  const entries = lens.shades.map((shade) => {
    const amount = tally.find((each) => each.shade === shade)?.amount ?? 0;
    const share = percent(amount, folder.files.length);
    const click = (): void => update({ only: shade === only ? undefined : shade, selected: undefined });
    return h(
      'button',
      { class: 'badge', 'aria-pressed': shade === only, title: 'Show only these files', click },
      swatch(shade),
      `${shade.label} `,
      h('strong', {}, digits(amount)),
      h('span', { class: 'muted' }, ` ${share === 0 && amount > 0 ? '<1' : share}%`),
    );
  });
  return h('div', { class: 'legend', role: 'group', 'aria-label': 'Legend' }, entries);
}

export function drawFiles(): void {
  const trail = trailOf(state.folder).map((item) => h('button', { click: () => zoomTo(item) }, item.name));
  refill(controls, switches());
  refill(guide, [h('nav', { class: 'trail', 'aria-label': 'Folders' }, trail), legend()]);
  refill(panel, panelContents(), 0);
  panel.scrollTop = 0;
  drawMap();
}

new ResizeObserver(() => map.isConnected && drawMap()).observe(map);
