// Suggests feature names: those that recur in several of a repository's folders, and those close to a mistyped one.
import { words } from '../../patterns/names.ts';
import { compareText, getOrCreate, uniqueBy } from '../../util/collections.ts';
import { nameOf, parentOf } from '../../util/paths.ts';
import { editDistance } from '../../util/words.ts';
import { featureKey, withoutExtension, wordsOf } from './words.ts';

/** Words for a layer, a role, an action or a tool, which every feature shares. */
const GENERIC = new Set(
  words(`
  src lib app main index init internal pkg cmd core common shared base util utils helper misc static public asset resource
  test spec mock fixture factory e2e doc readme example script config setting constant type interface impl default abstract
  api db sql model view controller service handler repository store entity dto vo po bo dao schema migration query mutation
  route router routing url middleware filter provider context hook component page layout template style css js ts html json
  ui web server client frontend backend java kotlin go py python com org net io gen generated proto pb grpc rest v module
  form button table dialog modal list item detail header footer panel section menu input select icon image img data info
  add new create edit update delete remove get set use show save load fetch is has to from for with by of and in on my
  request response error exception event job task worker mailer command manager admin application package vendor
  mysql postgres sqlite clickhouse prisma react vue open openapi integration unit support converter validator directive
  configuration decorator management initial auto name value field property stats nav home`).map(featureKey),
);

/** Generic as part of a name, as in `TaskRunner`, but often a feature's whole name. */
const ALSO_FEATURES = new Set(words('task event job setting admin filter').map(featureKey));
const MOST_WORDS = 3;
/** An identical name in more folders than this, such as each plugin's `transport.py`, is a role and not a feature. */
const MOST_REPEATS = 7;

interface LikelyName {
  readonly name: string;
  /** How many folders contain a file or folder of this name. */
  readonly places: number;
}

/** What a name is about, without the generic words around it: `access-key` for `AccessKeyServiceTest`. */
function subjectOf(name: string): string | undefined {
  const all = wordsOf(name.replace(/(?<=.)\..*/s, ''));
  const isSpecific = ({ text }: { text: string }): boolean => !GENERIC.has(featureKey(text)) && !/^\d+$/.test(text);
  const first = all.findIndex(isSpecific);
  const kept =
    first < 0
      ? all.slice(0, 1).filter(({ text }) => ALSO_FEATURES.has(featureKey(text)))
      : all.slice(first, all.findLastIndex(isSpecific) + 1);
  const isCased = /\p{Ll}|\p{Lu}/u.test(name);
  const subject = kept
    .map(({ text }) => text)
    .join(isCased ? '-' : '')
    .replace(/-?(\d+)-?/g, '$1');
  return isCased && (kept.length > MOST_WORDS || subject.length < 3) ? undefined : subject || undefined;
}

/** The most widespread first. */
export function likelyNames(files: readonly string[]): LikelyName[] {
  const subjects = new Map<string, string | undefined>();
  const found = new Map<string, { spellings: Set<string>; names: Set<string>; places: Set<string> }>();
  const set = (): Set<string> => new Set();
  for (const path of files) {
    const names = path.split('/');
    if (names.some((name) => name.startsWith('.'))) continue;
    const seen = new Set<string>();
    for (const [depth, name] of names.entries()) {
      // A route's parameter, such as `[userId]`, names no feature.
      const subject = getOrCreate(subjects, name, () => (/^[[(@]/.test(name) ? undefined : subjectOf(name)));
      if (subject === undefined) continue;
      const key = featureKey(subject);
      if (seen.has(key)) continue;
      seen.add(key);
      const entry = getOrCreate(found, key, () => ({ spellings: set(), names: set(), places: set() }));
      entry.spellings.add(subject);
      entry.names.add(name);
      entry.places.add(names.slice(0, depth).join('/'));
    }
  }
  return [...found.values()]
    .filter(({ names, places }) => places.size <= MOST_REPEATS * names.size)
    .map(({ spellings, places }) => ({ name: preferredSpelling([...spellings]), places: places.size }))
    .sort((a, b) => b.places - a.places || compareText(a.name, b.name));
}

/** The singular, with its words apart. */
function preferredSpelling(spellings: string[]): string {
  const letters = (text: string): number => text.replaceAll('-', '').length;
  return spellings.sort((a, b) => letters(a) - letters(b) || b.length - a.length || compareText(a, b))[0] ?? '';
}

const MOST_NEAR = 5;

/** Names that would match something, and that look like this one or contain it. `known` names come first. */
export function nearNames(name: string, files: readonly string[], known: readonly string[]): string[] {
  const key = featureKey(name);
  const parts = wordsOf(name).map(({ text }) => featureKey(text));
  const names = new Set(files.flatMap((path) => [...parentOf(path).split('/'), withoutExtension(nameOf(path))]));
  const split = [...names].map((each) => wordsOf(each).map(({ text }) => text));
  const pairs = split.flatMap((each) => each.slice(1).map((text, at) => `${each[at]}-${text}`));
  const isTypo = (pair: string): boolean => editDistance(key, featureKey(pair), key.length > 7 ? 2 : 1) !== Infinity;
  const likely = likelyNames(files).map((each) => each.name);
  const candidates = uniqueBy(
    [...known, ...likely, ...new Set(split.flat()), ...[...new Set(pairs)].filter(isTypo)],
    featureKey,
  );
  const distanceOf = (other: string): number => {
    if (GENERIC.has(other) && other.length < 5) return Infinity;
    const typos = editDistance(key, other, key.length > 5 ? 2 : 1);
    if (typos !== Infinity) return typos;
    if (GENERIC.has(other) || Math.min(key.length, other.length) < 3) return Infinity;
    const isPart =
      other.includes(key) ||
      parts.includes(other) ||
      (other.length > 3 && key.startsWith(other)) ||
      (key.length > 5 && other.startsWith(key.slice(0, 5)));
    return isPart ? 3 : Infinity;
  };
  return candidates
    .map((each) => ({ each, distance: distanceOf(featureKey(each)) }))
    .filter(({ distance }) => distance > 0 && distance < Infinity)
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MOST_NEAR)
    .map(({ each }) => each);
}
