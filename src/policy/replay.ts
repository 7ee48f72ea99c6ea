// Replays past commits against the new rules, to show how often they would have got in the way and what would help.
import { PROGRAM_EXTENSIONS } from '../catalog/file-kinds.ts';
import { routineKind } from '../facts/file-kind.ts';
import type { Commit } from '../facts/history.ts';
import type { AgentInfo } from '../model/manifest.ts';
import type { Verdicts } from '../model/policy.ts';
import { getOrCreate, groupBy } from '../util/collections.ts';
import { extensionOf, nameOf, parentOf } from '../util/paths.ts';
import { type GradedFile, gradedFileAt } from './grades.ts';

/** Paths to test or to pin, and how many more commits would then have run unattended. */
interface Remedy {
  readonly paths: readonly string[];
  readonly frees: number;
}

/** What the rules would have meant for past commits. */
export interface Replay {
  readonly commits: number;
  readonly unattended: number;
  readonly asked: number;
  readonly blocked: number;
  /** How many of the blocked commits edit a file that is denied for its low coverage. */
  readonly blockedByCoverage: number;
  readonly testFirst: Remedy | undefined;
  readonly pins: Remedy | undefined;
}

const MOST_SUGGESTED = 3;

export function replay(
  history: readonly Commit[],
  gradedFiles: readonly GradedFile[],
  verdicts: Verdicts,
  agents: readonly AgentInfo[],
): Replay {
  // What has been deleted since says nothing about today's rules.
  const commits = history
    .map(({ files }) => files.flatMap((path) => gradedFileAt(gradedFiles, path) ?? []))
    .filter((files) => files.length > 0);
  const stopped = commits
    .map((files) => files.filter(({ path }) => verdicts.get(path) !== 'allow'))
    .filter((files) => files.length > 0);
  const isDenied = ({ path }: GradedFile): boolean => verdicts.get(path) === 'deny';
  const blocked = stopped.filter((files) => files.some(isDenied));
  return {
    commits: commits.length,
    unattended: commits.length - stopped.length,
    asked: stopped.length - blocked.length,
    blocked: blocked.length,
    blockedByCoverage: blocked.filter((files) => files.some((file) => isDenied(file) && !file.fixed)).length,
    testFirst: bestRemedy(stopped, testablePath),
    pins: bestRemedy(stopped, pinFinder(gradedFiles, agents)),
  };
}

/** Files that set up a tool or start a server, which nobody writes tests for. */
const SETUP_NAME = /^\.|\.(config|conf|setup)\.\w+$|^(manage|setup|conf|[aw]sgi|noxfile)\.py$|^(gulp|grunt)file\./i;

function testablePath({ path, grade, isWritten, fixed }: GradedFile): string | undefined {
  const name = nameOf(path);
  const lacksTests =
    grade === 'weak' || grade === 'middling' || (grade === 'unmeasured' && PROGRAM_EXTENSIONS.has(extensionOf(name)));
  return lacksTests && !fixed && isWritten && !SETUP_NAME.test(name) ? path : undefined;
}

function isRoutine({ path, grade, fixed }: GradedFile, instructions: RegExp): boolean {
  // In a pin, these characters would mean other files.
  if (grade !== 'other' || fixed || /[*{\\]|^!/.test(path)) return false;
  // Dotfiles and an agent's own instructions must not be suggested as harmless.
  if (instructions.test(path)) return false;
  const kind = routineKind(path);
  return kind !== undefined && kind !== 'lockfile';
}

/**
 * The pin for each routine file: one glob for its folder and extension where that matches only routine
 * files, or else its own name. A file has a single pin, so that no suggestion contains another.
 */
function pinFinder(
  gradedFiles: readonly GradedFile[],
  agents: readonly AgentInfo[],
): (file: GradedFile) => string | undefined {
  const ownNames = agents
    .flatMap(({ manifest }) => manifest.instructionFiles ?? [])
    .map((path) => nameOf(path).replace(/\..*/, ''));
  const instructions = new RegExp(`(^|/)(\\.|(${['AGENTS', 'SKILL', ...ownNames].join('|')})(\\.\\w+)?\\.md$)`, 'i');
  const isPinnable = (file: GradedFile): boolean => isRoutine(file, instructions);
  const byGlob = groupBy(gradedFiles, sharedGlob);
  const known = new Map<string, boolean>();
  const isShared = (glob: string): boolean => {
    const files = byGlob.get(glob) ?? [];
    return files.length > 1 && files.every(isPinnable);
  };
  return (file) => {
    if (!isPinnable(file)) return undefined;
    const glob = sharedGlob(file);
    return getOrCreate(known, glob, () => isShared(glob)) ? glob : file.path;
  };
}

function sharedGlob({ path }: GradedFile): string {
  const [folder, extension] = [parentOf(path), /\.\w+$/.exec(path)?.[0]];
  return folder !== '' && extension ? `${folder}/*${extension}` : path;
}

/** Greedily picks what clears the most commits, counting a commit in part where it needs several remedies. */
function bestRemedy(
  stopped: readonly GradedFile[][],
  remedyFor: (file: GradedFile) => string | undefined,
): Remedy | undefined {
  const needs = stopped
    .map((files) => new Set(files.map(remedyFor)))
    .filter((set) => !set.has(undefined)) as Set<string>[];
  const picked: string[] = [];
  let best: Remedy | undefined;
  while (picked.length < MOST_SUGGESTED) {
    const scores = new Map<string, number>();
    for (const need of needs.filter(({ size }) => size <= MOST_SUGGESTED - picked.length)) {
      for (const each of need) scores.set(each, getOrCreate(scores, each, () => 0) + 1 / need.size ** 2);
    }
    const [winner] = [...scores].sort((a, b) => b[1] - a[1])[0] ?? [];
    if (winner === undefined) break;
    picked.push(winner);
    for (const need of needs) need.delete(winner);
    const frees = needs.filter(({ size }) => size === 0).length;
    if (frees > (best?.frees ?? 0)) best = { paths: [...picked], frees };
  }
  return best;
}
