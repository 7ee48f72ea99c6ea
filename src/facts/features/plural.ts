import { words } from '../../catalog/names.ts';

/** Not the plural of what is left without the `s`. */
const NOT_PLURAL = new Set(
  words('news https ios aws dns cms sms tls cors sass less rss ops its has was this macos redis'),
);

/** The singular is the first group, also at the end of a compound. */
const SINGULAR_IN_S = /(alias|status|canvas|campus|bonus|virus|census|corpus|focus|^bus|^gas|^lens|ss)(?:es)?$/;

const ENDINGS: readonly (readonly [RegExp, string])[] = [
  [/people$/, 'person'],
  [/children$/, 'child'],
  [/criteria$/, 'criterion'],
  [/(ind|vert)ices$/, '$1ex'],
  [/matrices$/, 'matrix'],
  [/(analy|diagno|the)s[ie]s$/, '$1sis'],
  [/(shel|hal)ves$/, '$1f'],
  [/quizzes$/, 'quiz'],
  [/(her|ech|vet)oes$/, '$1o'],
  // Spelling cannot tell `movies` from `stories`, or `caches` from `batches`, so the singulars are folded too.
  [/(?<=..)ies?$/, 'y'],
  [/(?<=..)(x|ch|sh)es?$/, '$1'],
  [/(?<=..)s$/, ''],
];

/** The same text for an English word in lower case and its plural. It need not be a word. */
export function foldPlural(word: string): string {
  if (!/(?:[sea]|ren)$/.test(word) || NOT_PLURAL.has(word)) return word;
  if (SINGULAR_IN_S.test(word)) return word.replace(SINGULAR_IN_S, '$1');
  const ending = ENDINGS.find(([pattern]) => pattern.test(word));
  return ending ? word.replace(...ending) : word;
}
