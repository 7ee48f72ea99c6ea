import { TASK_FILE } from '../catalog/daily-commands.ts';
import { TEST_NAME_PATTERNS } from '../facts/file-kind.ts';
import type { FileWish, PathEntry, PolicyScope, Reason } from '../model/policy.ts';
import type { Verdict } from '../model/verdict.ts';
import { foldedNames, foldGlob } from '../patterns/glob.ts';
import { indexGlobs } from '../patterns/indexes.ts';
import { patternGlob } from '../patterns/path-pattern.ts';
import { groupBy } from '../util/collections.ts';
import { parentOf } from '../util/paths.ts';
import { count, listed, percent } from '../util/words.ts';
import { type Standing, standingOf } from './standing.ts';

// Worth is counted in covered lines set free. Tests and denies compete for the same budget at these rates.
const TEST_WORTH = 8;
const DENIED_LINE_WORTH = 0.3;
/** Denying a folder should not sweep up much that nobody has shown to be weak. */
const SWEPT_SOURCE_COST = 0.4;
const SWEPT_OTHER_COST = 0.002;
/** Fewer tests than this are named one by one, which grants less than a pattern does. */
const TESTS_PER_SHORTCUT = 3;

type Worth = FileWish['worth'];

const ONLY_ASK: Worth = { ask: 0 };
const PINNED_ALLOW: Worth = { allow: 0, ask: -1 };
const ONLY_DENY: Worth = { deny: 0 };
const ASK_OR_DENY: Worth = { ask: 0, deny: 0 };
const OF_TEST: Worth = { ask: 0, allow: TEST_WORTH };
const OF_UNMEASURED: Worth = { ask: 0, deny: -SWEPT_SOURCE_COST };
const OF_OTHER: Worth = { ask: 0, allow: 0, deny: -SWEPT_OTHER_COST };
const OF_TASK_FILE: Worth = { ask: 0, deny: -SWEPT_OTHER_COST };

function worthOf({ path, grade, isWritten, covered, total, fixed }: Standing): Worth {
  if (fixed?.verdict === 'allow') return PINNED_ALLOW;
  if (fixed?.verdict === 'deny') return ONLY_DENY;
  if (fixed) return fixed.reason.origin === 'guard' && grade !== 'test' && grade !== 'tested' ? ASK_OR_DENY : ONLY_ASK;
  switch (grade) {
    case 'tested':
      return { ask: 0, allow: isWritten ? Math.max(1, covered) : 0 };
    case 'test':
      return OF_TEST;
    case 'middling':
      return ONLY_ASK;
    case 'weak':
      return isWritten ? { ask: 0, deny: 1 + DENIED_LINE_WORTH * (total - covered) } : ASK_OR_DENY;
    case 'unmeasured':
      return isWritten ? OF_UNMEASURED : ASK_OR_DENY;
    case 'other':
      return TASK_FILE.test(path) ? OF_TASK_FILE : OF_OTHER;
  }
}

function evidenceFor(verdict: Verdict, files: readonly Standing[]): string {
  const byGrade = groupBy(
    files.filter(({ fixed }) => !fixed),
    ({ grade }) => grade,
  );
  const measured = (['tested', 'middling', 'weak'] as const).flatMap((grade) => byGrade.get(grade) ?? []);
  const shares = measured.map(({ covered, total }) => percent(covered, total)).sort((a, b) => a - b);
  const range = shares[0] === shares.at(-1) ? `${shares[0]}%` : `${shares[0]}% to ${shares.at(-1)}%`;
  const parts = [
    ...(measured.length > 0
      ? [
          measured.length === 1 && files.length === 1
            ? `covered ${range}`
            : `${count(measured.length, 'file')} covered ${range}`,
        ]
      : []),
    ...(byGrade.has('unmeasured') ? ['source that no report measures'] : []),
    ...(verdict === 'allow' && byGrade.has('test') ? ['tests'] : []),
  ];
  return listed(parts) || 'follows its folder';
}

/** Name patterns for tests that lie beside the code, the most useful first. */
function testShortcuts(standings: readonly Standing[]): PathEntry[] {
  const foldersOf = (grades: (grade: Standing['grade']) => boolean): Set<string> =>
    new Set(standings.filter(({ grade }) => grades(grade)).map(({ path }) => parentOf(path)));
  const codeFolders = foldersOf((grade) => grade !== 'test' && grade !== 'other');
  const tallies = TEST_NAME_PATTERNS.map((pattern) => ({ pattern, tests: 0, hasOthers: false }));
  const lookUp = indexGlobs(tallies.map((tally) => [foldGlob(patternGlob(tally.pattern)), tally]));
  for (const { path, grade, fixed } of standings) {
    if (grade !== 'test' || fixed || !codeFolders.has(parentOf(path))) continue;
    for (const { value: tally } of lookUp(foldedNames(path))) tally.tests++;
  }
  // A file with such a name is a test, but a rule also takes all that is in a folder with one.
  for (const folder of new Set([...codeFolders, ...foldersOf((grade) => grade === 'other')]))
    for (const { value: tally } of lookUp(foldedNames(folder))) tally.hasOthers = true;
  return tallies
    .filter(({ tests, hasOthers }) => tests >= TESTS_PER_SHORTCUT && !hasOthers)
    .sort((a, b) => b.tests - a.tests)
    .map(({ pattern }) => ({
      access: 'edit',
      verdict: 'allow',
      pattern,
      reason: { origin: 'coverage', evidence: 'tests' },
    }));
}

export function coverageScope(standings: readonly Standing[]): PolicyScope {
  return {
    wishes: standings.map((standing) => ({ path: standing.path, worth: worthOf(standing) })),
    shortcuts: testShortcuts(standings),
    reasonFor: (verdict, files): Reason => ({
      origin: 'coverage',
      evidence: evidenceFor(
        verdict,
        files.flatMap((path) => standingOf(standings, path) ?? []),
      ),
    }),
  };
}
