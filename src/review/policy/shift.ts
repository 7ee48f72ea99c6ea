import type { JsonPath } from '../../util/json-tree.ts';
import { codeSpan, sample } from '../../util/words.ts';
import type { Effect } from '../types.ts';

/** One difference between two configs. */
export interface Shift {
  readonly effect: Effect;
  readonly summary: string;
  /** Where it stands in the new config, or else in the old. */
  readonly at: JsonPath;
  /** It stands only in the old config, although the new may have something else at that place. */
  readonly isGone?: boolean;
}

export function direction(isLooser: boolean): Effect {
  return isLooser ? 'widens' : 'narrows';
}

export function lacking<Item>(items: readonly Item[] = [], from: readonly Item[] = []): Item[] {
  const known = new Set(from);
  return [...new Set(items)].filter((item) => !known.has(item));
}

export function quoted(texts: readonly string[]): string {
  return sample(texts.map(codeSpan));
}

/** `billing`, `./billing/` and `billing/**` are one path in the config. */
export function plainGlob(glob: string): string {
  return glob
    .trim()
    .replace(/^\.?\//, '')
    .replace(/^([^*]+)\/(?:\*\*)?$/, '$1');
}
