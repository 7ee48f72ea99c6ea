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
  const [shown, small] = [folder && !folder.file ? folder : root, Number(given.get('small'))];
  const lens = LENSES.find(({ id }) => id === given.get('by')) ?? (LENSES[0] as Lens);
  return {
    tab: TABS.find((tab) => tab === given.get('tab')) ?? (given.size === 0 && data.review ? 'changes' : 'files'),
    agent: Math.max(
      0,
      data.agents.findIndex(({ id }) => id === given.get('agent')),
    ),
    lens,
    folder: shown,
    selected: selected?.file ? selected : undefined,
    unfolded: small > 0 ? shown.children.slice(-small) : undefined,
    query: given.get('q') ?? '',
    only: lens.shades.find(({ label }) => label === given.get('only')),
  };
}

export const state = stateFromUrl();

/** `left` is what was shown until now. With `isReturn` a person comes back to a view, and expects it as it was. */
type Listener = (left: State, isReturn: boolean) => void;
const listeners: Listener[] = [];
/** The last view with no file open. */
let lastList: State | undefined;

export function onChange(listener: Listener): void {
  listeners.push(listener);
}

export function addressOf({ tab, agent, lens, folder, selected, unfolded, query, only }: State): string {
  const parts = { tab, agent: data.agents[agent]?.id, by: lens.id, in: folder.path, file: selected?.path, q: query };
  const all = Object.entries({ ...parts, small: unfolded && `${unfolded.length}`, only: only?.label });
  return `#${new URLSearchParams(all.filter((entry): entry is [string, string] => !!entry[1]))}`;
}

function show(next: State, isReturn: boolean): void {
  const left = { ...state };
  if (!left.selected || left.tab !== 'files') lastList = left;
  Object.assign(state, next);
  for (const listener of listeners) listener(left, isReturn);
}

export function update(change: Partial<State>, isReturn = false): void {
  // The small files are those of one folder.
  const unfolded = (change.folder ?? state.folder) === state.folder ? state.unfolded : undefined;
  const next = { ...state, unfolded, ...change };
  // A search is one step, however many keys it takes.
  const isTyping = state.query !== '' && next.query !== '' && next.query !== state.query && !state.selected;
  const isStep = !isTyping && addressOf(next) !== addressOf(state);
  history[isStep ? 'pushState' : 'replaceState'](null, '', addressOf(next));
  show(next, isReturn);
}

addEventListener('popstate', () => show(stateFromUrl(), true));

/** Returns to the list from which a file was opened. */
export function closeFile(): void {
  const { tab, folder, unfolded, query } = lastList ?? state;
  update({ tab, folder, unfolded, query, selected: undefined }, true);
}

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
  // A path may be typed as in a rule or a shell: `/src/a.ts`, `./src/a.ts` or `src\a.ts`.
  const words = state.query.toLowerCase().split(/\s+/).filter(Boolean);
  const asPath = (word: string): string => word.replaceAll('\\', '/').replace(/^\.\//, '/');
  return (text) => {
    const plain = `/${text.toLowerCase()}`;
    return words.every((word) => plain.includes(word) || plain.includes(asPath(word)));
  };
}

/** Undefined where every file is wanted. */
export function fileFilter(): ((file: ReportFile) => boolean) | undefined {
  const { query, only, lens, agent } = state;
  if (query.trim() === '' && !only) return undefined;
  const matches = queryMatcher();
  return (file) => matches(file.path) && (!only || lens.shadeOf(file, agent) === only);
}
