import { AGENTS } from '../../agents/index.ts';
import { findGitHooks } from '../../facts/guard-places.ts';
import { scriptsRunBy } from '../../facts/hook-scripts.ts';
import { escapePattern } from '../../patterns/path-pattern.ts';
import { CONFIG_FILE } from '../../project/config.ts';
import { LOCK_FILE } from '../../project/lock.ts';
import { hasFile } from '../../repo/listing.ts';
import { groupBy, uniqueBy } from '../../util/collections.ts';
import { isAbsolute } from '../../util/paths.ts';
import { sample } from '../../util/words.ts';
import type { Check, Finding } from '../check.ts';
import { renameFindings } from '../codex/detours.ts';
import { isPinned, type Project, subjectsOf } from '../project.ts';

interface Guard {
  readonly path: string;
  readonly what: string;
}

function guardsOf(project: Project): Guard[] {
  const { snapshot } = project;
  const agents = subjectsOf(project).flatMap(({ agent, settings, folder }) => [
    ...settings.files.flatMap(({ path }) => (isAbsolute(path) ? [] : { path, what: `${agent.title}'s permissions` })),
    ...agent.hooks(settings).flatMap(({ event, command }) =>
      scriptsRunBy(command, snapshot, AGENTS, folder).map((path) => ({
        path,
        what: `which ${agent.title} runs for ${event}`,
      })),
    ),
  ]);
  const hookLists = project.codex.flatMap(({ settings }) =>
    settings.hookFiles.flatMap(({ path }) => (isAbsolute(path) ? [] : { path, what: "Codex's hooks" })),
  );
  const policy = [CONFIG_FILE, LOCK_FILE].filter((path) => hasFile(snapshot.files, path));
  const gitHooks = findGitHooks(snapshot).flatMap(({ files }) => files.map((path) => ({ path, what: 'a git hook' })));
  return uniqueBy(
    [...agents, ...hookLists, ...policy.map((path) => ({ path, what: "the team's policy" })), ...gitHooks],
    ({ path }) => path,
  );
}

export const editableGuard: Check = {
  id: 'editable-guard',
  stage: 'effect',
  summary: 'permission files, hooks or hook scripts that the agent can rewrite unasked',
  explanation:
    "An agent that can edit what limits it has no limits. Claude Code protects `.claude/` itself, but not the other agent's files, most git hook tools, or a script elsewhere that one of its hooks runs with no prompt. Codex protects `.codex/` and `.git/`, and nothing else of these. An error; a warning where Codex would first have to rename a folder.",
  example: {
    '.claude/settings.json': {
      permissions: { allow: ['Edit(/tools/**)'] },
      hooks: { Stop: [{ hooks: [{ type: 'command', command: 'sh tools/guard.sh' }] }] },
    },
    'tools/guard.sh': '',
  },
  *run(project): Generator<Finding> {
    const guards = guardsOf(project);
    for (const subject of subjectsOf(project)) {
      const open = guards
        .map((guard) => ({ ...guard, decision: subject.decide({ kind: 'edit', target: guard.path }) }))
        .filter(
          ({ decision }) => decision.verdict === 'allow' && decision.certain && !isPinned(project, decision.rule),
        );
      for (const [rule, group] of groupBy(open, ({ decision }) => decision.rule)) {
        const [first] = group;
        if (!first) continue;
        const advice = subject.adviseDeny(
          'edit',
          group.map(({ path }) => escapePattern(path)),
        );
        const others = group.slice(1).map(({ path }) => path);
        yield {
          agent: subject.agent.id,
          severity: 'error',
          place: rule ?? advice.place,
          message: `${subject.agent.title} can rewrite ${first.path}, ${first.what}, with no prompt`,
          label: others.length > 0 ? `and so too ${sample(others)}` : rule ? undefined : first.decision.reason,
          help: advice.text,
          witness: { kind: 'edit', target: first.path },
        };
      }
    }
    const paths = guards.map(({ path }) => path);
    for (const subject of project.codex) yield* renameFindings(project, subject, paths);
  },
};
