// The shared files that work on a feature tends to need: routes, schemas, registries.

import type { Snapshot } from '../../model/snapshot.ts';
import { compareText } from '../../util/collections.ts';
import { count } from '../../util/words.ts';
import { type FileKind, fileKinds, routineKind } from '../file-kind.ts';
import type { History } from '../history.ts';
import { coChanges, isNoise } from './co-change.ts';
import { findMentions } from './mentions.ts';

export interface RelatedFile {
  readonly path: string;
  readonly evidence: string;
  /** The commits that changed it together with the feature. */
  readonly commits: number;
  /** The lines of its text that name the feature. */
  readonly mentions: number;
}

const MOST_RELATED = 15;
/** Once may be chance. */
const LEAST_COMMITS = 2;
/** Generated code and prose repeat a name often, and are seldom where the work is. */
const MENTION_WORTH: Record<FileKind, number> = { source: 1, test: 0.6, other: 0.6, generated: 0.2, vendored: 0 };
const PROSE_WORTH = 0.3;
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
