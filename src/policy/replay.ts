// Replays past commits against the new rules, to show how often they would have got in the way and what would help.
import { routineKind } from '../facts/file-kind.ts';
import type { Commit } from '../facts/history.ts';
import type { AgentInfo } from '../model/manifest.ts';
import type { Verdicts } from '../model/policy.ts';
import { getOrCreate, groupBy, sumOf } from '../util/collections.ts';
import { nameOf, parentOf } from '../util/paths.ts';
import { type FileToTest, freedBy, mostFreeingFirst } from './files-to-test.ts';
import { type GradedFile, gradedFileAt } from './grades.ts';

/** Paths to test or to pin, and how many more commits would then have run unattended. */
interface Remedy {
  readonly paths: readonly string[];
  readonly frees: number;
}

/** What the rules would have meant for people's past commits. */
export interface Replay {
  readonly commits: number;
  /** How many commits by bots were left out. */
  readonly bots: number;
  readonly unattended: number;
  readonly asked: number;
  readonly blocked: number;
  /** How many of the blocked commits edit a file that is denied for its low coverage. */
  readonly blockedByCoverage: number;
  /** The top of the ranking of files to test. */
  readonly testFirst: Remedy | undefined;
  readonly pins: Remedy | undefined;
}

const MOST_SUGGESTED = 3;

interface StoppedCommits extends Pick<Replay, 'commits' | 'bots'> {
  /** For each commit that would not have run unattended, the files that held it up. */
  readonly stopped: readonly GradedFile[][];
}

export function stoppedCommits(
  history: readonly Commit[],
  gradedFiles: readonly GradedFile[],
  verdicts: Verdicts,
): StoppedCommits {
  const byPeople = history.filter(({ isByBot }) => !isByBot);
  // What has been deleted since says nothing about today's rules.
  const commits = byPeople
    .map(({ files }) => files.flatMap((path) => gradedFileAt(gradedFiles, path) ?? []))
    .filter((files) => files.length > 0);
  const stopped = commits
    .map((files) => files.filter(({ path }) => verdicts.get(path) !== 'allow'))
    .filter((files) => files.length > 0);
  return { commits: commits.length, bots: history.length - byPeople.length, stopped };
}

export function replay(
  { commits, bots, stopped }: StoppedCommits,
  toTest: readonly FileToTest[],
  gradedFiles: readonly GradedFile[],
  verdicts: Verdicts,
  agents: readonly AgentInfo[],
): Replay {
  const isDenied = ({ path }: GradedFile): boolean => verdicts.get(path) === 'deny';
  const blocked = stopped.filter((files) => files.some(isDenied));
  return {
    commits,
    bots,
    unattended: commits - stopped.length,
    asked: stopped.length - blocked.length,
    blocked: blocked.length,
    blockedByCoverage: blocked.filter((files) => files.some((file) => isDenied(file) && !file.fixed)).length,
    testFirst: topOf(toTest),
    pins: bestPins(stopped, pinFinder(gradedFiles, agents)),
  };
}

/** The first few of a ranking, up to the last of them that frees a commit. */
function topOf(ranking: readonly { path: string; frees: number }[]): Remedy | undefined {
  const first = ranking.slice(0, MOST_SUGGESTED);
  const top = first.slice(0, first.findLastIndex(({ frees }) => frees > 0) + 1);
  return top.length > 0 ? { paths: top.map(({ path }) => path), frees: sumOf(top, ({ frees }) => frees) } : undefined;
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
  let byGlob: Map<string, GradedFile[]> | undefined;
  const known = new Map<string, boolean>();
  const isShared = (glob: string): boolean => {
    byGlob ??= groupBy(gradedFiles, sharedGlob);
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

function bestPins(
  stopped: readonly GradedFile[][],
  pinFor: (file: GradedFile) => string | undefined,
): Remedy | undefined {
  const needs = stopped
    .map((files) => new Set(files.map(pinFor)))
    .filter((set) => !set.has(undefined) && set.size <= MOST_SUGGESTED) as Set<string>[];
  const pins = mostFreeingFirst(needs, [...new Set(needs.flatMap((need) => [...need]))]);
  const frees = freedBy(needs, pins);
  return topOf(pins.map((path, place) => ({ path, frees: frees[place] ?? 0 })));
}
