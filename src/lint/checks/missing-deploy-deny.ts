import { isPinned, someFiles } from '../../agents/shared/linting.ts';
import { findDeployPlaces } from '../../facts/deploy-places.ts';
import { type Decision, withoutPrompts } from '../../model/agent.ts';
import type { Project } from '../../model/lint.ts';
import type { Session } from '../../model/session.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { cachedFor } from '../../util/collections.ts';
import { isInside } from '../../util/paths.ts';
import { sample } from '../../util/words.ts';
import { type Check, denyAdvice, isAboutRepository, rootSessionOf, teamSessionOf } from '../project.ts';

/** The decision that leaves a file open to edits, now or in a mode that skips prompts. */
function unprotectedDecision(team: Session, target: string, project: Project): Decision | undefined {
  const [edit, write] = [team.decide({ kind: 'edit', target }), team.decide({ kind: 'write', target })];
  const unprompted = team.withContext(withoutPrompts(team.context)).decide({ kind: 'write', target });
  const open =
    [edit, write].find(({ verdict }) => verdict === 'allow') ?? (unprompted.verdict === 'allow' ? write : undefined);
  return isPinned(project, open?.rule) ? undefined : open;
}

const deployPlacesOf = cachedFor((snapshot: Snapshot) => findDeployPlaces(snapshot));

export const missingDeployDeny: Check = {
  id: 'missing-deploy-deny',
  stage: 'effect',
  needsRepository: true,
  summary: 'deploy, CI or infrastructure files that no shared rule protects',
  explanation:
    'An edit to one of these files runs with production credentials once it is merged. Only the shared settings count, since a local file protects one person, and an ask rule is enough. An error where the files can be edited with no prompt; otherwise a warning, since they open up in any mode that skips prompts.',
  async *run(session, linter, project) {
    if (!isAboutRepository(session)) return;
    const team = teamSessionOf(project, session);
    const places = await deployPlacesOf(project.snapshot);
    const root = session.folder === '' ? undefined : rootSessionOf(project, session);
    // A file that no rule protects from the root either is reported once, there. An allow is a cause of its own.
    const isRepeat = (path: string, { verdict }: Decision): boolean =>
      verdict !== 'allow' && !!root && !!unprotectedDecision(teamSessionOf(project, root), path, project);
    const open = places.flatMap(({ pattern, files }) =>
      files.flatMap((path) => {
        const decision = isInside(team.folder, path) && unprotectedDecision(team, path, project);
        return decision && !isRepeat(path, decision) ? { pattern, path, decision } : [];
      }),
    );
    for (const isUnasked of [true, false]) {
      const group = open.filter(({ decision }) => (decision.verdict === 'allow') === isUnasked);
      if (!group[0]) continue;
      const paths = group.map(({ path }) => path);
      const advice = denyAdvice(team, linter, 'edit', [...new Set(group.map(({ pattern }) => pattern))]);
      const { rule, reason } = group[0].decision;
      const allowedByRule = group.filter(({ decision }) => decision.rule === rule).map(({ path }) => path);
      yield {
        severity: isUnasked ? 'error' : 'warning',
        place: rule ?? advice.place,
        message: isUnasked
          ? `${team.agent.title} can edit ${sample(paths)} with no prompt`
          : `no shared rule protects ${sample(paths)}, so a mode that skips prompts can edit ${paths.length > 1 ? 'them' : 'it'}`,
        label: rule ? `this allows ${someFiles(allowedByRule)}` : isUnasked ? reason : undefined,
        help: `${advice.text}${team.folder === '' ? ', or run `perms init`' : ''}`,
        witness: { kind: 'edit', target: group[0].path },
      };
    }
    yield* linter.bypasses?.(team, project, places) ?? [];
  },
};
