// Builds elements, and the small parts that several views share, such as badges and lists.
import { digits } from '../../../util/words.ts';
import type { Ruling } from '../types.ts';
import { type Shade, type Tally, VERDICT_SHADES } from './lenses.ts';

export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined | (() => void)>;

const PAGE = 100;

/** Every element is made here. A string child becomes text, never markup. A function attribute is an event listener. */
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

export function swatch({ tone, sign }: Shade): HTMLElement {
  return h('span', { class: `swatch ${tone}`, 'aria-hidden': true }, sign);
}

export function badge(shade: Shade, label = shade.label): HTMLElement {
  return h('span', { class: 'badge' }, swatch(shade), label);
}

export function verdictBadge({ verdict, certain, isConfined }: Ruling): HTMLElement {
  const label = `${verdict}${isConfined ? ', in the sandbox' : ''}${certain ? '' : ' (uncertain)'}`;
  return badge(VERDICT_SHADES[verdict], label);
}

export function tallyText(tally: Tally): string {
  return tally.map(({ shade, amount }) => `${digits(amount)} ${shade.label}`).join(', ');
}

/** Each shade by its share of the files. The smallest share stays visible. */
export function bar(tally: Tally): HTMLElement {
  const pieces = tally.map(({ shade, amount }) => {
    const piece = h('span', { class: shade.tone });
    piece.style.flexGrow = String(amount);
    return piece;
  });
  return h('span', { class: 'bar', role: 'img', 'aria-label': tallyText(tally) }, pieces);
}

export function ruleCard(
  { text, file, line, evidence }: NonNullable<Ruling['rule']>,
  remark = '',
  hasAuthor = true,
): HTMLElement {
  return h(
    'div',
    { class: 'rule' },
    h('code', {}, text),
    hasAuthor && h('div', {}, prose(evidence === undefined ? 'Written by a person' : `Generated: ${evidence}`)),
    h('div', { class: 'muted' }, `${file}:${line}${remark}`),
  );
}

export function reasonView({ reason, rule }: Ruling): Child[] {
  return [h('p', { class: 'muted' }, prose(reason)), rule && ruleCard(rule)];
}
