// `--by-commits`: guesses where a repetitive job edits, from the commits of one sample of it. If the sample added
// `locales/fr.json`, the next round probably needs `locales/*.json`.
import type { Snapshot } from '../model/snapshot.ts';
import { patternMatcher } from '../patterns/path-pattern.ts';
import { filesIn, hasFile } from '../repo/listing.ts';
import { changesOf } from '../repo/range.ts';
import { groupBy } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { foldersAbove, nameOf, parentOf } from '../util/paths.ts';
import { count, percent, sample } from '../util/words.ts';

/** A pattern may match this many existing files for each one of them that the sample touched. */
const MOST_PER_TOUCHED = 5;
/** Only a glob lets the next round add a file, so where the sample added one, a glob may always match this many. */
const MOST_FOR_NEW_FILE = 10;
const LARGE_SHARE = 0.1;
const FEW_FILES = 20;
const GLOB_SYNTAX = /[*?{}\\]|^[!~\s]/;

/** `.test.ts` for `cart.test.ts`, and `_test.go` for `cart_test.go`. */
function suffixOf(path: string): string | undefined {
  return /(?<=.)(?:[._](?:test|spec|stories))?\.[^.]+$/.exec(nameOf(path))?.[0];
}

export async function globsOfRange(
  snapshot: Snapshot,
  range: string,
): Promise<{ globs: string[]; commits: number; warnings: string[] }> {
  const { commits, files: changed, warnings: rangeWarnings } = await changesOf(snapshot.root, range);
  const warnings = [...rangeWarnings];
  const all = snapshot.files;
  const unmatched = new Set([...changed.keys()].sort());
  const isNew = (path: string): boolean => changed.get(path)?.isNew === true;
  const globs = new Set<string>();
  const allowed = new Set<string>();
  const tooWide = new Set<string>();

  /** Adds the glob `folder/rest`, unless it would allow many more files than the sample touched there. */
  function widen(folder: string, rest: string, paths: readonly string[]): void {
    const glob = `${folder}/${rest}`;
    if (GLOB_SYNTAX.test(folder) || /[?{}\\]/.test(rest) || paths.some((path) => path.includes('*'))) return;
    const matched = filesIn(all, folder).filter(patternMatcher(glob));
    if (matched.length === 0) return;
    if (matched.length > Math.max(MOST_PER_TOUCHED * paths.length, paths.some(isNew) ? MOST_FOR_NEW_FILE : 0)) {
      if (paths.some(isNew)) tooWide.add(`${glob} (${count(matched.length, 'file')})`);
      return;
    }
    globs.add(glob);
    for (const path of matched) allowed.add(path);
    for (const path of paths) unmatched.delete(path);
  }

  // The root is never widened, since it contains the settings of every tool.
  const below = groupBy(
    [...unmatched].flatMap((path) =>
      foldersAbove(path)
        .filter(Boolean)
        .map((folder) => ({ folder, path })),
    ),
    ({ folder }) => folder,
  );
  const hasDirectChild = (paths: readonly string[], folder: string): boolean =>
    paths.some((path) => parentOf(path) === folder);
  for (const [folder, members] of [...below].sort(([a], [b]) => a.length - b.length)) {
    const paths = members.map(({ path }) => path).filter((path) => unmatched.has(path));
    const existing = filesIn(all, folder);
    if (!hasDirectChild(paths, folder) || existing.length === 0) continue;
    const parent = parentOf(folder);
    // The sample made this folder, so the next round makes one like it beside it.
    if (parent !== '' && existing.every(isNew)) {
      for (const path of paths) {
        const rest = `*${path.slice(folder.length)}`;
        if (filesIn(all, parent).filter(patternMatcher(`${parent}/${rest}`)).length > 1) widen(parent, rest, [path]);
      }
    }
    const touched = existing.filter((path) => changed.has(path)).length;
    if (paths.some((path) => unmatched.has(path)) && touched >= 2 && 2 * touched >= existing.length)
      widen(folder, '**', paths);
  }
  for (const paths of groupBy(unmatched, (path) => `${parentOf(path)}/${suffixOf(path)}`).values()) {
    const [folder, ending] = [parentOf(paths[0] ?? ''), suffixOf(paths[0] ?? '')];
    if (folder !== '' && ending && (paths.length >= 2 || paths.some(isNew))) widen(folder, `*${ending}`, paths);
  }

  const rest = [...unmatched].filter((path) => !allowed.has(path));
  const gone = rest.filter((path) => !hasFile(all, path));
  const unnameable = rest.filter((path) => /^[!\s]|\s$/.test(path));
  for (const path of rest.filter((each) => hasFile(all, each) && !unnameable.includes(each))) {
    globs.add(path);
    allowed.add(path);
  }
  if (globs.size === 0) {
    throw changed.size === 0
      ? new PermsError(`${range} changes no file`)
      : new PermsError(
          `none of the files that ${range} changed is here: ${sample(rest)}`,
          'check out a branch that has them',
        );
  }
  if (gone.length > 0) warnings.push(`Left out of the sample, since this checkout lacks them: ${sample(gone)}.`);
  if (unnameable.length > 0)
    warnings.push(`Left out of the sample, since no glob can name them: ${sample(unnameable)}.`);
  if (tooWide.size > 0)
    warnings.push(
      `The sample added files, but new ones like them will ask, since ${sample([...tooWide])} would open too much. To allow that, add it to "byCommits.paths" in the config.`,
    );
  if (allowed.size > Math.max(FEW_FILES, LARGE_SHARE * all.length)) {
    warnings.push(
      `The places of ${range} take ${percent(allowed.size, all.length)}% of the repository (${count(allowed.size, 'file')}). If that is more than you mean, narrow "byCommits.paths" in the config.`,
    );
  }
  return { globs: [...globs].sort(), commits, warnings };
}
