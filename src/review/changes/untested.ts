import { AGENTS } from '../../agents/index.ts';
import { fileKinds } from '../../facts/file-kind.ts';
import { gradeOf, type Thresholds, thresholdsOf } from '../../policy/grades.ts';
import { CONFIG_FILE, parseConfig } from '../../project/config.ts';
import { cachedFor } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import type { Side } from '../types.ts';
import type { Pair } from './pair.ts';

const kindsIn = cachedFor(fileKinds);

const thresholdsIn = cachedFor(async ({ snapshot }: Side): Promise<Thresholds> => {
  try {
    const text = await snapshot.read(CONFIG_FILE);
    return thresholdsOf(
      (text === undefined ? undefined : parseConfig({ path: CONFIG_FILE, text }, AGENTS).byCoverage) ?? {},
    );
  } catch (error) {
    if (error instanceof PermsError) return thresholdsOf({});
    throw error;
  }
});

/** The base's threshold counts, so that a change cannot lower the bar that it is measured by. */
export async function countUntested({ base, head }: Pair, files: readonly string[]): Promise<number | undefined> {
  const coverage = head.lock?.coverage ?? base.lock?.coverage;
  if (!coverage) return undefined;
  const [thresholds, kindOf] = await Promise.all([thresholdsIn(base), kindsIn(head.snapshot)]);
  return files.filter((path) => {
    const counts = coverage.get(path);
    return counts ? counts[1] > 0 && gradeOf(counts, thresholds) !== 'tested' : kindOf(path) === 'source';
  }).length;
}
