// Ranks the files that lack tests by the past work that testing them would free.
import { PROGRAM_EXTENSIONS } from '../catalog/file-kinds.ts';
import { extensionOf, nameOf } from '../util/paths.ts';
import { type GradedFile, lacksTests } from './grades.ts';

export interface FileToTest {
  readonly path: string;
  /** Absent where no report measures the file. `needed` more lines would bring it to the threshold for an allow. */
  readonly lines?: { readonly covered: number; readonly total: number; readonly needed: number } | undefined;
  /** How many past commits it would have held up. */
  readonly commits: number;
  /** How many more would run unattended, once the files ranked above it are tested too. */
  readonly frees: number;
}

/** Files that set up a tool or start a server, which nobody writes tests for. */
const SETUP_NAME = /^\.|\.(config|conf|setup)\.\w+$|^(manage|setup|conf|[aw]sgi|noxfile)\.py$|^(gulp|grunt)file\./i;

/** A commit that needs more files tested is a sweep, which says little about any of them and is slow to score. */
const MOST_FILES_PER_COMMIT = 10;

export function isWorthTesting(file: GradedFile): boolean {
  const name = nameOf(file.path);
  const isProgram = file.grade !== 'unmeasured' || PROGRAM_EXTENSIONS.has(extensionOf(name));
  return lacksTests(file) && isProgram && !file.fixed && file.isWritten && !SETUP_NAME.test(name);
}

function linesOf({ covered, total }: GradedFile, allowAt: number): FileToTest['lines'] {
  return total > 0 ? { covered, total, needed: Math.ceil((allowAt * total) / 100) - covered } : undefined;
}

/**
 * Picks, again and again, the remedy that clears most of `needs`. A need with several remedies counts in part for each,
 * so that two files which always change together are found. Of equals, the first in `remedies` wins.
 */
export function mostFreeingFirst(needs: readonly ReadonlySet<string>[], remedies: readonly string[]): string[] {
  const places = new Map(remedies.map((remedy, place) => [remedy, place]));
  const left = needs.filter(({ size }) => size <= MOST_FILES_PER_COMMIT).map((need) => new Set(need));
  const picked = new Set<string>();
  for (;;) {
    const scores = new Map<string, number>();
    for (const need of left) for (const each of need) scores.set(each, (scores.get(each) ?? 0) + 1 / need.size ** 2);
    const [winner] =
      [...scores].sort(([a, x], [b, y]) => y - x || (places.get(a) ?? 0) - (places.get(b) ?? 0))[0] ?? [];
    if (winner === undefined) return [...new Set([...picked, ...remedies])];
    picked.add(winner);
    for (const need of left) need.delete(winner);
  }
}

/** For each remedy in turn, how many needs it is the last one of. */
export function freedBy(needs: readonly ReadonlySet<string>[], remedies: readonly string[]): number[] {
  const places = new Map(remedies.map((remedy, place) => [remedy, place]));
  const frees = remedies.map(() => 0);
  for (const need of needs) {
    const last = [...need].reduce((most, each) => Math.max(most, places.get(each) ?? 0), 0);
    frees[last] = (frees[last] ?? 0) + 1;
  }
  return frees;
}

/**
 * `stopped` has, for each past commit that would not have run unattended, the files that held it up. Files that free
 * equally much go by the commits that they held up, and then by the fewest lines to cover.
 */
export function rankFilesToTest(
  candidates: readonly GradedFile[],
  stopped: readonly (readonly GradedFile[])[],
  allowAt: number,
): FileToTest[] {
  const files = new Map(candidates.map((file) => [file.path, { lines: linesOf(file, allowAt), commits: 0 }]));
  const heldUp = stopped.map((commit) => new Set(commit.map(({ path }) => path)));
  for (const file of heldUp.flatMap((paths) => [...paths].flatMap((path) => files.get(path) ?? []))) file.commits++;
  const effort = (lines: FileToTest['lines']): number => lines?.needed ?? Number.MAX_SAFE_INTEGER;
  const inOrder = [...files].sort(([, a], [, b]) => b.commits - a.commits || effort(a.lines) - effort(b.lines));
  // No test frees a commit that also edits, say, a migration.
  const needs = heldUp.filter((paths) => [...paths].every((path) => files.has(path)));
  const ranked = mostFreeingFirst(
    needs,
    inOrder.map(([path]) => path),
  );
  const frees = freedBy(needs, ranked);
  return ranked.map((path, place) => ({ path, commits: 0, ...files.get(path), frees: frees[place] ?? 0 }));
}
