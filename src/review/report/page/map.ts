// Draws the treemap of files, and lets the mouse and the keyboard move in it.
import { count } from '../../../util/words.ts';
import { type Item, pathFromRoot } from './data.ts';
import { bar, h, tallyText } from './dom.ts';
import { HEADER, layOut, type Placed } from './layout.ts';
import { tallyOf } from './lenses.ts';
import { fileFilter, state, update, zoomTo } from './state.ts';

const DIRECTIONS = new Map([
  ['ArrowLeft', [-1, 0]],
  ['ArrowRight', [1, 0]],
  ['ArrowUp', [0, -1]],
  ['ArrowDown', [0, 1]],
]);

/** How far `to` is in a direction. A sideways offset counts extra, and what is behind is infinitely far. */
function distance(from: DOMRect, to: DOMRect, [x = 0, y = 0]: readonly number[]): number {
  const gaps = [to.left - from.right, from.left - to.right, to.top - from.bottom, from.top - to.bottom];
  const [right = 0, left = 0, below = 0, above = 0] = gaps;
  const ahead = x > 0 ? right : x < 0 ? left : y > 0 ? below : above;
  const aside = Math.max(0, 2 + (x === 0 ? Math.max(right, left) : Math.max(below, above)));
  const edgeOffset = Math.abs(x === 0 ? to.left - from.left : to.top - from.top);
  return ahead < -1 ? Number.POSITIVE_INFINITY : ahead + 4 * aside + edgeOffset / 100;
}

/** Makes the buttons in `area` one stop for Tab, and moves between them with the arrow keys. */
function enableArrowKeys(area: HTMLElement): void {
  area.addEventListener('focusin', ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    area.querySelector('[tabindex="0"]')?.setAttribute('tabindex', '-1');
    target.tabIndex = 0;
  });
  area.addEventListener('keydown', (event) => {
    const direction = DIRECTIONS.get(event.key);
    if (!direction || event.altKey || event.metaKey) return;
    event.preventDefault();
    const from = (event.target as HTMLElement).getBoundingClientRect();
    const [nearest] = [...area.querySelectorAll('button')]
      .filter((button) => button !== event.target)
      .map((button) => ({ button, far: distance(from, button.getBoundingClientRect(), direction) }))
      .filter(({ far }) => Number.isFinite(far))
      .sort((a, b) => a.far - b.far);
    nearest?.button.focus();
  });
}

export const map = h('div', { class: 'map', role: 'group', 'aria-label': 'Map of files. Arrow keys move.' });
export const readout = h('span', { class: 'readout', 'aria-hidden': true });

enableArrowKeys(map);
for (const type of ['pointerover', 'focusin']) {
  map.addEventListener(type, ({ target }) => {
    readout.textContent = (target as Element).closest('button')?.ariaLabel ?? '';
  });
}
map.addEventListener('pointerleave', () => readout.replaceChildren());

function place(element: HTMLElement, { x0, y0, x1, y1 }: Placed, height = y1 - y0): HTMLElement {
  const [left, top, width, tall] = [x0, y0, x1 - x0, height].map((pixels) => `${pixels}px`);
  Object.assign(element.style, { left, top, width, height: tall });
  return element;
}

function drawTile(node: Placed, isWanted: ReturnType<typeof fileFilter>, current: readonly Item[]): HTMLElement[] {
  const { items } = node.data;
  const item = items[0] as Item;
  const isFolded = items.length > 1;
  const files = items.flatMap((each) => each.files);
  const tally = tallyOf(files, state.lens, state.agent);
  const shade = isFolded || !item.file ? undefined : tally[0]?.shade;
  const name = isFolded ? count(files.length, 'small file') : shade ? item.name : `${item.name}/`;
  const where = isFolded ? `${name} in ${item.parent?.path}/` : shade ? item.path : `${item.path}/`;
  const hasRoom = node.x1 - node.x0 >= 58 && node.y1 - node.y0 >= 18;
  const click = (): void => {
    if (isFolded) update({ folder: item.parent, selected: undefined, unfolded: unfoldedBy(node) });
    else if (shade) update({ selected: item });
    else zoomTo(item);
  };
  const isFaded = isWanted && !files.some(isWanted);
  const button = h('button', {
    class: `${node.children ? 'name' : `tile ${shade?.tone ?? 'mixed'}`}${isFaded ? ' faded' : ''}`,
    tabindex: -1,
    'aria-label': `${where}: ${shade?.label ?? tallyText(tally)}`,
    'aria-current': !node.children && items.some((each) => current.includes(each)) ? true : undefined,
    click,
  });
  if (node.children) {
    button.append(name);
    return [place(h('div', { class: `frame level-${node.depth % 2}` }), node), place(button, node, HEADER)];
  }
  if (!shade) button.append(bar(tally));
  if (hasRoom) button.append(h('span', { class: 'label' }, shade ? `${shade.sign} ${name}` : name));
  return [place(button, node)];
}

/** Zooming in gives small files room. Those that are still small then are listed. */
function unfoldedBy({ depth, data }: Placed): readonly Item[] | undefined {
  return depth === 1 ? data.items : undefined;
}

let drawn: Item | undefined;

export function drawMap(): void {
  const { folder, selected } = state;
  const hadFocus = map.contains(document.activeElement);
  // After zooming out, the keyboard's focus goes to the folder that was left.
  const left = drawn && drawn !== folder && pathFromRoot(drawn).includes(folder) ? `${drawn.path}/: ` : undefined;
  const isWanted = fileFilter();
  const current = selected ? pathFromRoot(selected) : (state.unfolded ?? []).slice(0, 1);
  const tiles = layOut(folder, map.clientWidth, map.clientHeight);
  map.replaceChildren(...tiles.flatMap((node) => drawTile(node, isWanted, current)));
  if (folder.files.length === 0) map.append(h('p', { class: 'empty' }, 'This repository has no files yet.'));
  if (drawn && drawn !== folder && !matchMedia('(prefers-reduced-motion)').matches) {
    map.animate({ opacity: [0.3, 1], scale: [left ? 1.02 : 0.97, 1] }, { duration: 160, easing: 'ease-out' });
  }
  drawn = folder;
  const buttons = [...map.querySelectorAll('button')];
  const entry = buttons.find((each) => each.ariaCurrent || (left && each.ariaLabel?.startsWith(left))) ?? buttons[0];
  entry?.setAttribute('tabindex', '0');
  if (hadFocus) entry?.focus({ preventScroll: true });
}
