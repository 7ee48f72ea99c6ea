// Judges a changed setting that no verdict shows. A key may widen unless it is known to be harmless or to narrow.

import type { Effect } from '../../model/api.d.ts';
import type { SettingChange } from '../../model/changes.ts';
import { groupBy } from '../../util/collections.ts';
import { codeSpan, sample } from '../../util/words.ts';
import { describeChange, itemsOnlyIn, type SettingVersions, titleOf } from './setting-changes.ts';

export interface Meaning {
  /**
   * Whether having the setting permits or restricts. With `switches`, it is on by default, so only turning it off
   * narrows. With `limits`, it lists all that is permitted, and without it anything is. With `either`, any change may widen.
   */
  readonly meaning: 'permits' | 'restricts' | 'switches' | 'limits' | 'either';
  /** What the setting does, to follow "it" in a sentence. */
  readonly does: string;
  /** Its value is never shown. */
  readonly isSecret?: boolean | undefined;
  /** Its effect is recorded, so a loosening widens for certain. */
  readonly isCertain?: boolean;
}

export interface KeyMeanings {
  /** Dotted keys, and top-level keys with all that is under them. */
  readonly harmless: ReadonlySet<string>;
  /** Dotted keys whose changes are reported as verdicts, hooks or servers. */
  readonly compared: RegExp;
  readonly watched: readonly (Meaning & { readonly keys: RegExp })[];
}

const UNKNOWN: Meaning = { meaning: 'either', does: 'is not known to be harmless', isSecret: true };
/** More keys than this with one meaning are reported as one change. */
const MOST_SINGLE_KEYS = 2;

const isOn = (item: unknown): boolean => item !== false && item !== 'disabled';

function effectOf({ was, now }: SettingVersions, { meaning, isCertain }: Meaning): Effect | undefined {
  const counts = meaning === 'permits' || meaning === 'restricts' ? isOn : (): boolean => true;
  const [gains, loses] = [itemsOnlyIn(now, was).some(counts), itemsOnlyIn(was, now).some(counts)];
  const isNewOrGone = meaning === 'limits' && !was !== !now;
  if (!gains && !loses && !isNewOrGone) return undefined;
  const limits = isNewOrGone ? !now : gains;
  const loosens = { permits: gains, restricts: loses, switches: isOn(now?.value), limits, either: true }[meaning];
  return loosens ? (isCertain ? 'widens' : 'may-widen') : 'narrows';
}

export function changeWithMeaning(versions: SettingVersions, meaning: Meaning): SettingChange[] {
  const effect = effectOf(versions, meaning);
  const title = `${titleOf(versions, meaning.isSecret)}; it ${meaning.does}`;
  return effect ? describeChange(versions, { effect, title }) : [];
}

export function keyChanges(
  all: readonly SettingVersions[],
  { harmless, compared, watched }: KeyMeanings,
): SettingChange[] {
  const open = all.filter(
    ({ key }) => !harmless.has(key) && !harmless.has(key.replace(/\..*/s, '')) && !compared.test(key),
  );
  const byMeaning = groupBy(open, ({ key }): Meaning => watched.find(({ keys }) => keys.test(key)) ?? UNKNOWN);
  return [...byMeaning].flatMap(([meaning, group]) => {
    const changes = group.flatMap((versions) => changeWithMeaning(versions, meaning));
    return [...groupBy(changes, ({ effect }) => effect).values()].flatMap((alike) => {
      const [first] = alike;
      if (!first || alike.length <= MOST_SINGLE_KEYS) return alike;
      const names = sample(
        alike.map(({ source }) => codeSpan(source.name)),
        10,
      );
      return { ...first, title: `${names} change; each ${meaning.does}` };
    });
  });
}
