// Settles which coverage figures the rules follow and the lock keeps.

import type { Counts } from '../facts/coverage/report.ts';
import type { Facts } from '../facts/index.ts';
import { lockedFiguresToday } from '../facts/moved-figures.ts';
import type { Config } from '../project/config.ts';
import { LOCK_FILE, type LockedCoverage } from '../project/lock.ts';
import { PermsError } from '../util/errors.ts';
import { resolvePath } from '../util/paths.ts';
import { count, digits, percent, sample } from '../util/words.ts';
import { gradeAt, gradeOf, percentCovered, type Thresholds, thresholdsOf } from './grades.ts';

interface FigureChoices {
  readonly config: Config;
  readonly ownConfig: Config | undefined;
  readonly lockedCoverage: LockedCoverage | undefined;
  readonly isThresholdChanged: boolean;
  readonly acceptsDrop: boolean;
}

/** A report that lacks more than this share of the last one's files gets a warning. */
const SUSPECT_LOST_SHARE = 0.2;
/** A file that loses this many points has fallen. Code that is only imported often keeps a third of its lines covered. */
const FALL_POINTS = 25;
/** Falls are a collapse if there are this many, and they hit more than this share of the files that could fall. */
const COLLAPSES = [
  { files: 3, share: 0.5 },
  { files: 10, share: 0.2 },
];

/** How many points past a threshold a file has to go before its verdict changes. */
const HYSTERESIS_POINTS = 3;
/** Larger moves are recorded even where they change no verdict, so that the lock's figures stay roughly right. */
const MOST_IGNORED_POINTS = 10;

/**
 * A file keeps its locked figures while its coverage moves only a little, say from 81% to 79%, so that rules do not
 * flip back and forth. `steadied` lists the files that crossed a threshold and keep their grade all the same.
 */
function steadyCoverage(
  fresh: ReadonlyMap<string, Counts>,
  locked: LockedCoverage | undefined,
  thresholds: Thresholds,
): { coverage: LockedCoverage; steadied: string[] } {
  const coverage = new Map<string, readonly [number, number]>();
  const steadied: string[] = [];
  for (const [path, { covered, total }] of fresh) {
    const old = locked?.get(path);
    coverage.set(path, [covered, total]);
    if (!old?.[1] || total === 0 || Math.abs(total - old[1]) > Math.max(10, old[1] / 4)) continue;
    const [points, was] = [percentCovered(covered, total), gradeOf(old, thresholds)];
    const now = gradeAt(points, thresholds);
    const moved = Math.abs(points - percentCovered(...old));
    const isNear = [-HYSTERESIS_POINTS, HYSTERESIS_POINTS].some((shift) => gradeAt(points + shift, thresholds) === was);
    const isSteady =
      now === was
        ? moved <= MOST_IGNORED_POINTS
        : isNear && moved <= 2 * HYSTERESIS_POINTS && !(was === 'tested' && now === 'weak');
    if (!isSteady) continue;
    coverage.set(path, old);
    if (now !== was) steadied.push(path);
  }
  return { coverage, steadied };
}

/** How a report is so far below the lock that it is unlikely to be from all the tests, if it is. */
function collapseOf(
  fresh: ReadonlyMap<string, Counts>,
  locked: LockedCoverage,
  lost: readonly string[],
): string | undefined {
  const measured = [...locked].filter(([, [, total]]) => total > 0);
  if (lost.length > 1 && 2 * lost.length > measured.length)
    return `it lacks ${digits(lost.length)} of the ${count(measured.length, 'file')} that the last one measured (${sample(lost, 2)})`;
  const covered = measured.filter(([path, old]) => fresh.has(path) && percentCovered(...old) >= FALL_POINTS);
  const falls = covered
    .flatMap(([path, old]) => {
      const now = fresh.get(path);
      if (!now?.total) return [];
      const points = percentCovered(...old) - percentCovered(now.covered, now.total);
      return { points, text: `${path} from ${percent(...old)}% to ${percent(now.covered, now.total)}%` };
    })
    .filter(({ points }) => points >= FALL_POINTS)
    .sort((a, b) => b.points - a.points);
  if (!COLLAPSES.some(({ files, share }) => falls.length >= files && falls.length > share * covered.length))
    return undefined;
  return `${digits(falls.length)} of ${count(covered.length, 'covered file')} fell by ${FALL_POINTS} points or more, such as ${falls[0]?.text}`;
}

/**
 * The coverage that the rules follow. Only `--by-coverage` reads a report; otherwise it comes from the lock, so that
 * everyone gets the same rules. With `isThresholdChanged`, no file keeps its locked figures.
 */
export async function coverageFigures(
  { snapshot, coverage: measured }: Facts,
  { config: { byCoverage }, ownConfig, lockedCoverage: stored, isThresholdChanged, acceptsDrop }: FigureChoices,
): Promise<{ figures: LockedCoverage | undefined; warnings: string[] }> {
  // One person's own figures are in a lock that git does not track.
  const lockFile = ownConfig?.byCoverage ? undefined : LOCK_FILE;
  const locked = byCoverage && stored && (await lockedFiguresToday(snapshot, stored, lockFile));
  if (!measured) {
    if (!byCoverage || locked) return { figures: locked, warnings: [] };
    throw new PermsError(
      'the config asks for rules by coverage, but the lock has no figures',
      'run `perms init --by-coverage`',
    );
  }
  const warnings = [...measured.warnings];
  // Git lists a deleted file until the deletion is staged.
  const isLost = (path: string): boolean =>
    !measured.files.has(path) && snapshot.kindOf(resolvePath(snapshot.root, path)) !== undefined;
  const lost = [...(locked ?? [])].flatMap(([path, [, total]]) => (total > 0 && isLost(path) ? path : []));
  const collapse = locked && !acceptsDrop && collapseOf(measured.files, locked, lost);
  if (collapse) {
    throw new PermsError(
      `the coverage report looks partial, as from a run of only some tests: ${collapse}`,
      'nothing was written. Run all the tests and try again, or if the drop is real, run `perms init --by-coverage --accept-drop`',
    );
  }
  if (locked && lost.length > SUSPECT_LOST_SHARE * locked.size) {
    warnings.push(
      `This report measures much less than the last one: ${digits(lost.length)} of ${count(locked.size, 'file')} are no longer in it (${sample(lost, 2)}). They now ask, whether they were allowed or denied.${acceptsDrop ? '' : ' Is it from a partial test run?'}`,
    );
  }
  const { coverage, steadied } = steadyCoverage(
    measured.files,
    isThresholdChanged ? undefined : locked,
    thresholdsOf(byCoverage ?? {}),
  );
  if (steadied.length > 0)
    warnings.push(
      `${sample(steadied)} crossed a threshold by ${HYSTERESIS_POINTS} points or less, which changes no rule.`,
    );
  return { figures: coverage, warnings };
}
