import { spellPattern } from '../../agents/claude/paths/spell.ts';
import type { Decision } from '../../core/agent.ts';
import { nodeAt, rangeOf } from '../../core/json-tree.ts';
import { isInside, relativeInside } from '../../core/paths.ts';
import type { Place } from '../../core/settings.ts';
import { sample } from '../../core/words.ts';
import { findDeployPlaces } from '../../repo/deploy-places.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { type ClaudeSubject, someFiles } from '../claude-rules.ts';
import { claudeFilesIn, type Project } from '../project.ts';

/** Where a missing rule would go. */
function denyListOf(subject: ClaudeSubject): Place {
  const file = subject.shared.files[0];
  const node = nodeAt(file?.tree, ['permissions', 'deny']) ?? nodeAt(file?.tree, ['permissions']);
  const key = node?.parent?.children?.[0];
  return {
    file: file ?? { path: claudeFilesIn(subject.folder).shared, text: '' },
    range: key ? rangeOf(key) : { offset: 0, length: 0 },
  };
}

/** How the team's settings leave a file open, if they do. A pin in the config is the team's own decision. */
function opening(subject: ClaudeSubject, target: string, { lock }: Project): Decision | undefined {
  const decisions = (['edit', 'write'] as const).map((kind) => subject.decide({ kind, target }, subject.shared));
  const open = decisions.find(({ verdict }) => verdict === 'allow') ?? decisions.find(({ rule }) => !rule);
  const isPinned = lock?.entries.some(
    (entry) => entry.origin === 'pin' && entry.kind === 'rule' && entry.text === open?.rule?.text,
  );
  return isPinned ? undefined : open;
}

export const missingDeployDeny: Check = {
  id: 'missing-deploy-deny',
  stage: 'effect',
  summary: 'deploy, CI or infrastructure files that no shared rule protects',
  explanation:
    'An edit to one of these files runs with production credentials once it is merged. Only the shared settings count, since a local file protects one person, and an ask rule is enough. An error where the files can be edited with no prompt; otherwise a warning, since they open up in any mode that skips prompts.',
  example: claudeExample({ allow: ['Edit(/src/**)'] }, { 'src/infra/main.tf': '' }),
  async run(project): Promise<Finding[]> {
    const subjects = project.claude.filter(
      ({ files }) => files.length === 0 || files.some(({ scope }) => scope !== 'user'),
    );
    const places = subjects.length > 0 ? await findDeployPlaces(project.snapshot) : [];
    return subjects.flatMap((subject) => {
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
        const patterns = [...new Set(group.map(({ pattern }) => relativeInside(subject.folder, pattern) ?? pattern))];
        const rules = patterns.map((pattern) => JSON.stringify(`Edit(/${spellPattern(pattern).text})`));
        const { rule, reason } = group[0].decision;
        return [
          {
            agent: 'claude',
            severity: isUnasked ? 'error' : 'warning',
            place: rule ?? denyListOf(subject),
            message: isUnasked
              ? `Claude Code can edit ${sample(paths)} with no prompt`
              : `no shared rule protects ${sample(paths)}, so a mode that skips prompts can edit them`.replace(
                  /them$/,
                  paths.length > 1 ? 'them' : 'it',
                ),
            label: rule
              ? `this allows ${someFiles(group.filter(({ decision }) => decision.rule === rule).map(({ path }) => path))}`
              : isUnasked
                ? reason
                : undefined,
            help: `deny ${sample(rules, 4)}${subject.folder === '' ? ', or run `perms init`' : ''}`,
            witness: { kind: 'edit', target: group[0].path },
          },
        ];
      });
    });
  },
};
