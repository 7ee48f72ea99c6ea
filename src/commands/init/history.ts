// Holds a proposal against the repository's past. `init` and `report` share this, so both give one ranking.
import { AGENTS } from '../../agents/index.ts';
import type { Generated } from '../../agents/shared/generate/index.ts';
import { type History, readHistory } from '../../facts/history.ts';
import type { Verdicts } from '../../model/policy.ts';
import { type FileToTest, isWorthTesting, rankFilesToTest } from '../../policy/files-to-test.ts';
import { type Replay, replay, stoppedCommits } from '../../policy/replay.ts';
import { isInFeatures } from '../../policy/scope.ts';
import type { Proposal } from './index.ts';

const REPLAYED_COMMITS = 200;
/** How far back to look for people's commits, where bots made some of the latest. */
const SEARCHED_COMMITS = 1000;

export async function recentHistory(root: string): Promise<History> {
  const latest = await readHistory(root, REPLAYED_COMMITS);
  if (latest.commits.length < REPLAYED_COMMITS || !latest.commits.some(({ isByBot }) => isByBot)) return latest;
  const { commits, isShallow } = await readHistory(root, SEARCHED_COMMITS);
  const oldest = commits.filter(({ isByBot }) => !isByBot)[REPLAYED_COMMITS - 1];
  return { commits: oldest ? commits.slice(0, commits.indexOf(oldest) + 1) : commits, isShallow };
}

/** Undefined where the config does not follow coverage. The verdicts are those of the first agent. */
export async function replayHistory(
  { facts, policy: { scope }, gradedFiles, generated, thresholds }: Proposal,
  alreadyRead?: History,
): Promise<{ history: History; replay: Replay; toTest: FileToTest[] } | undefined> {
  if (!gradedFiles || !scope) return undefined;
  const history = alreadyRead ?? (await recentHistory(facts.snapshot.root));
  const [{ actual }] = generated as [Generated];
  const verdicts: Verdicts = { get: (path) => actual.get(path)?.verdict };
  const commits = stoppedCommits(history.commits, gradedFiles, verdicts);
  const candidates = gradedFiles.filter(
    (file) => isWorthTesting(file) && verdicts.get(file.path) !== 'allow' && isInFeatures(scope, file.path),
  );
  const toTest = rankFilesToTest(candidates, commits.stopped, thresholds.allowAt);
  return { history, toTest, replay: replay(commits, toTest, gradedFiles, verdicts, AGENTS) };
}
