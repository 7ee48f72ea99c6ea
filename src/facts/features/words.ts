// Splits names into words and compares them, so that `access-keys`, `AccessKey` and `ACCESS_KEY` are one feature.
import { words } from '../../patterns/names.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Word extends Span {
  /** In lower case. */
  readonly text: string;
}

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const UPPER = String.raw`(?:[\p{Lu}\p{Lt}]\p{M}*)`;
const WORD = new RegExp(
  [
    // These writing systems put no spaces between words, so a word may end after any letter.
    String.raw`[${UNSPACED}]\p{M}*`,
    String.raw`${UPPER}{2,}s(?!\p{Ll})`,
    String.raw`${UPPER}?\p{Ll}[\p{Ll}\p{M}]*`,
    String.raw`${UPPER}+(?![\p{Ll}\p{M}])`,
    String.raw`(?:(?![${UNSPACED}])[\p{Lo}\p{Lm}]\p{M}*)+`,
    String.raw`\p{N}+`,
  ].join('|'),
  'gu',
);

export function wordsOf(name: string): Word[] {
  return [...name.matchAll(WORD)].map(({ 0: text, index }) => ({
    text: fold(text),
    start: index,
    end: index + text.length,
  }));
}

/** Goes through upper case, so that `ß` equals `SS` and the two forms of sigma are equal. */
function fold(text: string): string {
  return text.toUpperCase().toLowerCase().replaceAll('ς', 'σ').normalize();
}

/** Only the letters and digits, in lower case. */
export function alphanumeric(text: string): string {
  return fold(text.replace(/[^\p{L}\p{M}\p{N}]/gu, ''));
}

/** The start of a key, which every spelling of it shares: `pe` for `person` and `people`. */
export function sharedPrefixOf(key: string): string {
  return key.slice(0, Math.max(2, key.length - 4));
}

/** Equal for names that differ only by case, separators or a plural ending. */
export function featureKey(name: string): string {
  return foldPlural(alphanumeric(name)) || name;
}

/** An extension says what a file is written in, and not what it is about. */
export function withoutExtension(name: string): string {
  return name.replace(/(?<=.)\.[^.]*$/, '');
}

/** The most that a plural adds to a key, as in `children`. */
const LONGEST_ENDING = 3;

/** The first run of whole words in the name that spells one of the keys. */
export function findWords(name: string, keys: readonly string[]): Span | undefined {
  const all = wordsOf(name);
  const longest = Math.max(...keys.map((key) => key.length)) + LONGEST_ENDING;
  for (const [first, { start }] of all.entries()) {
    let joined = '';
    for (const { text, end } of all.slice(first, first + longest)) {
      joined += text;
      if (joined.length > longest) break;
      if (keys.includes(foldPlural(joined))) return { start, end };
    }
  }
  return undefined;
}

/** Words that end in `s` and are not plurals. */
const NOT_PLURAL = new Set(
  words('news https ios aws dns cms sms tls cors sass less rss ops its has was this macos redis'),
);

/** Singulars that end in `s`. The first group is the singular, also at the end of a compound word. */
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
function foldPlural(word: string): string {
  if (!/(?:[sea]|ren)$/.test(word) || NOT_PLURAL.has(word)) return word;
  if (SINGULAR_IN_S.test(word)) return word.replace(SINGULAR_IN_S, '$1');
  const ending = ENDINGS.find(([pattern]) => pattern.test(word));
  return ending ? word.replace(...ending) : word;
}
