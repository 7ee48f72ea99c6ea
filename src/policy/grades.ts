import type { Counts } from '../facts/coverage/report.ts';
import { type CoverageConfig, DEFAULTS } from '../project/config.ts';
import type { LockedCoverage } from '../project/lock.ts';
import { PermsError } from '../util/errors.ts';

export interface Thresholds {
  readonly allowAt: number;
  readonly denyBelow: number;
}

export type Grade = 'tested' | 'middling' | 'weak';

/** How many points past a threshold a file has to go before its verdict changes. */
export const STEADY_POINTS = 3;
/** Larger moves are recorded even where they change no verdict, so that the evidence stays near the truth. */
const NOTABLE_POINTS = 10;

export function thresholdsOf(config: CoverageConfig): Thresholds {
  const allowAt = config.allowAt ?? DEFAULTS.allowAt;
  const denyBelow = config.denyBelow ?? Math.min(DEFAULTS.denyBelow, allowAt);
  if (denyBelow > allowAt)
    throw new PermsError(`deny-below (${denyBelow}) is above allow-at (${allowAt})`, 'a file cannot be both');
  return { allowAt, denyBelow };
}

function pointsOf(covered: number, total: number): number {
  return (100 * covered) / total;
}

function gradeAt(points: number, { allowAt, denyBelow }: Thresholds): Grade {
  return points >= allowAt ? 'tested' : points < denyBelow ? 'weak' : 'middling';
}

export function gradeOf([covered, total]: readonly [number, number], thresholds: Thresholds): Grade {
  return gradeAt(pointsOf(covered, total), thresholds);
}

/**
 * The figures to lock. A file keeps its earlier ones while it merely wobbles, so that rules do not flip back and
 * forth. `held` lists the files whose verdict that keeps as it was.
 */
export function steadyCoverage(
  fresh: ReadonlyMap<string, Counts>,
  locked: LockedCoverage | undefined,
  thresholds: Thresholds,
): { coverage: LockedCoverage; held: string[] } {
  const coverage = new Map<string, readonly [number, number]>();
  const held: string[] = [];
  for (const [path, { covered, total }] of fresh) {
    const old = locked?.get(path);
    coverage.set(path, [covered, total]);
    if (!old?.[1] || total === 0 || Math.abs(total - old[1]) > Math.max(10, old[1] / 4)) continue;
    const [points, was] = [pointsOf(covered, total), gradeOf(old, thresholds)];
    const now = gradeAt(points, thresholds);
    const moved = Math.abs(points - pointsOf(...old));
    const isNear = [-STEADY_POINTS, STEADY_POINTS].some((shift) => gradeAt(points + shift, thresholds) === was);
    const isSteady =
      now === was
        ? moved <= NOTABLE_POINTS
        : isNear && moved <= 2 * STEADY_POINTS && !(was === 'tested' && now === 'weak');
    if (!isSteady) continue;
    coverage.set(path, old);
    if (now !== was) held.push(path);
  }
  return { coverage, held };
}
