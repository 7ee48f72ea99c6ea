/** From the loosest to the strictest. */
export const VERDICTS = ['allow', 'ask', 'deny'] as const;
export type Verdict = (typeof VERDICTS)[number];

export function isLooser(verdict: Verdict, than: Verdict): boolean {
  return VERDICTS.indexOf(verdict) < VERDICTS.indexOf(than);
}

export function stricter(first: Verdict, second: Verdict): Verdict {
  return isLooser(first, second) ? second : first;
}
