// Finds a feature from whole words in paths, and spells it as config globs that its new files match too.
import { foldCase, matchesWildcard, starPattern } from '../../patterns/wildcard.ts';
import { filesIn, hasFile, hasFolder } from '../../repo/listing.ts';
import { cachedFor, getOrCreate, groupBy } from '../../util/collections.ts';
import { foldersAbove, joinPath, nameOf, parentOf } from '../../util/paths.ts';
import type { History } from '../history.ts';
import { featureKey, findWords, rootOf, type Span, squashed, withoutExtension, wordsOf } from './words.ts';

/** A glob would read these as syntax, so a path that has one is named file by file. */
const SYNTAX = /^~(?:\/|$)|[*\\]|\{.*(?:,|\.\.).*\}/s;
/** No config glob can name such a path. */
const UNSPELLABLE = /^[!\s]|\s$/;

interface FeatureNaming extends Naming {
  spanIn(fileName: string): Span | undefined;
  /** A quick test of squashed text, which every name with the feature's word passes. */
  mayHold(text: string): boolean;
}

interface Found {
  readonly naming: FeatureNaming;
  readonly own: string[];
  /** Those of `own` that have lost the name. */
  readonly renamed: ReadonlySet<string>;
}

function namingOf(terms: readonly string[]): FeatureNaming {
  const keys = terms.map(featureKey);
  const roots = keys.map(rootOf);
  const mayHold = (text: string): boolean => roots.some((root) => text.includes(root));
  const spans = new Map<string, Span | undefined>();
  const find = (name: string): Span | undefined => getOrCreate(spans, name, () => findWords(name, keys));
  const spanIn = (fileName: string): Span | undefined => find(withoutExtension(fileName));
  const folderOf = (path: string): string | undefined => foldersAbove(path).find((folder) => find(nameOf(folder)));
  return { spanIn, mayHold, folderOf, isNamed: (path) => Boolean(spanIn(nameOf(path)) ?? folderOf(path)) };
}

const squashedPaths = cachedFor((files: readonly string[]) => files.map(squashed));

function search(terms: readonly string[], files: readonly string[], history: History): Found {
  const naming = namingOf(terms);
  // Splitting every path into words would be slow, and most cannot match.
  const texts = squashedPaths(files);
  const named = files.filter((path, at) => naming.mayHold(texts[at] ?? '') && naming.isNamed(path));
  const renamed = new Set(renamedFiles(files, named, history, naming));
  return { naming, renamed, own: [...named, ...renamed].filter((path) => !UNSPELLABLE.test(path)).sort() };
}

/** The files that `discoverGlobs` stands for. */
export function discoverFiles(terms: readonly string[], files: readonly string[], history: History): string[] {
  return search(terms, files, history).own;
}

/** `files` is sorted. No glob takes an existing file outside the feature. */
export function discoverGlobs(terms: readonly string[], files: readonly string[], history: History): string[] {
  const { naming, renamed, own } = search(terms, files, history);
  const ownSet = new Set(own);
  const globs = new Set<string>();
  const folders = new Set<string>();
  const loose: string[] = [];
  for (const path of own) {
    const folder = renamed.has(path) ? wholeFolder(path, files, ownSet) : naming.folderOf(path);
    if (folder !== undefined && !SYNTAX.test(folder)) folders.add(folder);
    else if (renamed.has(path) || SYNTAX.test(path)) globs.add(path);
    else loose.push(path);
  }
  // One file a layer, named just after the feature, is a convention that leaves no room for more.
  const isBare = (path: string): boolean => {
    const span = naming.spanIn(nameOf(path));
    return span?.start === 0 && span.end === withoutExtension(nameOf(path)).length;
  };
  return [
    ...folderGlobs([...folders], naming),
    ...globs,
    ...(loose.every(isBare) ? loose : generalise(loose, files, naming)),
  ].sort();
}

/** A folder name that a feature uses in several places of one area will come back when the code moves or grows. */
function folderGlobs(folders: readonly string[], naming: FeatureNaming): string[] {
  const areaOf = (folder: string): string => foldersAbove(folder)[0] ?? '';
  return [...groupBy(folders, (folder) => `${areaOf(folder)}/${foldCase(nameOf(folder))}`).values()].flatMap(
    (alike) => {
      const [area, name] = [areaOf(alike[0] ?? ''), nameOf(alike[0] ?? '')];
      const recurs = alike.length > 1 && alike.every((folder) => nameOf(folder) === name) && naming.spanIn(name);
      return recurs && /^[\w.-]+\/[\w-]+$/.test(`${area}/${name}`)
        ? `${area}/**/${name}/**`
        : alike.map((folder) => `${folder}/**`);
    },
  );
}

interface Reach {
  /** The files whose own name matches the pattern as it is written. */
  readonly meant: readonly string[];
  /** What a rule takes besides, since it ignores case and takes whole folders. A glob with any is not kept as a rule. */
  readonly besides: readonly string[];
}

/** Undefined for a pattern that matches a name without the feature's word, anywhere in the tree. */
function reachFinder(files: readonly string[], naming: FeatureNaming): (pattern: string) => Reach | undefined {
  const byName = new Map<string, string[]>();
  for (const path of files) for (const name of path.split('/')) getOrCreate(byName, name, () => []).push(path);
  const names = [...byName]
    .filter(([name]) => naming.mayHold(squashed(name)))
    .map(([name, paths]) => ({ name, folded: foldCase(name), paths }));
  const known = new Map<string, Reach | undefined>();
  return (pattern) =>
    getOrCreate(known, pattern, () => {
      const [exact, anyCase] = [starPattern(pattern), starPattern(foldCase(pattern))];
      const pieces = foldCase(pattern).split('*');
      const hits = names.filter(
        ({ folded }) =>
          folded.startsWith(pieces[0] ?? '') &&
          pieces.every((piece) => folded.includes(piece)) &&
          matchesWildcard(anyCase, folded),
      );
      if (hits.some(({ name }) => !naming.spanIn(name))) return undefined;
      const taken = [...new Set(hits.flatMap(({ paths }) => paths))].sort();
      const isMeant = (path: string): boolean => matchesWildcard(exact, nameOf(path));
      return { meant: taken.filter(isMeant), besides: taken.filter((path) => !isMeant(path)) };
    });
}

/** For each file that is still left, the glob that takes most of the others with it. */
function generalise(loose: readonly string[], files: readonly string[], naming: FeatureNaming): string[] {
  const reachOf = reachFinder(files, naming);
  const left = new Set(loose);
  const chosen: { glob: string; taken: readonly string[] }[] = [];
  for (const path of left) {
    const [folder, name] = [parentOf(path), nameOf(path)];
    let best = { glob: path, taken: [path] as readonly string[], gain: 0 };
    const consider = (glob: string, taken: readonly string[]): void => {
      const gain = taken.filter((each) => left.has(each)).length;
      if (gain > best.gain) best = { glob, taken, gain };
    };
    for (const pattern of namePatterns(name, naming.spanIn(name) as Span)) {
      const reach = reachOf(pattern);
      if (!reach) continue;
      const step = (each: string): string | undefined => each.split('/')[folder === '' ? 0 : folder.split('/').length];
      const anyCase = starPattern(foldCase(pattern));
      const isBeside = (each: string): boolean => matchesWildcard(anyCase, foldCase(step(each) ?? ''));
      const here = filesIn(reach.meant, folder).filter(isBeside);
      const isFlat = here.every((each) => parentOf(each) === folder);
      const below = filesIn(reach.meant, folder);
      if (folder !== '' && below.includes(path) && filesIn(reach.besides, folder).length === 0) {
        consider(`${folder}/**/${pattern}`, below);
      } else if (here.includes(path) && isFlat && !filesIn(reach.besides, folder).some(isBeside)) {
        consider(joinPath(folder, pattern), here);
      }
      const area = foldersAbove(path).find((each) => filesIn(reach.besides, each).length === 0);
      const inArea = area === undefined ? [] : filesIn(reach.meant, area);
      if (inArea.includes(path)) consider(`${area}/**/${pattern}`, inArea);
    }
    chosen.push(best);
    for (const each of best.taken) left.delete(each);
  }
  // A later glob may take all that an earlier one did.
  const covered = new Set<string>();
  return chosen.reverse().flatMap(({ glob, taken }) => {
    const isNeeded = taken.some((each) => !covered.has(each));
    for (const each of taken) covered.add(each);
    return isNeeded ? glob : [];
  });
}

export interface Naming {
  /** The outermost folder of the path that is named after the feature. */
  folderOf(path: string): string | undefined;
  isNamed(path: string): boolean;
}

/**
 * Files that had the feature's name until it was renamed. Where the name lives on in the old place, the file has left
 * the feature instead, as one does that becomes a shared helper.
 */
export function renamedFiles(
  files: readonly string[],
  named: readonly string[],
  history: History,
  { folderOf, isNamed }: Naming,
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

/** The folder that a file shares only with other chosen files, if it has company there. */
export function wholeFolder(path: string, files: readonly string[], chosen: ReadonlySet<string>): string | undefined {
  const folder = parentOf(path);
  const inside = filesIn(files, folder);
  return folder !== '' && inside.length > 1 && inside.every((each) => chosen.has(each)) ? folder : undefined;
}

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
