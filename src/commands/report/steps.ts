// What would free more files: the ranking that `init` gives, and why a well-tested file has no allow.
import type { Generated } from '../../agents/shared/generate/index.ts';
import type { CommonOptions } from '../../model/api.d.ts';
import type { AgentId } from '../../model/settings.ts';
import type { FileToTest } from '../../policy/files-to-test.ts';
import { isInFeatures } from '../../policy/scope.ts';
import type { Dropped } from '../../review/report/types.ts';
import { type Side, userErrorMessage } from '../../review/side.ts';
import { replayHistory } from '../init/history.ts';
import { type Proposal, propose } from '../init/index.ts';
import { runIn } from '../init/run.ts';
import type { Workspace } from '../shared/workspace.ts';

interface Steps {
  readonly toTest: readonly FileToTest[];
  readonly dropped: ReadonlyMap<AgentId, Dropped>;
  readonly notes: readonly string[];
}

const NO_STEPS: Steps = { toTest: [], dropped: new Map(), notes: [] };

function droppedBy({ planned, wanted }: Generated, { gradedFiles = [], policy: { scope }, budget }: Proposal): Dropped {
  const paths = gradedFiles
    .filter(({ grade, isWritten, fixed }) => grade === 'tested' && isWritten && !fixed)
    .map(({ path }) => path)
    .filter((path) => planned.get(path)?.verdict === 'ask' && scope && isInFeatures(scope, path));
  const used = wanted.filter(({ kind, origin }) => kind === 'rule' && origin === 'coverage').length;
  return { paths, spentBudget: used < budget ? undefined : budget };
}

/** Works out in memory what a plain `perms init` would, so that the page and its summary agree. */
export async function stepsFor(workspace: Workspace, { lock }: Side, { onProgress }: CommonOptions): Promise<Steps> {
  if (!lock?.coverage) return NO_STEPS;
  try {
    const proposal = await propose(await runIn(workspace, lock, { onProgress }, workspace));
    return {
      toTest: (await replayHistory(proposal))?.toTest ?? [],
      dropped: new Map(proposal.generated.map((each) => [each.session.agent.id, droppedBy(each, proposal)])),
      notes: [],
    };
  } catch (error) {
    return {
      ...NO_STEPS,
      notes: [`The files to test are not ranked, since \`perms init\` would fail: ${userErrorMessage(error)}.`],
    };
  }
}
