// Beside the map: the reasons for one file, or a list to choose from.
import { count, digits, percent } from '../../../util/words.ts';
import { ACCESSES, type Access, type ReportFile } from '../types.ts';
import { data, rulingOf } from './data.ts';
import { type Child, h, pagedList } from './dom.ts';
import { tallyOf } from './lenses.ts';
import { badge, bar, because, verdictBadge } from './parts.ts';
import { fileFilter, reveal, state, update } from './state.ts';
import { type Item, leaves } from './tree.ts';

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
    because(ruling),
    others,
  );
}

function fileView({ name, parent }: Item, file: ReportFile): Child[] {
  const [covered = 0, total = 0] = file.coverage ?? [];
  const facts = [KIND_TITLES[file.kind], count(file.bytes, 'byte')];
  if (total > 0) facts.push(`${percent(covered, total)}% covered (${digits(covered)} of ${digits(total)})`);
  const concerns = data.review?.concerns.filter(({ paths }) => paths.includes(file.path)) ?? [];
  return [
    h('button', { class: 'link', click: () => update({ selected: undefined }) }, '← Back to the list'),
    h('h2', {}, !!parent?.path && h('span', { class: 'muted' }, `${parent.path}/`), name),
    h('p', { class: 'muted' }, facts.join(' · ')),
    ...concerns.map(({ title }) => h('p', { class: 'note' }, title)),
    ...ACCESSES.map((access) => accessSection(file, access)),
  ];
}

function rowOf(item: Item, withFolder: boolean): HTMLElement {
  const { lens, agent } = state;
  const folder = withFolder && !!item.parent?.path && h('small', { class: 'muted' }, `${item.parent.path}/`);
  return h(
    'button',
    { class: 'row', click: () => reveal(item) },
    h('span', { class: 'grow' }, folder, item.file ? item.name : `${item.name}/`),
    item.file
      ? badge(lens.shadeOf(item.file, agent))
      : [h('span', { class: 'muted' }, digits(item.files.length)), bar(tallyOf(item.files, lens, agent))],
  );
}

/** A search covers the whole repository; a shade alone, the folder on show. */
export function matchingItems(): Item[] | undefined {
  const isWanted = fileFilter();
  const within = state.query.trim() === '' && state.folder.path !== '' ? `${state.folder.path}/` : '';
  return isWanted && leaves.filter(({ file, path }) => file && path.startsWith(within) && isWanted(file));
}

export function panelContents(): Child[] {
  const { selected, folder, unfolded } = state;
  if (selected?.file) return fileView(selected, selected.file);
  const matches = matchingItems();
  if (matches) {
    return [
      h('h2', { role: 'status' }, matches.length === 0 ? 'No file matches' : count(matches.length, 'matching file')),
      pagedList(matches, (item) => rowOf(item, true)),
    ];
  }
  return [
    h('h2', {}, unfolded ? `Small files in ${folder.name}/` : `${folder.name}/`),
    h('p', { class: 'muted' }, 'Open a folder, or a file to see why.'),
    pagedList(unfolded ?? folder.children, (item) => rowOf(item, false)),
  ];
}
