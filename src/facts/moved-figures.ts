// Keeps coverage figures with their files through renames, whether the figures come from the lock or from a report.
import type { Snapshot } from '../model/snapshot.ts';
import { commitThatWrote } from '../repo/git.ts';
import { hasFile } from '../repo/listing.ts';
import { withChanges } from '../repo/overlay.ts';
import { type Follow, readRenames } from '../repo/renames.ts';
import { sumOf } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { measureCoverage } from './coverage/measure.ts';

type Measurement = Awaited<ReturnType<typeof measureCoverage>>;
type Locked = readonly [covered: number, total: number];

/** The figures of the files that still exist, under today's names. Of two for one file, the lower counts. */
function movedFigures<Figure>(
  { files }: Snapshot,
  figures: ReadonlyMap<string, Figure>,
  follow: Follow,
  shareOf: (figure: Figure) => number,
): Map<string, Figure> {
  const moved = new Map<string, Figure>();
  for (const [old, figure] of figures) {
    const path = follow(old) ?? old;
    const other = moved.get(path);
    if (hasFile(files, path) && (!other || shareOf(figure) < shareOf(other))) moved.set(path, figure);
  }
  return moved;
}

/**
 * The lock's figures under today's names. A path that still exists is followed only from the commit that wrote
 * `lockFile`. A missing one is looked for further back, since a rebase can put an older lock on top of a rename.
 */
export async function lockedFiguresToday(
  snapshot: Snapshot,
  figures: ReadonlyMap<string, Locked>,
  lockFile: string | undefined,
): Promise<ReadonlyMap<string, Locked>> {
  const isGone = (path: string): boolean => !hasFile(snapshot.files, path);
  const base = lockFile && (await commitThatWrote(snapshot.root, lockFile));
  const isAnyGone = [...figures.keys()].some(isGone);
  if (!base && !isAnyGone) return figures;
  const { sinceBase, ofLast } = await readRenames(snapshot.root, base, isAnyGone);
  const follow: Follow = (path) => sinceBase(path) ?? (isGone(path) ? ofLast(path) : undefined);
  return movedFigures(snapshot, figures, follow, ([covered, total]) => (total ? covered / total : 1));
}

/** As `measureCoverage`. A report that was made before a rename is read again, as if the old paths were still there. */
export async function measureAcrossRenames(
  snapshot: Snapshot,
  reports: readonly string[] | undefined,
  onProgress?: (text: string) => void,
): Promise<Measurement> {
  const plain = await measureCoverage(snapshot, reports, onProgress).catch((error: unknown) => {
    // It may be that every path has moved.
    if (error instanceof PermsError) return error;
    throw error;
  });
  const isRead = !(plain instanceof PermsError);
  if (isRead && plain.reports.every(({ unmapped }) => unmapped.length === 0)) return plain;

  const { ofLast, oldPaths } = await readRenames(snapshot.root, undefined, true);
  const follow: Follow = (path) => (hasFile(snapshot.files, path) ? undefined : ofLast(path));
  const vacated = oldPaths.filter((path) => hasFile(snapshot.files, follow(path) ?? ''));
  const unmappedNames = new Set(isRead ? plain.reports.flatMap(({ unmapped }) => unmapped.map(reportedName)) : []);
  if (!vacated.some((path) => !isRead || unmappedNames.has(reportedName(path)))) {
    if (isRead) return plain;
    throw plain;
  }
  const earlier = withChanges(snapshot, new Map(vacated.map((path) => [path, ''])));
  const stale = await measureCoverage(earlier, reports, onProgress);
  const mappedIn = (measurement: Measurement): number => sumOf(measurement.reports, ({ mapped }) => mapped);
  // The old paths can also make a name ambiguous.
  if (isRead && mappedIn(stale) <= mappedIn(plain)) return plain;
  const files = movedFigures(snapshot, stale.files, follow, ({ covered, total }) => (total ? covered / total : 1));
  return { ...stale, files };
}

function reportedName(path: string): string {
  return path.replace(/.*[\\/]/s, '').toLowerCase();
}
