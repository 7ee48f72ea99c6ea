// Ranks the shared files that work on a feature tends to need, such as routes and schemas. The evidence is commits that
// changed both, and lines that mention the feature.
import type { Snapshot } from '../../model/snapshot.ts';
import { gitFields } from '../../repo/git.ts';
import { compareText, getOrCreate, groupBy } from '../../util/collections.ts';
import { count } from '../../util/words.ts';
import { type FileKind, fileKinds, routineKind, textOrEmpty } from '../file-kind.ts';
import type { History } from '../history.ts';
import { coChanges, isNoise } from './backtest.ts';
import { featureKey, findWords, withoutExtension, wordsOf } from './words.ts';

export interface RelatedFile {
  readonly path: string;
  readonly evidence: string;
  /** The commits that changed it together with the feature. */
  readonly commits: number;
  /** The lines of its text that name the feature. */
  readonly mentions: number;
}

const MOST_RELATED = 15;
/** One shared commit may be a coincidence. */
const LEAST_COMMITS = 2;
/** Generated code and prose repeat a name often, and are seldom where the work is. */
const MENTION_WORTH: Record<FileKind, number> = { source: 1, test: 0.6, other: 0.6, generated: 0.2, vendored: 0 };
const PROSE_WORTH = 0.3;
/** The weight of shared commits against mentions. It was chosen with `bench/features-backtest.js`. */
const HISTORY_WORTH = 4;

/** The best first. A file needs two commits with the feature, or to name it. */
export async function relatedFiles(
  snapshot: Snapshot,
  history: History,
  own: ReadonlySet<string>,
  isEligible: (path: string) => boolean,
): Promise<RelatedFile[]> {
  const kindOf = await fileKinds(snapshot);
  const byPath = coChanges(history.commits, own);
  const isCandidate = (path: string): boolean =>
    !own.has(path) && !isNoise(path) && kindOf(path) !== 'vendored' && isEligible(path);
  const worthOf = (path: string): number => (routineKind(path) ? PROSE_WORTH : MENTION_WORTH[kindOf(path)]);
  const mentions = await findMentions(snapshot, own, (path) =>
    isCandidate(path) ? worthOf(path) + (byPath.get(path)?.commits ?? 0) : undefined,
  );

  const scored = snapshot.files.flatMap((path) => {
    const { commits = 0, weight = 0 } = byPath.get(path) ?? {};
    const { lines = 0, outOf = 1, name } = mentions.get(path) ?? {};
    if ((lines === 0 && commits < LEAST_COMMITS) || !isCandidate(path)) return [];
    const evidence = [
      commits > 0 && count(commits, 'shared commit'),
      lines > 0 && `names it on ${count(lines, 'line')} (${name})`,
    ];
    // Logarithms, so that both kinds of evidence together beat a lot of one.
    const score = HISTORY_WORTH * Math.log1p(weight) + worthOf(path) * (Math.log1p(lines) + Math.sqrt(lines / outOf));
    return { score, file: { path, evidence: evidence.filter(Boolean).join('; '), commits, mentions: lines } };
  });
  return scored
    .sort((a, b) => b.score - a.score || compareText(a.file.path, b.file.path))
    .slice(0, MOST_RELATED)
    .map(({ file }) => file);
}

interface Mentions {
  /** How many lines name the feature, and how many there are. */
  readonly lines: number;
  readonly outOf: number;
  /** The name that the file uses most, as it is written there. */
  readonly name: string;
}

/** A name is the feature's if at least this share of the paths that contain it belong to the feature… */
const OWNED_SHARE = 2 / 3;
/** …and at least this share of the feature's paths contain it and no better name. */
const MIN_PATH_SHARE = 0.1;
/** A common word is in too many files to read them all, so the likeliest are read first. */
const MOST_FILES_READ = 2000;
/** A longer line is minified code or data. */
const LONGEST_LINE = 1000;

/** Each word and each pair of neighbours, by its key. */
function namesIn(text: string): Map<string, string[]> {
  const words = wordsOf(text).map((word) => word.text);
  const runs = words.flatMap((word, at) => (at === 0 ? [[word]] : [[word], words.slice(at - 1, at + 1)]));
  return new Map(runs.map((run) => [featureKey(run.join('-')), run]));
}

/** The text to search for, which all spellings of a name contain: `categor` for `categories` and `Category`. */
function needlesOf(key: string, words: readonly string[]): string[] {
  const [first = ''] = words;
  const word = words.length > 1 ? first : key;
  const stem = word.length > 4 ? word.replace(/(?:ies|ie|y|e)$/, '') : word;
  return first.includes(stem) ? [stem] : [stem, first];
}

/** Far quicker than splitting a text into words. */
function containsAny(text: string, needles: readonly string[]): boolean {
  const lower = text.toLowerCase();
  return needles.some((needle) => lower.includes(needle));
}

/**
 * The names that the feature's paths use, each with its search texts. A team's label for it may not appear in the code.
 */
function ownNames(files: readonly string[], own: ReadonlySet<string>): Map<string, string[]> {
  const bySegment = new Map<string, Map<string, string[]>>();
  const namesOfPath = (path: string, needles = ['']): Map<string, string[]> => {
    const segments = path
      .split('/')
      .filter((each) => containsAny(each, needles))
      .map(withoutExtension);
    return new Map(segments.flatMap((segment) => [...getOrCreate(bySegment, segment, () => namesIn(segment))]));
  };
  const names = new Map<string, { words: string[]; paths: string[]; others: number }>();
  for (const path of own) {
    for (const [key, words] of namesOfPath(path)) {
      const name = getOrCreate(names, key, () => ({ words, paths: [], others: 0 }));
      name.paths.push(path);
      if (words.length > name.words.length) name.words = words;
    }
  }
  for (const [key, { paths }] of names) if (paths.length < MIN_PATH_SHARE * own.size) names.delete(key);
  const needles = [...new Set([...names].flatMap(([key, { words }]) => needlesOf(key, words)))];
  for (const path of files.filter((each) => !own.has(each))) {
    for (const key of namesOfPath(path, needles).keys()) {
      const name = names.get(key);
      if (name) name.others++;
    }
  }
  const ranked = [...names]
    .filter(([key, { paths, others }]) => /\p{L}./u.test(key) && paths.length >= OWNED_SHARE * (paths.length + others))
    .sort(([a, x], [b, y]) => y.paths.length - x.paths.length || a.length - b.length || compareText(a, b));
  const covered = new Set<string>();
  const chosen = new Map<string, string[]>();
  for (const [key, { words, paths }] of ranked) {
    if (paths.filter((path) => !covered.has(path)).length < MIN_PATH_SHARE * own.size) continue;
    for (const path of paths) covered.add(path);
    chosen.set(key, needlesOf(key, words));
  }
  return chosen;
}

/** `rank` picks the files to read: the highest go first where there are too many, and undefined ones never. */
async function findMentions(
  snapshot: Snapshot,
  own: ReadonlySet<string>,
  rank: (path: string) => number | undefined,
): Promise<Map<string, Mentions>> {
  const names = ownNames(snapshot.files, own);
  const found = new Map<string, Mentions>();
  if (names.size === 0) return found;
  const needles = [...new Set([...names.values()].flat())];
  const options = ['--untracked', '--no-recurse-submodules', '--no-color', '-l', '-z', '-I', '-i', '-F'];
  const paths = await gitFields(snapshot.root, ['grep', ...options, ...needles.flatMap((each) => ['-e', each])]);
  const candidates = paths
    .flatMap((path) => {
      const priority = rank(path);
      return priority === undefined ? [] : { path, priority };
    })
    .sort((a, b) => b.priority - a.priority);

  const hasNeedle = (text: string): boolean => containsAny(text, needles);
  const known = new Map<string, boolean>();
  const isNaming = (token: string): boolean =>
    getOrCreate(known, token, () => hasNeedle(token) && findWords(token, [...names.keys()]) !== undefined);
  for (const { path } of candidates.slice(0, MOST_FILES_READ)) {
    const lines = (await textOrEmpty(snapshot, path)).split('\n').filter((line) => line.trim() !== '');
    const naming = lines
      .filter((line) => line.length <= LONGEST_LINE && hasNeedle(line))
      .map((line) => (line.match(/[\p{L}\p{M}\p{N}_-]+/gu) ?? []).filter(isNaming))
      .filter((tokens) => tokens.length > 0);
    const [commonest] = [...groupBy(naming.flat(), (token) => token)].sort((a, b) => b[1].length - a[1].length);
    if (commonest) found.set(path, { lines: naming.length, outOf: lines.length, name: commonest[0] });
  }
  return found;
}
