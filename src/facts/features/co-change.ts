// What a feature's commits changed beside it.
import { getOrCreate } from '../../util/collections.ts';
import { routineKind } from '../file-kind.ts';
import type { Commit } from '../history.ts';

/** A commit of more files is a reformatting, an upgrade or a move, and says nothing of what belongs together. */
const BULK_FILES = 30;
/** A commit counts for half once the feature has had this many later ones. */
const HALF_LIFE = 40;

export interface CoChange {
  commits: number;
  /** The same commits, each counted by how much of it was the feature's and how recent it is. */
  weight: number;
}

/** Lockfiles and translations change with any work. */
export function isNoise(path: string): boolean {
  const kind = routineKind(path);
  return kind === 'lockfile' || kind === 'translation';
}

/** The files that tell what a commit was about: none for a bulk commit. */
export function tellingFiles({ files }: Commit): string[] {
  const telling = [...new Set(files)].filter((path) => !isNoise(path));
  return telling.length > BULK_FILES ? [] : telling;
}

export function coChanges(commits: readonly Commit[], own: ReadonlySet<string>): Map<string, CoChange> {
  const isOwn = (path: string): boolean => own.has(path);
  const changes = commits
    .filter(({ files }) => files.some(isOwn))
    .map(tellingFiles)
    .filter((files) => files.some(isOwn));
  const byPath = new Map<string, CoChange>();
  for (const [age, files] of changes.entries()) {
    const others = files.filter((path) => !isOwn(path));
    const weight = (1 - others.length / files.length) * 0.5 ** (age / HALF_LIFE);
    for (const path of others) {
      const change = getOrCreate(byPath, path, () => ({ commits: 0, weight: 0 }));
      change.commits++;
      change.weight += weight;
    }
  }
  return byPath;
}
