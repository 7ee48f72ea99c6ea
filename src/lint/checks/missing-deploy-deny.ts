import { findDeployPlaces } from '../../facts/deploy-places.ts';
import { type Decision, withoutPrompts } from '../../model/agent.ts';
import { isInside } from '../../util/paths.ts';
import { sample } from '../../util/words.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { someFiles } from '../claude-rules.ts';
import { newFileFindings, renameFindings } from '../codex/detours.ts';
import { isPinned, type Project, subjectsOf } from '../project.ts';
import type { Subject } from '../subject.ts';

/** How the team's settings leave a file open, if they do. */
function opening(subject: Subject, target: string, project: Project): Decision | undefined {
  const decide = (kind: 'edit' | 'write', context = subject.context): Decision =>
    subject.agent.decide(subject.shared, { kind, target }, context);
  const open =
    [decide('edit'), decide('write')].find(({ verdict }) => verdict === 'allow') ??
    (decide('write', withoutPrompts(subject.context)).verdict === 'allow' ? decide('write') : undefined);
  return isPinned(project, open?.rule) ? undefined : open;
}

export const missingDeployDeny: Check = {
  id: 'missing-deploy-deny',
  stage: 'effect',
  summary: 'deploy, CI or infrastructure files that no shared rule protects',
  explanation:
    'An edit to one of these files runs with production credentials once it is merged. Only the shared settings count, since a local file protects one person, and an ask rule is enough. An error where the files can be edited with no prompt; otherwise a warning, since they open up in any mode that skips prompts. For Codex, a warning where a glob lets a new file in beside them, or a command could rename a folder above them.',
  example: claudeExample({ allow: ['Edit(/src/**)'] }, { 'src/infra/main.tf': '' }),
  async run(project): Promise<Finding[]> {
    const subjects = subjectsOf(project).filter((subject) => subject.isOfRepository);
    const places = subjects.length > 0 ? await findDeployPlaces(project.snapshot) : [];
    const detours = project.codex
      .filter((subject) => subject.isOfRepository)
      .map((subject) => subject.sharedAlone())
      .flatMap((subject) => [
        ...newFileFindings(project, subject, places),
        ...renameFindings(
          project,
          subject,
          places.flatMap(({ files }) => files),
        ),
      ]);
    const direct = subjects.flatMap((subject) => {
      const open = places.flatMap(({ pattern, files }) =>
        files
          .filter((path) => isInside(subject.folder, path))
          .flatMap((path) => {
            const decision = opening(subject, path, project);
            return decision ? [{ pattern, path, decision }] : [];
          }),
      );
      return [true, false].flatMap((isUnasked): Finding[] => {
        const group = open.filter(({ decision }) => (decision.verdict === 'allow') === isUnasked);
        if (!group[0]) return [];
        const paths = group.map(({ path }) => path);
        const advice = subject.adviseDeny('edit', [...new Set(group.map(({ pattern }) => pattern))], subject.shared);
        const { rule, reason } = group[0].decision;
        return [
          {
            agent: subject.agent.id,
            severity: isUnasked ? 'error' : 'warning',
            place: rule ?? advice.place,
            message: isUnasked
              ? `${subject.agent.title} can edit ${sample(paths)} with no prompt`
              : `no shared rule protects ${sample(paths)}, so a mode that skips prompts can edit ${paths.length > 1 ? 'them' : 'it'}`,
            label: rule
              ? `this allows ${someFiles(group.filter(({ decision }) => decision.rule === rule).map(({ path }) => path))}`
              : isUnasked
                ? reason
                : undefined,
            help: `${advice.text}${subject.folder === '' ? ', or run `perms init`' : ''}`,
            witness: { kind: 'edit', target: group[0].path },
          },
        ];
      });
    });
    return [...direct, ...detours];
  },
};
