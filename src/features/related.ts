// The shared files that work on a feature tends to need: routes, schemas, registries.
import type { Snapshot } from '../core/snapshot.ts';
import { count } from '../core/words.ts';
import type { History } from '../repo/history.ts';
import { tellingFiles } from './backtest.ts';

export interface RelatedFile {
  readonly path: string;
  readonly evidence: string;
  /** The commits that changed it together with the feature. */
  readonly commits: number;
  /** The lines of its text that name the feature. */
  readonly mentions: number;
}

export async function relatedFiles(
  snapshot: Snapshot,
  history: History,
  own: ReadonlySet<string>,
  isEligible: (path: string) => boolean,
): Promise<RelatedFile[]> {
  const counts = new Map<string, number>();
  const together = history.commits.filter(({ files }) => files.some((path) => own.has(path))).flatMap(tellingFiles);
  for (const path of together) counts.set(path, (counts.get(path) ?? 0) + 1);
  return snapshot.files
    .map((path) => ({ path, commits: counts.get(path) ?? 0, mentions: 0 }))
    .filter(({ path, commits }) => commits > 1 && !own.has(path) && isEligible(path))
    .sort((a, b) => b.commits - a.commits)
    .slice(0, 15)
    .map((file) => ({ ...file, evidence: `changed with it in ${count(file.commits, 'commit')}` }));
}
