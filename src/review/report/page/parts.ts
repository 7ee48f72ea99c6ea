import { digits } from '../../../util/words.ts';
import type { Ruling } from '../types.ts';
import { type Child, h, prose } from './dom.ts';
import { type Shade, type Tally, VERDICT_SHADES } from './lenses.ts';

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

export function because({ reason, rule }: Ruling): Child[] {
  return [h('p', { class: 'muted' }, prose(reason)), rule && ruleCard(rule)];
}
