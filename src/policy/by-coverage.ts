// `--by-coverage`: well-tested files may be edited, weak ones may not, and the rest ask.
import { TASK_FILE } from '../catalog/daily-commands.ts';
import { TEST_NAME_PATTERNS } from '../facts/file-kind.ts';
import { instructionNames } from '../facts/prose.ts';
import type { AgentInfo } from '../model/manifest.ts';
import type { PathEntry, PolicyScope, ScopedFile } from '../model/policy.ts';
import { indexGlobsInAnyCase } from '../patterns/indexes.ts';
import { patternGlob, patternMatcher } from '../patterns/path-pattern.ts';
import { getOrCreate } from '../util/collections.ts';
import { foldersAbove, parentOf, perFolder } from '../util/paths.ts';
import { type GradedFile, lacksTests } from './grades.ts';
import { editEntry } from './guards.ts';
import { proseGroups } from './prose.ts';

// Only so many rules are written, so each verdict on each file has a worth, and the compiler picks the rules that
// gain most. Allowing a tested file is worth its covered lines. The rates below are in the same unit.
const TEST_WORTH = 8;
const PROSE_WORTH = 2;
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
const PROSE_FILE: Worth = { ask: 0, allow: PROSE_WORTH, deny: -DENIED_OTHER_COST };
const UNMEASURED_FILE: Worth = { ask: 0, deny: -DENIED_SOURCE_COST };
const OTHER_FILE: Worth = { ask: 0, allow: 0, deny: -DENIED_OTHER_COST };
const NEVER_ALLOWED: Worth = { ask: 0, deny: -DENIED_OTHER_COST };

function worthOf({ path, grade, isWritten, covered, total, fixed }: GradedFile): Worth {
  if (fixed?.verdict === 'allow') return PINNED_ALLOW;
  if (fixed?.verdict === 'deny') return ONLY_DENY;
  if (fixed) return fixed.reason.origin === 'guard' && grade !== 'test' && grade !== 'tested' ? ASK_OR_DENY : ONLY_ASK;
  switch (grade) {
    case 'tested':
      return { ask: 0, allow: isWritten ? Math.max(1, covered) : 0 };
    case 'test':
      return TEST_FILE;
    case 'prose':
      return PROSE_FILE;
    case 'instructions':
      return NEVER_ALLOWED;
    case 'middling':
    case 'support':
      return ONLY_ASK;
    case 'weak':
      return isWritten ? { ask: 0, deny: 1 + DENIED_LINE_WORTH * (total - covered) } : ASK_OR_DENY;
    case 'unmeasured':
      return isWritten ? UNMEASURED_FILE : ASK_OR_DENY;
    case 'other':
      return TASK_FILE.test(path) ? NEVER_ALLOWED : OTHER_FILE;
  }
}

const NOT_CODE: readonly GradedFile['grade'][] = ['other', 'prose', 'instructions'];

/** Name patterns for tests that lie beside the code, the most useful first. */
function testPatterns(gradedFiles: readonly GradedFile[]): PathEntry[] {
  const [codeFolders, otherFolders] = [new Set<string>(), new Set<string>()];
  const folderOf = perFolder((folder) => folder);
  for (const { path, grade } of gradedFiles) {
    if (grade !== 'test') (NOT_CODE.includes(grade) ? otherFolders : codeFolders).add(folderOf(path));
  }
  const tallies = TEST_NAME_PATTERNS.map((pattern) => ({ pattern, tests: 0, matchesOthers: false }));
  const lookUp = indexGlobsInAnyCase(tallies.map((tally) => [patternGlob(tally.pattern), tally]));
  for (const { path, grade, fixed } of gradedFiles) {
    if (grade !== 'test' || fixed || !codeFolders.has(folderOf(path))) continue;
    for (const { value: tally } of lookUp(path)) tally.tests++;
  }
  // A rule also matches everything in a folder with such a name, and those files need not be tests.
  for (const folder of new Set([...codeFolders, ...otherFolders]))
    for (const { value: tally } of lookUp(folder)) tally.matchesOthers = true;
  // Nor may it reach a test that is part of an agent's skills or commands.
  for (const { path, grade } of gradedFiles)
    if (grade === 'instructions') for (const { value: tally } of lookUp(path)) tally.matchesOthers = true;
  return tallies
    .filter(({ tests, matchesOthers }) => tests >= TESTS_PER_PATTERN && !matchesOthers)
    .sort((a, b) => b.tests - a.tests)
    .map(({ pattern }) => ({
      access: 'edit',
      verdict: 'allow',
      pattern,
      reason: { origin: 'coverage', evidence: 'tests' },
    }));
}

/** A name gets no pattern where a pin allows a file that has it, since the ask would beat the pin. */
function instructionPatterns(gradedFiles: readonly GradedFile[], agents: readonly AgentInfo[]): PathEntry[] {
  const pinned = gradedFiles.filter(({ fixed }) => fixed?.verdict === 'allow').map(({ path }) => path);
  return instructionNames(agents)
    .map((name) => editEntry('ask', 'coverage', `**/${name}`, "an agent's instructions"))
    .filter(({ pattern }) => !pinned.some(patternMatcher(pattern)));
}

const NEW_TESTS = [...TEST_NAME_PATTERNS, '**/__tests__/**', '**/test/**', '**/tests/**'];

/**
 * A folder is open if its own source is all well tested. With none, the source below it decides, unless it is the top of
 * a package. A folder of nothing but tests is open too.
 */
function openFolders(gradedFiles: readonly GradedFile[]): PolicyScope['folders'] {
  const kinds = new Map<string, { own: Set<string>; below: Set<string> }>();
  const folderOf = perFolder((folder) => ({
    seen: new Set<string>(),
    chain: foldersAbove(`${folder}/`).map((each) =>
      getOrCreate(kinds, each, () => ({ own: new Set<string>(), below: new Set<string>() })),
    ),
  }));
  for (const { path, grade, isWritten } of gradedFiles) {
    const isSource = lacksTests({ grade }) || grade === 'support';
    const kind = TASK_FILE.test(path) ? 'tasks' : !isWritten ? 'unwritten' : isSource ? 'untested' : grade;
    const { seen, chain } = folderOf(path);
    if (seen.has(kind)) continue;
    seen.add(kind);
    chain.at(-1)?.own.add(kind);
    for (const { below } of chain) below.add(kind);
  }
  const open = new Map([['', false]]);
  // A folder comes after the one above it.
  return [...kinds].flatMap(([path, { own, below }]) => {
    const byOwn = own.has('tested') || own.has('untested');
    const seen = byOwn ? own : below;
    const isClosed = seen.has('untested') || (!byOwn && (own.has('tasks') || own.has('unwritten')));
    const above = open.get(parentOf(path)) ?? false;
    const isOpen = !isClosed && (seen.has('tested') || (seen.has('test') && seen.size === 1) || above);
    open.set(path, isOpen);
    return isOpen === above ? [] : { path, isOpen };
  });
}

/** `agents` are all that perms knows. */
export function coverageScope(gradedFiles: readonly GradedFile[], agents: readonly AgentInfo[] = []): PolicyScope {
  const instructions = instructionPatterns(gradedFiles, agents);
  return {
    files: gradedFiles.map((file) => {
      const { path, grade, covered, total, fixed } = file;
      return { path, grade, covered, total, isFixed: fixed !== undefined, worth: worthOf(file) };
    }),
    testPatterns: testPatterns(gradedFiles),
    newTests: NEW_TESTS.map((pattern) => editEntry('allow', 'coverage', pattern, 'a test')),
    folders: openFolders(gradedFiles),
    prose: proseGroups(gradedFiles, instructions),
    instructions,
  };
}
