// The third step of `init`: compiles a policy for each agent, and merges the entries into its files in memory.

import type { Repository } from '../../../facts/index.ts';
import { type Agent, type Loss, type Placeholder, startedIn, withoutLinks } from '../../../model/agent.ts';
import { affectedKinds } from '../../../model/changes.ts';
import { type BlockEntry, type Entry, identityOf } from '../../../model/entry.ts';
import { hooksOffSentence } from '../../../model/hook.ts';
import type { Policy } from '../../../model/policy.ts';
import { type EditDecisions, Session } from '../../../model/session.ts';
import { locationOf, type Settings } from '../../../model/settings.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { guidanceFor, NO_GUIDANCE } from '../../../policy/action-rules.ts';
import type { JsonDraft } from '../../../project/json-draft.ts';
import { EMPTY_LOCK, IGNORE_FILE, type Lock, lockFor } from '../../../project/lock.ts';
import { type Merged, mergeEntries, textsOf } from '../../../project/merge.ts';
import { filesIn } from '../../../repo/listing.ts';
import { withChanges } from '../../../repo/overlay.ts';
import { groupBy, uniqueBy } from '../../../util/collections.ts';
import { PermsError } from '../../../util/errors.ts';
import { isInside, nameOf } from '../../../util/paths.ts';
import { sample } from '../../../util/words.ts';
import { AGENTS } from '../../index.ts';
import { lossSentence } from '../compile.ts';
import { floorOf, hookEntries, withHook } from '../enforced.ts';
import {
  hiddenBuildSettings,
  localOverrideWarnings,
  overrideWarnings,
  restoredWarnings,
  verifyEdits,
  verifyGates,
  withinPolicy,
} from './verify.ts';

interface Destination extends Repository {
  readonly lock: Lock;
  /** The config file as it will be written, which a sandbox protects too. */
  readonly draft: JsonDraft;
  /** The files, with the policy that the hook will answer from. */
  readonly enforced: Snapshot;
  /** The most rules that the policy's scope may take. */
  readonly budget: number;
  /** The folders below the root that get settings of their own. */
  readonly startFolders: readonly string[];
}

export interface Generated {
  /** The agent, with its settings as they will be. */
  readonly session: Session;
  /** What the policy calls for, whether or not a person wrote it first. */
  readonly wanted: readonly Entry[];
  readonly losses: readonly Loss[];
  readonly merged: Merged;
  /** What the generated rules say alone, and together with what people wrote. */
  readonly planned: EditDecisions;
  readonly actual: EditDecisions;
  /** The part of `warnings` that is about losses with `isGrave`. */
  readonly lossWarnings: readonly string[];
  readonly warnings: readonly string[];
}

const REPOSITORY_SCOPES = ['project', 'local'] as const;

/** The settings as they will be. A file that the agent would not load is refused. */
async function openMerged(agent: Agent, { snapshot, context }: Destination, { texts }: Merged): Promise<Session> {
  const session = await Session.open(agent, withChanges(snapshot, texts), context, REPOSITORY_SCOPES);
  const file = session.settings.files.find(({ path, faults }) => texts.has(path) && faults.length > 0);
  const fault = file?.faults[0];
  if (!file || !fault) return session;
  // Report the fault's position in the file on disk, since the merged text is never written.
  const present = (await agent.read(snapshot, context, REPOSITORY_SCOPES)).files.find(({ path }) => path === file.path);
  const shown = present?.faults.find(({ message }) => message === fault.message);
  throw new PermsError(
    `${present && shown ? locationOf({ file: present, range: shown.range }) : file.path}: ${fault.message}`,
    `${agent.title} does not load the file for that, so no rule in it would hold. Nothing was written; mend it and try again`,
  );
}

/** The settings that these entries would make if people had written none. */
async function openAlone(
  agent: Agent,
  { snapshot, context, isLocal }: Destination,
  entries: readonly Entry[],
  kept: Settings,
): Promise<Session> {
  const paths = [...entries.map(({ file }) => file), ...kept.files.map(({ path }) => path)];
  const blank = withChanges(snapshot, new Map(paths.map((path) => [path, undefined])));
  const alone = withChanges(blank, (await mergeEntries(blank, EMPTY_LOCK, entries)).texts);
  return Session.open(agent, alone, context, [isLocal ? 'local' : 'project']);
}

/** The decisions of `session`, given those of `alone`. Only the files that people's own rules may affect are asked about. */
function decidedAgain(planned: EditDecisions, alone: Session, session: Session): EditDecisions {
  const kindsAt = affectedKinds(session.agent, alone.settings, session.settings, withoutLinks(session.context));
  const isHookSame = !alone.agent.enforcedFile === !session.agent.enforcedFile;
  const again = session.decideEdits(
    [...planned.keys()].filter((path) => !isHookSame || kindsAt(path).includes('edit')),
  );
  if (again.size === 0) return planned;
  const all = new Map(planned);
  for (const [path, decision] of again) all.set(path, decision);
  return all;
}

function withScopeOf(folder: string, policy: Policy): Policy {
  const { scope } = policy;
  if (!scope || folder === '') return policy;
  return { ...policy, scope: { ...scope, files: scope.files.filter(({ path }) => isInside(folder, path)) } };
}

/** `given` has the files as they will be, so far as they were written for the folders above this one. */
async function generateFor(agent: Agent, whole: Policy, given: Destination, folder = ''): Promise<Generated> {
  const context = folder === '' ? given.context : startedIn(given.context, folder);
  const destination = { ...given, context };
  const { snapshot, handWritten, isLocal, budget, onProgress } = destination;
  const [policy, files] = [withScopeOf(folder, whole), filesIn(snapshot.files, folder)];
  const lock = lockFor(agent, destination.lock, folder);
  const kept = await agent.read(handWritten, context, REPOSITORY_SCOPES);
  const start =
    folder === '' ? undefined : { folder, atRoot: await agent.read(handWritten, given.context, ['project']) };

  onProgress?.(`Choosing rules for ${agent.title}${start ? ` in ${folder}` : ''}`);
  const floor = floorOf(policy, agent);
  const target = { tree: snapshot, context, kept, previous: lock.entries, isLocal, start };
  const compiled = agent.compile(floor, target, budget);
  // Guidance goes in files that the team shares, so `--local` writes none. The root's is read from a subfolder too.
  const guidance = isLocal || start ? NO_GUIDANCE : await guidanceFor(agent, snapshot, policy, compiled);
  const wanted = [...compiled.entries, ...(await hookEntries(agent, policy, isLocal, folder)), ...guidance.entries];
  const merged = await mergeEntries(snapshot, lock, wanted);
  const session = await withHook(await openMerged(agent, destination, merged), destination.enforced);
  const hookSwitch = floor !== policy && agent.hooksOffBy?.(session.settings);
  const losses = [
    ...compiled.losses.filter(({ isClosedByHook }) => floor === policy || !isClosedByHook),
    ...hiddenBuildSettings(session, snapshot.files),
    ...(hookSwitch
      ? [
          {
            message: hooksOffSentence(hookSwitch),
            paths: [],
            isGrave: true,
          },
        ]
      : []),
  ];
  const lossWarnings = losses.filter(({ isGrave }) => isGrave).map((loss) => `${agent.title}: ${lossSentence(loss)}`);

  onProgress?.(`Checking every file against the rules for ${agent.title}`);
  const alone = await openAlone(agent, destination, [...(compiled.withheld ?? []), ...wanted], kept);
  const hooked = await withHook(alone, destination.enforced);
  const planned = hooked.decideEdits(files);
  if (!start || !agent.manifest.inheritsFromRoot) verifyGates(alone, policy, losses);
  const actual = kept.files.length > 0 ? decidedAgain(planned, hooked, session) : planned;
  const owned = new Set(merged.owned.map(identityOf));
  // After a run that was cut short, a missing rule may never have been written.
  const restored = lock.pending ? [] : merged.missing.filter((entry) => owned.has(identityOf(entry)));
  const warnings = [
    ...guidance.warnings,
    ...lossWarnings,
    // The hook's verdicts are the policy's own.
    ...verifyEdits(agent, floor, hooked === alone ? planned : alone.decideEdits(files)),
    ...(isLocal ? localOverrideWarnings : overrideWarnings)(agent, planned, withinPolicy(policy, planned, actual)),
    ...restoredWarnings(restored, kept.rules),
  ];
  return { session, wanted, losses, merged, planned, actual, lossWarnings, warnings };
}

/** Folders that people often ignore in their own git config, which a `!` line in .gitignore would overrule. */
function isOftenIgnored(name: string): boolean {
  return (
    ['.idea', '.vscode'].includes(name) ||
    AGENTS.some(({ manifest }) => manifest.isFolderOftenIgnored && manifest.folder === name)
  );
}

/**
 * While a sandboxed command runs, a device file stands on each absent path that it must not create. Git refuses to add
 * such a placeholder, so `git add -A` fails without these gitignore lines. `after` has the new settings.
 */
async function placeholderLines(after: Snapshot, { isLocal }: Destination, sessions: Session[]): Promise<string[]> {
  const found: Placeholder[] = [];
  for (const { agent, context } of sessions) {
    const settings = await agent.read(after, context, isLocal ? REPOSITORY_SCOPES : ['project']);
    found.push(...(agent.placeholders?.(settings, context, after.files) ?? []));
  }
  return uniqueBy(found, ({ path }) => path).flatMap(({ path, isFolder }) => {
    const line = `/${path.replace(/[\\*?[\] ]/g, '\\$&').replace(/\p{Cc}/gu, '?')}`;
    // A placeholder is never a folder, so a real folder of that name need not be ignored.
    return [line, ...(isFolder && !isOftenIgnored(nameOf(path)) ? [`!${line}/`] : [])];
  });
}

/** The block goes first in the file, so that people's own lines override it. */
function mergeIgnoreBlock({ snapshot, lock }: Destination, lines: readonly string[]): Promise<Merged> {
  const note = '# The sandbox puts placeholders here. To commit a real file of such a name, use `git add -f`.';
  const block: BlockEntry = {
    kind: 'block',
    file: IGNORE_FILE,
    at: 'sandbox',
    text: [note, ...lines].join('\n'),
    leads: true,
    origin: 'sandbox',
    evidence: 'or else `git add -A` fails in the sandbox',
  };
  const entries = lock.entries.filter(({ file }) => file === IGNORE_FILE);
  return mergeEntries(snapshot, { ...lock, entries }, lines.length > 0 ? [block] : []);
}

export interface Compilation {
  /** For each agent, started at the root. */
  readonly generated: readonly Generated[];
  /** For each agent and start folder. */
  readonly inFolders: readonly Generated[];
  /** The agents' merged files, and .gitignore. An agent or a folder that the config no longer lists loses its entries. */
  readonly merged: readonly Merged[];
  /** The gitignore lines for a sandbox's placeholders. */
  readonly placeholders: readonly string[];
}

export async function compilePolicy(policy: Policy, destination: Destination): Promise<Compilation> {
  const { snapshot, agents, lock, draft, isLocal, startFolders } = destination;
  const [generated, inFolders] = [[] as Generated[], [] as Generated[]];
  for (const agent of agents) {
    const root = await generateFor(agent, policy, destination);
    generated.push(root);
    if (startFolders.length === 0) continue;
    const above = { ...withChanges(snapshot, root.merged.texts), files: snapshot.files };
    for (const folder of startFolders)
      inFolders.push(await generateFor(agent, policy, { ...destination, snapshot: above }, folder));
  }
  const all = [...generated, ...inFolders];
  const written = textsOf(all.map((each) => each.merged));
  const dropped = lock.entries.filter(({ file }) => !written.has(file) && file !== IGNORE_FILE);
  const merged = [...all.map((each) => each.merged), await mergeEntries(snapshot, { ...lock, entries: dropped }, [])];
  const after = withChanges(snapshot, textsOf(merged).set(draft.path, draft.text));
  const sessions = all.map(({ session }) => session);
  const placeholders = policy.isSandboxed ? await placeholderLines(after, destination, sessions) : [];
  if (!isLocal) merged.push(await mergeIgnoreBlock(destination, placeholders));
  return { generated, inFolders, merged, placeholders };
}

/** The messages that `pick` takes from each. One that holds in several folders is given once, and none of the root's again. */
export function messagesOf(
  { generated, inFolders }: Compilation,
  pick: (each: Generated) => readonly string[],
): { atRoot: string[]; inFolders: string[] } {
  const atRoot = generated.flatMap(pick);
  const others = inFolders.flatMap((each) =>
    [...new Set(pick(each))].flatMap((text) => (atRoot.includes(text) ? [] : { text, folder: each.session.folder })),
  );
  const grouped = [...groupBy(others, ({ text }) => text)].map(([text, group]) => {
    const folders = group.map(({ folder }) => folder);
    const isEverywhere = folders.length > 1 && folders.length * generated.length === inFolders.length;
    return `${text.replace(/\.$/, '')} (started in ${isEverywhere ? 'any package' : sample(folders, 2)}).`;
  });
  return { atRoot, inFolders: grouped };
}
