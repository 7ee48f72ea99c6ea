// The script of the report's page. It is bundled for the browser, and inlined in the HTML.
import { digits } from '../../../util/words.ts';
import { changesView } from './changes-view.ts';
import { commandsView } from './commands-view.ts';
import { data } from './data.ts';
import { h, prose, refill } from './dom.ts';
import { drawFiles, filesView, matchingItems } from './files-view.ts';
import { keepingPlace } from './places.ts';
import { closeFile, onChange, reveal, state, TABS, update, zoomTo } from './state.ts';

const { files, commands, review } = data;
const AMOUNTS: Record<string, number> = {
  files: files.length,
  commands: commands.length,
  changes: review?.changes.length ?? 0,
};

const tabs = h('nav', { class: 'tabs', 'aria-label': 'Views' });
const search: HTMLInputElement = h('input', {
  type: 'search',
  'aria-label': 'Search',
  spellcheck: false,
  input: () => update({ query: search.value, selected: undefined }),
});
const sheet = h('div', { class: 'sheet' });
const main = h('main', { tabindex: -1 });

function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
}

function tabButton(tab: string): HTMLElement {
  const attributes = { 'aria-current': tab === state.tab, click: () => update({ tab, query: '' }) };
  return h('button', attributes, `${tab} `, h('span', { class: 'muted' }, digits(AMOUNTS[tab] ?? 0)));
}

function draw(): void {
  const hadFocus = main.contains(document.activeElement);
  refill(tabs, TABS.map(tabButton));
  if (search.value !== state.query) search.value = state.query;
  search.placeholder = `Search ${state.tab}  ( / )`;
  const view = state.tab === 'files' ? filesView : sheet;
  if (!view.isConnected) main.replaceChildren(view);
  if (view === filesView) drawFiles();
  else refill(sheet, review && state.tab === 'changes' ? changesView(review) : commandsView());
  if (hadFocus && !main.contains(document.activeElement)) main.focus();
}

function stepBack(): void {
  const { selected, unfolded, query, only, folder, tab } = state;
  if (tab !== 'files') update({ query: '' });
  else if (selected) closeFile();
  else if (query || only || unfolded) update({ query: '', only: undefined, unfolded: undefined });
  else if (folder.parent) zoomTo(folder.parent);
}

addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = event.target === search;
  if (event.key === 'Escape') stepBack();
  else if (event.key === '/' && !isTyping) search.focus();
  else if (event.key === 'ArrowDown' && isTyping)
    main.querySelector<HTMLElement>('.list :is(button, summary)')?.focus();
  else if (event.key === 'Enter' && isTyping && state.tab === 'files') {
    const first = matchingItems()?.[0];
    if (first) reveal(first);
  } else return;
  event.preventDefault();
});

document.title = `${data.name} · perms report`;
document.body.append(
  h(
    'header',
    {},
    h('h1', {}, h('span', { class: 'muted' }, 'perms / '), data.name),
    tabs,
    search,
    h('button', { class: 'theme', 'aria-label': 'Switch between light and dark', click: toggleTheme }, '◐'),
  ),
  h(
    'div',
    { class: 'notes' },
    data.notes.map((note) => h('p', { class: 'note', role: 'note' }, prose(note))),
  ),
  main,
);
onChange(keepingPlace(main, draw));
draw();
