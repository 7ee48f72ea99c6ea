// The Files tab: the map, its controls, and a panel with a list of files or the reasons for one.
import { count, digits, percent } from '../../../util/words.ts';
import { ACCESSES, type Access, type ReportFile } from '../types.ts';
import { data, type Item, leaves, pathFromRoot, rulingOf } from './data.ts';
import { badge, bar, type Child, h, pagedList, reasonView, refill, swatch, verdictBadge } from './dom.ts';
import { LENSES, tallyOf } from './lenses.ts';
import { drawMap, map, readout } from './map.ts';
import { closeFile, fileFilter, queryMatcher, reveal, state, update, zoomTo } from './state.ts';
import { byRank, droppedStep, isRanked, liftStep, testFigures, testStep } from './steps.ts';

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

const ACCESS_TITLES = { edit: 'Edit', read: 'Read', script: 'Write by script' } as const;
const KIND_TITLES = { source: 'Source', test: 'Test', generated: 'Generated', vendored: 'Vendored', other: 'Not code' };

function accessSection(file: ReportFile, access: Access): HTMLElement {
  const ruling = rulingOf(file[access], state.agent);
  const was = rulingOf((file.before ?? file)[access], state.agent).verdict;
  const others = data.agents.flatMap(({ title }, agent) => {
    const { verdict } = rulingOf(file[access], agent);
    return verdict === ruling.verdict ? [] : h('p', { class: 'muted' }, `In ${title}: ${verdict}`);
  });
  return h(
    'section',
    { 'aria-label': ACCESS_TITLES[access] },
    h('div', { class: 'spread' }, h('h3', {}, ACCESS_TITLES[access]), verdictBadge(ruling)),
    was !== ruling.verdict && h('p', {}, h('strong', {}, `Was ${was} on ${data.review?.ref}`)),
    reasonView(ruling),
    access === 'edit' && ruling.verdict !== 'allow' && [droppedStep(file, state.agent), testStep(file)],
    access !== 'script' && liftStep(ruling, file),
    others,
  );
}

function fileView({ name, parent }: Item, file: ReportFile): Child[] {
  const [covered = 0, total = 0] = file.coverage ?? [];
  const facts = [KIND_TITLES[file.kind], count(file.bytes, 'byte')];
  if (total > 0) facts.push(`${percent(covered, total)}% covered (${digits(covered)} of ${digits(total)})`);
  const concerns = data.review?.concerns.filter(({ paths }) => paths.includes(file.path)) ?? [];
  return [
    h('button', { class: 'link', click: closeFile }, '← Back to the list'),
    h('h2', {}, !!parent?.path && h('span', { class: 'muted' }, `${parent.path}/`), name),
    h('p', { class: 'muted' }, facts.join(' · ')),
    ...concerns.map(({ title }) => h('p', { class: 'note' }, title)),
    ...ACCESSES.map((access) => accessSection(file, access)),
  ];
}

function rowOf(item: Item, withFolder: boolean): HTMLElement {
  const { lens, agent } = state;
  const folder = withFolder && !!item.parent?.path && h('small', { class: 'muted' }, `${item.parent.path}/`);
  const figures = lens.id === 'coverage' && item.file && testFigures(item.file);
  return h(
    'button',
    { class: 'row', click: () => reveal(item) },
    h(
      'span',
      { class: 'grow' },
      folder,
      item.file ? item.name : `${item.name}/`,
      !!figures && h('small', { class: 'muted' }, figures),
    ),
    item.file
      ? (figures ? swatch : badge)(lens.shadeOf(item.file, agent))
      : [h('span', { class: 'muted' }, digits(item.files.length)), bar(tallyOf(item.files, lens, agent))],
  );
}

function leavesInFolder(): Item[] {
  const within = state.folder.path === '' ? '' : `${state.folder.path}/`;
  return leaves.filter(({ path }) => path.startsWith(within));
}

/** A search covers the whole repository. A filter by shade covers only the current folder. */
export function matchingItems(): Item[] | undefined {
  const isWanted = fileFilter();
  if (!isWanted) return undefined;
  const matches = (state.query.trim() === '' ? leavesInFolder() : leaves).filter(({ file }) => file && isWanted(file));
  return state.lens.id === 'coverage' ? byRank(matches) : matches;
}

/** The files that the search finds, and that the legend's filter keeps out of its results. */
function filteredOut(shown: number): Child {
  const matches = queryMatcher();
  const hidden =
    state.only && state.query.trim() !== '' ? leaves.filter(({ path }) => matches(path)).length - shown : 0;
  const text = `The filter "${state.only?.label}" hides ${count(hidden, 'matching file')}. Clear it →`;
  return hidden > 0 && h('button', { class: 'link', click: () => update({ only: undefined }) }, text);
}

function panelContents(): Child[] {
  const { selected, folder, unfolded } = state;
  if (selected?.file) return fileView(selected, selected.file);
  const matches = matchingItems();
  if (matches) {
    const hint = filteredOut(matches.length);
    const none = hint ? `No match is "${state.only?.label}"` : 'No file matches';
    return [
      h('h2', { role: 'status' }, matches.length === 0 ? none : count(matches.length, 'matching file')),
      hint,
      pagedList(matches, (item) => rowOf(item, true)),
    ];
  }
  const toTest = unfolded ? [] : leavesInFolder().filter(isRanked);
  const title = `${count(toTest.length, 'file')} to test`;
  const lens = LENSES.find(({ id }) => id === 'coverage');
  if (toTest.length > 0 && state.lens === lens) {
    return [
      h('h2', {}, title),
      h(
        'p',
        { class: 'muted' },
        `Ranked by the past commits that each frees at ${data.thresholds.allowAt}%, once those above it are tested.`,
      ),
      pagedList(byRank(toTest), (item) => rowOf(item, true)),
    ];
  }
  return [
    h('h2', {}, unfolded ? `Small files in ${folder.name}/` : `${folder.name}/`),
    h('p', { class: 'muted' }, 'Open a folder, or a file to see why.'),
    toTest.length > 0 && lens && h('button', { class: 'link', click: () => update({ lens }) }, `${title}, ranked →`),
    pagedList(unfolded ?? folder.children, (item) => rowOf(item, false)),
  ];
}

export function drawFiles(): void {
  const trail = pathFromRoot(state.folder).map((item) => h('button', { click: () => zoomTo(item) }, item.name));
  refill(controls, switches());
  refill(guide, [h('nav', { class: 'trail', 'aria-label': 'Folders' }, trail), legend()]);
  refill(panel, panelContents(), 0);
  drawMap();
}

new ResizeObserver(() => map.isConnected && drawMap()).observe(map);
