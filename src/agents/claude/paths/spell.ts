import type { PathPattern } from '../../../model/policy.ts';
import { ANY_FOLDERS } from '../../../patterns/glob.ts';
import { patternSteps } from '../../../patterns/path-pattern.ts';
import type { Wildcard } from '../../../patterns/wildcard.ts';

/** No escape makes `ignore` take these literally, or they cannot be told from a name that is not UTF-8. */
const UNSPELLABLE = /[?\\\p{Cc}\u2028\u2029\uFFFD]/u;

export interface Spelling {
  /** In gitignore's dialect, without an anchor. */
  readonly text: string;
  /** False where it also matches other names. That is safe in a deny, and never in an allow. */
  readonly isExact: boolean;
}

export function spellPattern(pattern: PathPattern): Spelling {
  let isExact = true;
  const spellName = (name: Wildcard): string =>
    name
      .map((token, index) => {
        if (typeof token !== 'string') return '*';
        if (!UNSPELLABLE.test(token) && !(index === name.length - 1 && /[\s*]/.test(token))) {
          return token.replace(/[[\]*]/, '\\$&');
        }
        isExact = false;
        // After an escaped bracket, `ignore` misreads a question mark.
        return name.includes('[') ? '*' : '?';
      })
      .join('')
      .replace(/(?<!\\)\*+/g, '*');
  const text = patternSteps(pattern)
    .map((step) => (step === ANY_FOLDERS ? step : spellName(step)))
    .join('/');
  return { text, isExact };
}
