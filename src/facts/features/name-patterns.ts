import { featureKey, type Span, wordsOf } from './words.ts';

/** Shorter words begin others too often: `car` and `card`. */
const OPEN_END_FROM = 4;
/** Shorter words end others too often: `board` and `dashboard`, `review` and `preview`. */
const OPEN_START_FROM = 7;

/** Patterns for names like this one, which has a feature's word at the span. The widest comes first. */
export function namePatterns(name: string, { start, end }: Span): string[] {
  const written = name.slice(start, end);
  const singular = [written.replace(/es$/i, ''), written.replace(/s$/i, '')].findLast(
    (each) => each !== written && featureKey(each) === featureKey(written),
  );
  const stem = singular ?? written;
  const [before, after] = [name.slice(0, start), name.slice(end)];
  const isSeparator = (char: string): boolean => /[-_. ]/.test(char);

  const lastChar = before.slice(-1);
  const starts = [...(stem.length >= OPEN_START_FROM ? ['*'] : []), isSeparator(lastChar) ? `*${lastChar}` : before];
  const next = after.slice(0, isSeparator(after.charAt(0)) ? 1 : wordsOf(after)[0]?.end);
  const ends = [...(stem.length >= OPEN_END_FROM ? [`${stem}*`] : []), next === '' ? written : `${written}${next}*`];
  const patterns = ends.flatMap((ending) => starts.map((beginning) => beginning + ending));

  const extension = /\.\w+$/.exec(after)?.[0];
  const typed = extension ? patterns.filter((each) => !each.endsWith('.*')).map((each) => each + extension) : [];
  return [...patterns, ...typed].filter((each) => each.includes('*'));
}
