// Remembers how far each view was opened and scrolled, so that a person who returns to it finds the same place.
import { addressOf, type State, state } from './state.ts';

interface Place {
  /** The number of rows that each list shows, and whether each folded part is open. */
  readonly lengths: readonly number[];
  readonly open: readonly boolean[];
  readonly scrollTops: readonly number[];
  readonly focused: number;
}

const places = new Map<string, Place>();

/** Both agents show the same lists. */
const keyOf = (view: State): string => addressOf({ ...view, agent: 0 });
const scrollersIn = (main: HTMLElement): Element[] => [main, ...main.querySelectorAll('aside')];
const rowsIn = (main: HTMLElement): HTMLElement[] => [...main.querySelectorAll<HTMLElement>('button.row')];

function placeIn(main: HTMLElement): Place {
  return {
    lengths: [...main.querySelectorAll('.list')].map((list) => list.children.length),
    open: [...main.querySelectorAll('details')].map(({ open }) => open),
    scrollTops: scrollersIn(main).map(({ scrollTop }) => scrollTop),
    focused: rowsIn(main).indexOf(document.activeElement as HTMLElement),
  };
}

function restore(main: HTMLElement, { lengths, open, scrollTops, focused }: Place): void {
  for (const [index, length] of lengths.entries()) {
    // A new page of one list may bring further lists, so they are looked up anew.
    const list = main.querySelectorAll('.list')[index];
    const more = (): HTMLElement | null | undefined => list?.querySelector(':scope > li > .more');
    while (list && list.children.length < length && more()) more()?.click();
  }
  for (const [index, details] of [...main.querySelectorAll('details')].entries()) details.open = open[index] ?? false;
  rowsIn(main)[focused]?.focus({ preventScroll: true });
  for (const [index, scroller] of scrollersIn(main).entries()) scroller.scrollTop = scrollTops[index] ?? 0;
}

/** On a narrow screen the panel lies below the map, where an answer would go unseen. */
function showAnswer(main: HTMLElement, left: State): void {
  const { selected, query, unfolded, only, tab, folder } = state;
  const panel = main.querySelector('aside');
  if (panel) panel.scrollTop = 0;
  if (panel && (selected || unfolded || only || query !== '')) panel.scrollIntoView({ block: 'start' });
  else if (!panel || tab !== left.tab || folder !== left.folder || left.query !== '') main.scrollTop = 0;
}

export function keepingPlace(main: HTMLElement, draw: () => void): (left: State, isReturn: boolean) => void {
  return (left, isReturn) => {
    places.set(keyOf(left), placeIn(main));
    draw();
    const place = (isReturn || keyOf(left) === keyOf(state)) && places.get(keyOf(state));
    if (place) restore(main, place);
    else showAnswer(main, left);
  };
}
