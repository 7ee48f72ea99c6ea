import { ownFiles } from '../../agents/shared/linting.ts';
import { type Entry, verdictOf } from '../../model/entry.ts';
import { hooksOffSentence, isOwnCommand } from '../../model/hook.ts';
import type { Finding } from '../../model/lint.ts';
import { startFolderOf } from '../../model/manifest.ts';
import { POLICY_FILE } from '../../model/policy.ts';
import type { Session } from '../../model/session.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { cachedFor, groupBy } from '../../util/collections.ts';
import { itemsOf, nodeAt, parseJson } from '../../util/json-tree.ts';
import { resolvePath } from '../../util/paths.ts';
import type { SourceFile } from '../../util/source-file.ts';
import { count, listed, sample } from '../../util/words.ts';
import { type Check, type LoadedProject, teamSessionOf } from '../project.ts';

function deletedRules({ settings }: Session, file: SourceFile, entries: readonly Entry[]): string[] {
  const rules = settings.rules.filter((rule) => rule.file.path === file.path);
  const present = new Set(rules.map(({ verdict, text }) => `${verdict} ${text}`));
  const loaded = new Set(rules.map(({ text }) => text));
  return entries.flatMap((entry) => {
    if (entry.kind !== 'rule' || !['ask', 'deny'].includes(verdictOf(entry))) return [];
    const { text } = entry;
    // Some entries, such as the gate of an MCP tool, stand in the file without being rules.
    const isSetting = !loaded.has(text) && file.text.includes(text);
    return isSetting || present.has(`${verdictOf(entry)} ${text}`) || present.has(`deny ${text}`) ? [] : text;
  });
}

const treeOf = cachedFor((file: SourceFile) => parseJson(file, 'jsonc').tree);

/** The events at which the file no longer runs `perms enforce`. */
function deletedHooks({ agent }: Session, file: SourceFile, entries: readonly Entry[]): string[] {
  const runsOwn = (place: readonly string[]): boolean =>
    itemsOf(nodeAt(treeOf(file), place))
      .flatMap((group) => itemsOf(nodeAt(group, ['hooks'])))
      .some((hook) => isOwnCommand(agent.id, String(nodeAt(hook, ['command'])?.value)));
  const places = entries.filter(({ origin }) => origin === 'hook').map(({ at }) => at.split('.'));
  return places.filter((place) => !runsOwn(place)).map((place) => place.at(-1) as string);
}

/** A switch that a person has set to another value is their choice, and plain to see. */
function deletedSwitches({ agent }: Session, file: SourceFile, entries: readonly Entry[]): string[] {
  const [section] = agent.manifest.sandboxKey?.split('.') ?? [];
  return entries.flatMap(({ kind, at }) => {
    const place = at.split('.');
    return kind === 'key' && place[0] === section && !nodeAt(treeOf(file), place) ? at : [];
  });
}

async function* findingsIn(
  session: Session,
  snapshot: Snapshot,
  path: string,
  entries: readonly Entry[],
): AsyncGenerator<Finding> {
  const loaded = ownFiles(session).find((each) => each.path === path);
  const text = loaded?.text ?? (await snapshot.read(path));
  const isMissing = text === undefined;
  // Deleting one's own settings takes nothing from the team.
  if (isMissing && path === session.agent.manifest.localFile) return;
  const file = loaded ?? { path, text: text ?? '' };
  const finding = (what: string, help: string): Finding => ({
    severity: 'error',
    place: { file: (isMissing && ownFiles(session)[0]) || file, range: { offset: 0, length: 1 } },
    message: `${path} ${isMissing ? 'is missing, and with it' : 'lacks'} ${what}`,
    help,
  });
  const rules = loaded || isMissing ? deletedRules(session, file, entries) : [];
  if (rules.length > 0) {
    const help = 'run `perms init` to put them back; `perms explain` says how to lift one';
    yield finding(`${count(rules.length, 'rule')} that \`perms init\` wrote: ${sample(rules)}`, help);
  }
  const events = deletedHooks(session, file, entries);
  if (events.length > 0) {
    const help = 'run `perms init` to put it back, or `perms init --no-enforce` to do without it';
    yield finding(`the hook that enforces the policy, at ${listed(events)}`, help);
  }
  const switches = deletedSwitches(session, file, entries);
  if (switches.length > 0) {
    const help = 'run `perms init` to put them back, or `perms init --no-sandbox` to do without the sandbox';
    yield finding(`the sandbox settings that \`perms init\` wrote: ${listed(switches)}`, help);
  }
}

/** The team's hook is in its file, and still cannot work. Personal settings that stop it are for `perms doctor`. */
function* brokenHook(session: Session, project: LoadedProject): Generator<Finding> {
  const { entries, sessions, snapshot } = project;
  const isHooked = ({ agent: { manifest } }: Session): boolean =>
    entries.some(({ origin, file }) => origin === 'hook' && file === manifest.hooksFile);
  if (!isHooked(session)) return;
  const team = teamSessionOf(project, session);
  const files = ownFiles(team);
  const hookSwitch = team.agent.hooksOffBy?.(team.settings);
  if (hookSwitch && files.some(({ path }) => path === hookSwitch.file.path)) {
    const help = 'take the setting out, or run `perms init --no-enforce` to do without the hook';
    yield { severity: 'error', place: hookSwitch, message: hooksOffSentence(hookSwitch), help };
  }
  // All agents share the policy, so one of them reports it.
  const [file] = files;
  if (file && session === sessions.find(isHooked) && !snapshot.kindOf(resolvePath(snapshot.root, POLICY_FILE)))
    yield {
      severity: 'error',
      place: { file, range: { offset: 0, length: 1 } },
      message: `${POLICY_FILE} is missing, so the hook refuses every call`,
      help: 'run `perms init`, and commit that file with the settings',
    };
}

export const deletedRule: Check = {
  id: 'deleted-rule',
  stage: 'effect',
  needsRepository: true,
  summary: 'a deny, ask, hook or sandbox setting that `perms init` wrote and someone deleted',
  explanation:
    'The lock still lists it, so the team believes that it holds. A hook also counts where shared settings switch hooks off, or its policy file is missing. To lift a rule, change the config. An error.',
  async *run(session, _, project) {
    const { entries, isSample, snapshot } = project;
    if (isSample) return;
    const { manifest } = session.agent;
    const written = groupBy(
      entries.filter(({ kind }) => kind !== 'block'),
      ({ file }) => file,
    );
    for (const [path, own] of written)
      if (startFolderOf(manifest, path) === session.folder) yield* findingsIn(session, snapshot, path, own);
    yield* brokenHook(session, project);
  },
};
