// What the page is showing. It is kept in the URL, so that a view can be linked to and Back works.
import type { ReportFile } from '../types.ts';
import { data, type Item, itemAt, root } from './data.ts';
import { LENSES, type Lens, type Shade } from './lenses.ts';

export const TABS = ['files', 'commands', ...(data.review ? ['changes'] : [])];

export interface State {
  tab: string;
  agent: number;
  lens: Lens;
  /** The folder that fills the map. */
  folder: Item;
  selected: Item | undefined;
  /** The small items of a folded tile that was opened. */
  unfolded: readonly Item[] | undefined;
  query: string;
  only: Shade | undefined;
}

function stateFromUrl(): State {
  const given = new URLSearchParams(location.hash.slice(1));
  const [folder, selected] = [itemAt(given.get('in') ?? ''), itemAt(given.get('file') ?? '')];
  const lens = LENSES.find(({ id }) => id === given.get('by')) ?? (LENSES[0] as Lens);
  return {
    tab: TABS.find((tab) => tab === given.get('tab')) ?? (given.size === 0 && data.review ? 'changes' : 'files'),
    agent: Math.max(
      0,
      data.agents.findIndex(({ id }) => id === given.get('agent')),
    ),
    lens,
    folder: folder && !folder.file ? folder : root,
    selected: selected?.file ? selected : undefined,
    unfolded: undefined,
    query: given.get('q') ?? '',
    only: lens.shades.find(({ label }) => label === given.get('only')),
  };
}

export const state = stateFromUrl();
const listeners: (() => void)[] = [];

export function onChange(listener: () => void): void {
  listeners.push(listener);
}

export function update(change: Partial<State>): void {
  const addsHistory = (change.folder ?? state.folder) !== state.folder || (change.tab ?? state.tab) !== state.tab;
  const { tab, agent, lens, folder, selected, query, only } = Object.assign(state, change);
  for (const listener of listeners) listener();
  const parts = { tab, agent: data.agents[agent]?.id, by: lens.id, in: folder.path, file: selected?.path, q: query };
  const set = Object.entries({ ...parts, only: only?.label }).filter((entry): entry is [string, string] => !!entry[1]);
  history[addsHistory ? 'pushState' : 'replaceState'](null, '', `#${new URLSearchParams(set)}`);
}

addEventListener('popstate', () => {
  Object.assign(state, stateFromUrl());
  for (const listener of listeners) listener();
});

export function zoomTo(folder: Item): void {
  update({ folder, selected: undefined, unfolded: undefined });
}

/** Zooms into a folder, or shows a file among its neighbours. */
export function reveal(item: Item): void {
  if (item.file) update({ folder: item.parent, selected: item });
  else zoomTo(item);
}

/** Whether a text contains every word of the search, in any case. */
export function queryMatcher(): (text: string) => boolean {
  const words = state.query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

/** Undefined where every file is wanted. */
export function fileFilter(): ((file: ReportFile) => boolean) | undefined {
  const { query, only, lens, agent } = state;
  if (query.trim() === '' && !only) return undefined;
  const matches = queryMatcher();
  return (file) => matches(file.path) && (!only || lens.shadeOf(file, agent) === only);
}
