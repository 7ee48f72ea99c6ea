// `--by-coverage`: well-tested files may be edited, weak ones may not, and the rest ask.
import { TASK_FILE } from '../catalog/daily-commands.ts';
import { TEST_NAME_PATTERNS } from '../facts/file-kind.ts';
import type { PathEntry, PolicyScope, ScopedFile } from '../model/policy.ts';
import { foldedNames, foldGlob } from '../patterns/glob.ts';
import { indexGlobs } from '../patterns/indexes.ts';
import { patternGlob } from '../patterns/path-pattern.ts';
import { parentOf } from '../util/paths.ts';
import type { GradedFile } from './grades.ts';

// Only so many rules are written, so each verdict on each file has a worth, and the compiler picks the rules that
// gain most. Allowing a tested file is worth its covered lines. The rates below are in the same unit.
const TEST_WORTH = 8;
const DENIED_LINE_WORTH = 0.3;
/** A deny on a folder also catches files that nobody has shown to be weak, and each of those costs a little. */
const DENIED_SOURCE_COST = 0.4;
const DENIED_OTHER_COST = 0.002;
/** Fewer tests than this are named one by one, which grants less than a pattern does. */
const TESTS_PER_PATTERN = 3;

type Worth = ScopedFile['worth'];

const ONLY_ASK: Worth = { ask: 0 };
const PINNED_ALLOW: Worth = { allow: 0, ask: -1 };
const ONLY_DENY: Worth = { deny: 0 };
const ASK_OR_DENY: Worth = { ask: 0, deny: 0 };
const TEST_FILE: Worth = { ask: 0, allow: TEST_WORTH };
const UNMEASURED_FILE: Worth = { ask: 0, deny: -DENIED_SOURCE_COST };
const OTHER_FILE: Worth = { ask: 0, allow: 0, deny: -DENIED_OTHER_COST };
const TASK_DEFINITION: Worth = { ask: 0, deny: -DENIED_OTHER_COST };

function worthOf({ path, grade, isWritten, covered, total, fixed }: GradedFile): Worth {
  if (fixed?.verdict === 'allow') return PINNED_ALLOW;
  if (fixed?.verdict === 'deny') return ONLY_DENY;
  if (fixed) return fixed.reason.origin === 'guard' && grade !== 'test' && grade !== 'tested' ? ASK_OR_DENY : ONLY_ASK;
  switch (grade) {
    case 'tested':
      return { ask: 0, allow: isWritten ? Math.max(1, covered) : 0 };
    case 'test':
      return TEST_FILE;
    case 'middling':
      return ONLY_ASK;
    case 'weak':
      return isWritten ? { ask: 0, deny: 1 + DENIED_LINE_WORTH * (total - covered) } : ASK_OR_DENY;
    case 'unmeasured':
      return isWritten ? UNMEASURED_FILE : ASK_OR_DENY;
    case 'other':
      return TASK_FILE.test(path) ? TASK_DEFINITION : OTHER_FILE;
  }
}

/** Name patterns for tests that lie beside the code, the most useful first. */
function testPatterns(gradedFiles: readonly GradedFile[]): PathEntry[] {
  const foldersOf = (grades: (grade: GradedFile['grade']) => boolean): Set<string> =>
    new Set(gradedFiles.filter(({ grade }) => grades(grade)).map(({ path }) => parentOf(path)));
  const codeFolders = foldersOf((grade) => grade !== 'test' && grade !== 'other');
  const tallies = TEST_NAME_PATTERNS.map((pattern) => ({ pattern, tests: 0, matchesFolder: false }));
  const lookUp = indexGlobs(tallies.map((tally) => [foldGlob(patternGlob(tally.pattern)), tally]));
  for (const { path, grade, fixed } of gradedFiles) {
    if (grade !== 'test' || fixed || !codeFolders.has(parentOf(path))) continue;
    for (const { value: tally } of lookUp(foldedNames(path))) tally.tests++;
  }
  // A rule also matches everything in a folder with such a name, and those files need not be tests.
  for (const folder of new Set([...codeFolders, ...foldersOf((grade) => grade === 'other')]))
    for (const { value: tally } of lookUp(foldedNames(folder))) tally.matchesFolder = true;
  return tallies
    .filter(({ tests, matchesFolder }) => tests >= TESTS_PER_PATTERN && !matchesFolder)
    .sort((a, b) => b.tests - a.tests)
    .map(({ pattern }) => ({
      access: 'edit',
      verdict: 'allow',
      pattern,
      reason: { origin: 'coverage', evidence: 'tests' },
    }));
}

export function coverageScope(gradedFiles: readonly GradedFile[]): PolicyScope {
  return {
    files: gradedFiles.map((file) => {
      const { path, grade, covered, total, fixed } = file;
      return { path, grade, covered, total, isFixed: fixed !== undefined, worth: worthOf(file) };
    }),
    testPatterns: testPatterns(gradedFiles),
  };
}
