import { AGENTS } from '../../agents/index.ts';
import { isPinned } from '../../agents/shared/linting.ts';
import { findGitHooks } from '../../facts/guard-places.ts';
import { scriptsRunBy } from '../../facts/hook-scripts.ts';
import { escapePattern } from '../../patterns/path-pattern.ts';
import { CONFIG_FILE } from '../../project/config.ts';
import { LOCK_FILE } from '../../project/lock.ts';
import { hasFile } from '../../repo/listing.ts';
import { cachedFor, groupBy, uniqueBy } from '../../util/collections.ts';
import { isAbsolute } from '../../util/paths.ts';
import type { SourceFile } from '../../util/source-file.ts';
import { sample } from '../../util/words.ts';
import { type Check, denyAdvice, type LoadedProject } from '../project.ts';

/** A guard is a file that limits an agent, or that runs with no prompt. `what` says which. */
const guardsOf = cachedFor(({ snapshot, linters, ...project }: LoadedProject): { path: string; what: string }[] => {
  const sessions = project.sessions.filter(({ context }) => context.managedFolder === undefined);
  const inRepository = (files: readonly SourceFile[], what: string) =>
    files.flatMap(({ path }) => (isAbsolute(path) ? [] : { path, what }));
  const guards = [
    ...sessions.flatMap(({ agent, settings, folder }) => [
      ...inRepository(settings.files, `${agent.title}'s permissions`),
      ...(agent.hooks?.(settings) ?? []).flatMap(({ event, command }) =>
        scriptsRunBy(command, snapshot, AGENTS, folder).map((path) => ({
          path,
          what: `which ${agent.title} runs for ${event}`,
        })),
      ),
    ]),
    ...sessions.flatMap(({ agent, settings }) =>
      inRepository(linters.get(agent)?.hookFiles?.(settings) ?? [], `${agent.title}'s hooks`),
    ),
    ...[CONFIG_FILE, LOCK_FILE].flatMap((path) =>
      hasFile(snapshot.files, path) ? { path, what: "the team's policy" } : [],
    ),
    ...findGitHooks(snapshot).flatMap(({ files }) => files.map((path) => ({ path, what: 'a git hook' }))),
  ];
  return uniqueBy(guards, ({ path }) => path);
});

export const editableGuard: Check = {
  id: 'editable-guard',
  stage: 'effect',
  needsRepository: true,
  summary: 'permission files, hooks or hook scripts that the agent can rewrite unasked',
  explanation: 'An agent that can edit what limits it has no limits.',
  *run(session, linter, project) {
    const guards = guardsOf(project);
    const open = guards
      .map((guard) => ({ ...guard, decision: session.decide({ kind: 'edit', target: guard.path }) }))
      .filter(({ decision }) => decision.verdict === 'allow' && decision.certain && !isPinned(project, decision.rule));
    for (const [rule, group] of groupBy(open, ({ decision }) => decision.rule)) {
      const [first] = group;
      if (!first) continue;
      const paths = group.map(({ path }) => path);
      const advice = denyAdvice(session, linter, 'edit', paths.map(escapePattern));
      yield {
        severity: 'error',
        place: rule ?? advice.place,
        message: `${session.agent.title} can rewrite ${first.path}, ${first.what}, with no prompt`,
        label: paths.length > 1 ? `and so too ${sample(paths.slice(1))}` : rule ? undefined : first.decision.reason,
        help: advice.text,
        witness: { kind: 'edit', target: first.path },
      };
    }
    yield* linter.bypasses?.(session, project, [{ files: guards.map(({ path }) => path) }]) ?? [];
  },
};
