// Finds a feature's files by its name: `billing` finds `app/billing/**` and `BillingService.java`. The result is globs
// for the config, wide enough that the feature's future files match too.
import { foldCase, matchesWildcard, starPattern } from '../../patterns/wildcard.ts';
import { filesIn, hasFile, hasFolder } from '../../repo/listing.ts';
import { cachedFor, getOrCreate, groupBy } from '../../util/collections.ts';
import { foldersAbove, joinPath, nameOf, parentOf } from '../../util/paths.ts';
import type { History } from '../history.ts';
import { alphanumeric, featureKey, findWords, type Span, sharedPrefixOf, withoutExtension, wordsOf } from './words.ts';

/** A glob would read these as syntax, so a path that has one is named file by file. */
const GLOB_SYNTAX = /^~(?:\/|$)|[*\\]|\{.*(?:,|\.\.).*\}/s;
const NO_GLOB_POSSIBLE = /^[!\s]|\s$/;

interface NameMatcher {
  /** The outermost folder of the path that is named after the feature. */
  folderOf(path: string): string | undefined;
  isNamed(path: string): boolean;
  /** Where the feature's name is in a file's name. */
  spanIn(fileName: string): Span | undefined;
  /** A quick test of `alphanumeric` text. False means that the feature's name is not in it. */
  mayContain(text: string): boolean;
}

interface Found {
  readonly matcher: NameMatcher;
  readonly own: string[];
  /** Those of `own` that no longer have the name, and were found through git's renames. */
  readonly renamed: ReadonlySet<string>;
}

function nameMatcher(terms: readonly string[]): NameMatcher {
  const keys = terms.map(featureKey);
  const prefixes = keys.map(sharedPrefixOf);
  const mayContain = (text: string): boolean => prefixes.some((root) => text.includes(root));
  const spans = new Map<string, Span | undefined>();
  const find = (name: string): Span | undefined => getOrCreate(spans, name, () => findWords(name, keys));
  const spanIn = (fileName: string): Span | undefined => find(withoutExtension(fileName));
  const folderOf = (path: string): string | undefined => foldersAbove(path).find((folder) => find(nameOf(folder)));
  return { spanIn, mayContain, folderOf, isNamed: (path) => Boolean(spanIn(nameOf(path)) ?? folderOf(path)) };
}

const alphanumericPaths = cachedFor((files: readonly string[]) => files.map(alphanumeric));

function search(terms: readonly string[], files: readonly string[], history: History): Found {
  const matcher = nameMatcher(terms);
  // Splitting every path into words would be slow, and most cannot match.
  const texts = alphanumericPaths(files);
  const named = files.filter((path, at) => matcher.mayContain(texts[at] ?? '') && matcher.isNamed(path));
  const renamed = new Set(renamedFiles(files, named, history, matcher));
  return { matcher, renamed, own: [...named, ...renamed].filter((path) => !NO_GLOB_POSSIBLE.test(path)).sort() };
}

/** The files that the globs of `discoverGlobs` match. */
export function discoverFiles(terms: readonly string[], files: readonly string[], history: History): string[] {
  return search(terms, files, history).own;
}

/** `files` is sorted. No glob matches an existing file outside the feature. */
export function discoverGlobs(terms: readonly string[], files: readonly string[], history: History): string[] {
  const { matcher, renamed, own } = search(terms, files, history);
  const ownSet = new Set(own);
  const globs = new Set<string>();
  const folders = new Set<string>();
  const loose: string[] = [];
  for (const path of own) {
    const folder = renamed.has(path) ? wholeFolder(path, files, ownSet) : matcher.folderOf(path);
    if (folder !== undefined && !GLOB_SYNTAX.test(folder)) folders.add(folder);
    else if (renamed.has(path) || GLOB_SYNTAX.test(path)) globs.add(path);
    else loose.push(path);
  }
  // If every file is named exactly after the feature, as `api/user.go` and `db/user.go` are, no others are expected.
  const isBare = (path: string): boolean => {
    const span = matcher.spanIn(nameOf(path));
    return span?.start === 0 && span.end === withoutExtension(nameOf(path)).length;
  };
  return [
    ...folderGlobs([...folders], matcher),
    ...globs,
    ...(loose.every(isBare) ? loose : generalise(loose, files, matcher)),
  ].sort();
}

/** Where several folders under one top folder have the feature's name, one glob covers them and any future ones. */
function folderGlobs(folders: readonly string[], matcher: NameMatcher): string[] {
  const topFolderOf = (folder: string): string => foldersAbove(folder)[0] ?? '';
  return [...groupBy(folders, (folder) => `${topFolderOf(folder)}/${foldCase(nameOf(folder))}`).values()].flatMap(
    (alike) => {
      const [area, name] = [topFolderOf(alike[0] ?? ''), nameOf(alike[0] ?? '')];
      const recurs = alike.length > 1 && alike.every((folder) => nameOf(folder) === name) && matcher.spanIn(name);
      return recurs && /^[\w.-]+\/[\w-]+$/.test(`${area}/${name}`)
        ? `${area}/**/${name}/**`
        : alike.map((folder) => `${folder}/**`);
    },
  );
}

interface PatternMatches {
  /** The files whose own name matches the pattern as it is written. */
  readonly intended: readonly string[];
  /**
   * What a rule would also match, since rules ignore case and cover whole folders. A glob with any of these is not
   * used.
   */
  readonly unintended: readonly string[];
}

/** Undefined for a pattern that matches a name without the feature's word, anywhere in the tree. */
function matchFinder(files: readonly string[], matcher: NameMatcher): (pattern: string) => PatternMatches | undefined {
  const byName = new Map<string, string[]>();
  for (const path of files) for (const name of path.split('/')) getOrCreate(byName, name, () => []).push(path);
  const names = [...byName]
    .filter(([name]) => matcher.mayContain(alphanumeric(name)))
    .map(([name, paths]) => ({ name, folded: foldCase(name), paths }));
  const known = new Map<string, PatternMatches | undefined>();
  return (pattern) =>
    getOrCreate(known, pattern, () => {
      const [exact, anyCase] = [starPattern(pattern), starPattern(foldCase(pattern))];
      const hits = names.filter(({ folded }) => matchesWildcard(anyCase, folded));
      if (hits.some(({ name }) => !matcher.spanIn(name))) return undefined;
      const matched = [...new Set(hits.flatMap(({ paths }) => paths))].sort();
      const isIntended = (path: string): boolean => matchesWildcard(exact, nameOf(path));
      return { intended: matched.filter(isIntended), unintended: matched.filter((path) => !isIntended(path)) };
    });
}

/** A greedy set cover: for each file still left, picks the glob that matches it and the most others. */
function generalise(loose: readonly string[], files: readonly string[], matcher: NameMatcher): string[] {
  const matchesOf = matchFinder(files, matcher);
  const uncovered = new Set(loose);
  const chosen: { glob: string; matched: readonly string[] }[] = [];
  for (const path of uncovered) {
    const [folder, name] = [parentOf(path), nameOf(path)];
    let best = { glob: path, matched: [path] as readonly string[], gain: 0 };
    const consider = (glob: string, matched: readonly string[]): void => {
      const gain = matched.filter((each) => uncovered.has(each)).length;
      if (gain > best.gain) best = { glob, matched, gain };
    };
    for (const pattern of namePatterns(name, matcher.spanIn(name) as Span)) {
      const matches = matchesOf(pattern);
      if (!matches) continue;
      const step = (each: string): string | undefined => each.split('/')[folder === '' ? 0 : folder.split('/').length];
      const anyCase = starPattern(foldCase(pattern));
      const isBeside = (each: string): boolean => matchesWildcard(anyCase, foldCase(step(each) ?? ''));
      const here = filesIn(matches.intended, folder).filter(isBeside);
      const isFlat = here.every((each) => parentOf(each) === folder);
      const below = filesIn(matches.intended, folder);
      if (folder !== '' && below.includes(path) && filesIn(matches.unintended, folder).length === 0) {
        consider(`${folder}/**/${pattern}`, below);
      } else if (here.includes(path) && isFlat && !filesIn(matches.unintended, folder).some(isBeside)) {
        consider(joinPath(folder, pattern), here);
      }
      const area = foldersAbove(path).find((each) => filesIn(matches.unintended, each).length === 0);
      const inArea = area === undefined ? [] : filesIn(matches.intended, area);
      if (inArea.includes(path)) consider(`${area}/**/${pattern}`, inArea);
    }
    chosen.push(best);
    for (const each of best.matched) uncovered.delete(each);
  }
  // A later glob may match all that an earlier one did.
  const covered = new Set<string>();
  return chosen.reverse().flatMap(({ glob, matched }) => {
    const isNeeded = matched.some((each) => !covered.has(each));
    for (const each of matched) covered.add(each);
    return isNeeded ? glob : [];
  });
}

/**
 * Files that had the feature's name before a rename. If other files in the old place still have the name, the feature
 * was not renamed: the file left it, perhaps to become a shared helper.
 */
function renamedFiles(
  files: readonly string[],
  named: readonly string[],
  history: History,
  { folderOf, isNamed }: NameMatcher,
): string[] {
  const stillNamed = new Set(named.flatMap((path) => ['', ...foldersAbove(path)]));
  const renames = history.commits.flatMap((commit) => commit.renames ?? []);
  const followed = renames.filter(({ from, to }) => {
    if (!hasFile(files, to) || !isNamed(from) || isNamed(to)) return false;
    const folder = folderOf(from);
    // A route's parameter, such as `[userId]`, gets a new name without the feature getting one.
    if (folder !== undefined && (hasFolder(files, folder) || nameOf(folder).startsWith('['))) return false;
    const home = ['', ...foldersAbove(folder ?? from)].findLast((each) => hasFolder(files, each)) ?? '';
    return !stillNamed.has(home);
  });
  return [...new Set(followed.map(({ to }) => to))].sort();
}

/** A file's folder, if that has several files and all of them are chosen. */
function wholeFolder(path: string, files: readonly string[], chosen: ReadonlySet<string>): string | undefined {
  const folder = parentOf(path);
  const inside = filesIn(files, folder);
  return folder !== '' && inside.length > 1 && inside.every((each) => chosen.has(each)) ? folder : undefined;
}

/** A `*` goes only after a word this long, since `car*` would match `card`. */
const MIN_PREFIX = 4;
/** A `*` goes only before a word this long, since `*board` would match `dashboard`. */
const MIN_SUFFIX = 7;

/** Patterns for names like this one, which has a feature's word at the span. The widest comes first. */
function namePatterns(name: string, { start, end }: Span): string[] {
  const written = name.slice(start, end);
  const singular = [written.replace(/es$/i, ''), written.replace(/s$/i, '')].findLast(
    (each) => each !== written && featureKey(each) === featureKey(written),
  );
  const stem = singular ?? written;
  const [before, after] = [name.slice(0, start), name.slice(end)];
  const isSeparator = (char: string): boolean => /[-_. ]/.test(char);

  const lastChar = before.slice(-1);
  const starts = [...(stem.length >= MIN_SUFFIX ? ['*'] : []), isSeparator(lastChar) ? `*${lastChar}` : before];
  const next = after.slice(0, isSeparator(after.charAt(0)) ? 1 : wordsOf(after)[0]?.end);
  const ends = [...(stem.length >= MIN_PREFIX ? [`${stem}*`] : []), next === '' ? written : `${written}${next}*`];
  const patterns = ends.flatMap((ending) => starts.map((beginning) => beginning + ending));

  const extension = /\.\w+$/.exec(after)?.[0];
  const typed = extension ? patterns.filter((each) => !each.endsWith('.*')).map((each) => each + extension) : [];
  return [...patterns, ...typed].filter((each) => each.includes('*'));
}
