import { ownFiles } from '../../agents/shared/linting.ts';
import { withoutLinks, withoutPrompts } from '../../model/agent.ts';
import { type Call, isPathKind } from '../../model/call.ts';
import { entryOfRule } from '../../model/entry.ts';
import type { Finding } from '../../model/lint.ts';
import type { Session } from '../../model/session.ts';
import type { Rule } from '../../model/settings.ts';
import { isLooser } from '../../model/verdict.ts';
import { CONFIG_FILE } from '../../project/config.ts';
import { filesIn } from '../../repo/listing.ts';
import { cachedFor, groupBy, uniqueBy } from '../../util/collections.ts';
import { isAbsolute, relativeInside } from '../../util/paths.ts';
import { count, sample } from '../../util/words.ts';
import { type Check, type LoadedProject, rootSessionOf, teamSessionOf } from '../project.ts';

/** Each folder chooses its own rules for the scope, so these rightly differ. */
const OF_SCOPE = ['coverage', 'task', 'unattended', 'mode'];
const START = { offset: 0, length: 0 };

const exampleCalls = cachedFor(({ agent, settings, context }: Session): Call[] =>
  (agent.ruleExamples?.(settings, context) ?? []).flatMap(({ rule, calls }) => (rule.verdict === 'allow' ? [] : calls)),
);

/** The calls that the root's limits are about, with each path in the repository moved into the folder. */
function callsIn(folder: string, root: Session, files: readonly string[]): Call[] {
  const examples = exampleCalls(root).flatMap((call) => {
    const path = isAbsolute(call.target) ? relativeInside(root.context.root, call.target) : call.target;
    return isPathKind(call.kind) && path !== undefined ? { ...call, target: `${folder}/${path}` } : call;
  });
  const existing = filesIn(files, folder).flatMap((target) => [
    { kind: 'edit', target } as const,
    { kind: 'read', target } as const,
  ]);
  return [...existing, ...examples];
}

function lostLimits(session: Session, root: Session, project: LoadedProject): { rule: Rule; call: Call }[] {
  const [atRoot, here] = [root, session].map((each) => each.withContext(withoutLinks(withoutPrompts(each.context))));
  const isLimit = cachedFor(
    (rule: Rule) => rule.verdict !== 'allow' && !OF_SCOPE.includes(entryOfRule(rule, project.entries)?.origin ?? ''),
  );
  const lost = callsIn(session.folder, root, project.snapshot.files).flatMap((call) => {
    const { rule, verdict } = (atRoot as Session).decide(call);
    return rule && isLimit(rule) && isLooser((here as Session).decide(call).verdict, verdict) ? { rule, call } : [];
  });
  return uniqueBy(lost, ({ rule }) => rule);
}

/** The config's start folders that have no settings yet, as after a new package was added. */
async function withoutSettings(root: Session, { config, snapshot, sessions }: LoadedProject): Promise<Finding[]> {
  const [file] = root.settings.files;
  if (!config?.startFolders?.length || !file || config.agents?.includes(root.agent.id) === false) return [];
  const { expandStartFolders } = await import('../../policy/start-folders.ts');
  const known = groupBy(sessions, ({ agent, folder }) => `${agent.id} ${folder}`);
  const bare = expandStartFolders(config.startFolders, snapshot.files).folders.filter(
    (folder) => !known.has(`${root.agent.id} ${folder}`),
  );
  const message = `${sample(bare)} ${bare.length > 1 ? 'are start folders' : 'is a start folder'} with no settings for ${root.agent.title}, so these rules do not hold there`;
  return bare.length > 0
    ? [{ severity: 'warning', place: { file, range: START }, message, help: 'run `perms init`' }]
    : [];
}

export const unprotectedFolder: Check = {
  id: 'unprotected-folder',
  stage: 'effect',
  needsRepository: true,
  summary: "a subfolder whose own settings lack the root's asks and denies",
  explanation: 'Settings in a subfolder show that people start an agent there.',
  closing: 'A warning.',
  async *run(session, _, project) {
    const team = teamSessionOf(project, session);
    const root = rootSessionOf(project, session);
    if (!root || project.isSample) return;
    if (session === root) return yield* await withoutSettings(team, project);
    const [file] = ownFiles(team);
    const lost = file ? lostLimits(team, teamSessionOf(project, root), project) : [];
    if (!file || !lost[0]) return;
    const isListed = project.entries.some((entry) => entry.file === file.path);
    yield {
      severity: 'warning',
      place: { file, range: START },
      message: `started in ${team.folder}, ${team.agent.title} is not held by ${count(lost.length, 'limit')} of the root: ${sample(lost.map(({ rule }) => rule.text))}`,
      help: isListed
        ? 'run `perms init`'
        : `add "${team.folder}" to "startFolders" in ${CONFIG_FILE}, and run \`perms init\``,
      witness: lost[0].call,
    };
  },
};
