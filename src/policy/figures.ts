// Settles which coverage figures the rules follow and the lock keeps.

import type { Counts } from '../facts/coverage/report.ts';
import type { Facts } from '../facts/index.ts';
import type { Config } from '../project/config.ts';
import type { LockedCoverage } from '../project/lock.ts';
import { hasFile } from '../repo/listing.ts';
import { PermsError } from '../util/errors.ts';
import { count, digits, sample } from '../util/words.ts';
import { gradeAt, gradeOf, percentCovered, type Thresholds, thresholdsOf } from './grades.ts';

interface FigureChoices {
  readonly config: Config;
  readonly lockedCoverage: LockedCoverage | undefined;
  readonly isThresholdChanged: boolean;
  readonly acceptsDrop: boolean;
}

/** A report that measures less than this share of what the last one did is probably partial. */
const PARTIAL_REPORT_SHARE = 0.8;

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

/**
 * The coverage that the rules follow. Only `--by-coverage` reads a report; otherwise it comes from the lock, so that
 * everyone gets the same rules. With `isThresholdChanged`, no file keeps its locked figures.
 */
export async function coverageFigures(
  { snapshot, coverage: measured }: Facts,
  { config: { byCoverage }, lockedCoverage: stored, isThresholdChanged }: FigureChoices,
): Promise<{ figures: LockedCoverage | undefined; warnings: string[] }> {
  const locked = stored && new Map([...stored].filter(([path]) => hasFile(snapshot.files, path)));
  if (!measured) {
    if (!byCoverage || locked) return { figures: byCoverage && locked, warnings: [] };
    throw new PermsError(
      'the config asks for rules by coverage, but the lock has no figures',
      'run `perms init --by-coverage`',
    );
  }
  const warnings = [...measured.warnings];
  const lost = [...(locked?.keys() ?? [])].filter((path) => !measured.files.has(path));
  if (locked && locked.size - lost.length < PARTIAL_REPORT_SHARE * locked.size) {
    warnings.push(
      `This report measures much less than the last one: ${digits(lost.length)} of ${count(locked.size, 'file')} are no longer in it (${sample(lost, 2)}). They now ask, whether they were allowed or denied. Is it from a partial test run?`,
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
