// A lens is a way to colour files, and a shade is one of its colours. Shades also differ in symbol and texture.

import { isLooser, type Verdict } from '../../../model/verdict.ts';
import { groupBy } from '../../../util/collections.ts';
import { ACCESSES, type Access, type ReportFile } from '../types.ts';
import { data, rulingOf } from './data.ts';

export interface Shade {
  readonly label: string;
  readonly sign: string;
  readonly tone: 'blue' | 'sand' | 'red' | 'grey';
}

export interface Lens {
  readonly id: string;
  readonly title: string;
  readonly shades: readonly Shade[];
  question(agent: string): string;
  shadeOf(file: ReportFile, agent: number): Shade;
}

export const VERDICT_SHADES: Readonly<Record<Verdict, Shade>> = {
  allow: { label: 'allow', sign: '✓', tone: 'blue' },
  ask: { label: 'ask', sign: '?', tone: 'sand' },
  deny: { label: 'deny', sign: '✕', tone: 'red' },
};

export const EFFECT_SHADES = {
  widens: { label: 'widens', sign: '▲', tone: 'red' },
  'may-widen': { label: 'may widen', sign: '?', tone: 'sand' },
  narrows: { label: 'narrows', sign: '▼', tone: 'blue' },
} as const satisfies Record<string, Shade>;

function accessLens(id: Access, title: string, question: Lens['question']): Lens {
  const shadeOf: Lens['shadeOf'] = (file, agent) => VERDICT_SHADES[rulingOf(file[id], agent).verdict];
  return { id, title, question, shades: Object.values(VERDICT_SHADES), shadeOf };
}

function coverageLens(): Lens {
  const { allowAt, denyBelow } = data.thresholds;
  const tested: Shade = { label: `${allowAt}% or more`, sign: '●', tone: 'blue' };
  const middling: Shade = { label: `${denyBelow}% to ${allowAt}%`, sign: '◐', tone: 'sand' };
  const weak: Shade = { label: `below ${denyBelow}%`, sign: '○', tone: 'red' };
  const unmeasured: Shade = { label: 'not measured', sign: '–', tone: 'grey' };
  return {
    id: 'coverage',
    title: 'Coverage',
    shades: [tested, middling, weak, unmeasured],
    question: () => 'How well is each file tested?',
    shadeOf({ coverage }) {
      if (!coverage?.[1]) return unmeasured;
      const points = (100 * coverage[0]) / coverage[1];
      return points >= allowAt ? tested : points < denyBelow ? weak : middling;
    },
  };
}

function changeLens(ref: string): Lens {
  const { widens, narrows } = EFFECT_SHADES;
  const same: Shade = { label: 'same', sign: '=', tone: 'grey' };
  return {
    id: 'change',
    title: 'Change',
    shades: [widens, narrows, same],
    question: () => `What changed since ${ref}?`,
    shadeOf(file, agent) {
      const pairs = ACCESSES.map(
        (access) => [rulingOf(file[access], agent), rulingOf((file.before ?? file)[access], agent)] as const,
      );
      if (pairs.some(([now, was]) => isLooser(now.verdict, was.verdict))) return widens;
      return pairs.some(([now, was]) => now.verdict !== was.verdict) ? narrows : same;
    },
  };
}

export const LENSES: readonly Lens[] = [
  accessLens('edit', 'Edit', (agent) => `What may ${agent} edit?`),
  accessLens('read', 'Read', (agent) => `What may ${agent} read?`),
  accessLens('script', 'Script', () => 'What may a script write?'),
  ...(data.files.some(({ coverage }) => coverage) ? [coverageLens()] : []),
  ...(data.review ? [changeLens(data.review.ref)] : []),
];

export type Tally = readonly { readonly shade: Shade; readonly amount: number }[];

export function tallyOf(files: readonly ReportFile[], lens: Lens, agent: number): Tally {
  const groups = groupBy(files, (file) => lens.shadeOf(file, agent));
  return lens.shades.flatMap((shade) => (groups.has(shade) ? { shade, amount: groups.get(shade)?.length ?? 0 } : []));
}
