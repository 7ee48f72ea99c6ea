import { digits } from '../../../util/words.ts';

export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined | (() => void)>;

const PAGE = 100;

/** The only maker of elements. A string becomes a text node, never markup; a function listens to that event. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Child | readonly Child[])[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/** A sentence in which code stands between backticks. */
export function prose(text: string): Child[] {
  // Code with backticks in it has a longer fence.
  return text.split(/(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/).map((part, index) => {
    if (index % 3 === 1) return undefined;
    return index % 3 === 0 ? part : h('code', {}, part.replace(/^ (.+) $/, '$1'));
  });
}

/** A list that draws its items a page at a time. */
export function pagedList<Item>(items: readonly Item[], draw: (item: Item) => Child): HTMLElement {
  const list = h('ul', { class: 'list' });
  const addFrom = (start: number): HTMLElement[] => {
    const rows = items.slice(start, start + PAGE).map((item) => h('li', {}, draw(item)));
    list.append(...rows);
    const left = items.length - start - PAGE;
    const click = (): void => {
      more.remove();
      addFrom(start + PAGE)[0]
        ?.querySelector('button')
        ?.focus();
    };
    const more = h('li', {}, h('button', { class: 'row more', click }, `Show more (${digits(left)} left)`));
    if (left > 0) list.append(more);
    return rows;
  };
  addFrom(0);
  return list;
}

/** Replaces an element's contents. Focus that was inside goes to the button at `focusAt`, by default the same one. */
export function refill(element: HTMLElement, children: readonly Child[], focusAt?: number): void {
  const buttons = (): Element[] => [...element.querySelectorAll('button')];
  const focused = buttons().indexOf(document.activeElement as Element);
  element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
  if (focused >= 0) (buttons()[focusAt ?? focused] as HTMLElement | undefined)?.focus({ preventScroll: true });
}
