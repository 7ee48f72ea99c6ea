// The third step of `init`: compiles a policy for each agent, and merges the entries into its files in memory.

import type { Repository } from '../../../facts/index.ts';
import type { Agent, Loss } from '../../../model/agent.ts';
import { type BlockEntry, type Entry, identityOf } from '../../../model/entry.ts';
import type { Policy } from '../../../model/policy.ts';
import { type EditDecisions, Session } from '../../../model/session.ts';
import { locationOf, type Settings } from '../../../model/settings.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { guidanceFor, NO_GUIDANCE } from '../../../policy/action-rules.ts';
import type { JsonDraft } from '../../../project/json-draft.ts';
import { EMPTY_LOCK, IGNORE_FILE, type Lock, lockFor } from '../../../project/lock.ts';
import { type Merged, mergeEntries, textsOf } from '../../../project/merge.ts';
import { withChanges } from '../../../repo/overlay.ts';
import { PermsError } from '../../../util/errors.ts';
import { nameOf } from '../../../util/paths.ts';
import { sample } from '../../../util/words.ts';
import { AGENTS } from '../../index.ts';
import { enforcingHook, floorOf, hookEntries, withHook } from '../enforced.ts';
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

async function generateFor(agent: Agent, policy: Policy, destination: Destination): Promise<Generated> {
  const { snapshot, handWritten, context, isLocal, budget, onProgress } = destination;
  const lock = lockFor(agent, destination.lock);
  const kept = await agent.read(handWritten, context, REPOSITORY_SCOPES);

  onProgress?.(`Choosing rules for ${agent.title}`);
  const floor = floorOf(policy, agent);
  const compiled = agent.compile(floor, { tree: snapshot, context, kept, previous: lock.entries, isLocal }, budget);
  // Guidance goes in files that the team shares, so `--local` writes none.
  const guidance = isLocal ? NO_GUIDANCE : await guidanceFor(agent, snapshot, policy, compiled);
  const wanted = [...compiled.entries, ...(await hookEntries(agent, policy, isLocal)), ...guidance.entries];
  const merged = await mergeEntries(snapshot, lock, wanted);
  const session = await withHook(await openMerged(agent, destination, merged), destination.enforced);
  const isHookOff = floor !== policy && !enforcingHook(session);
  const losses = [
    ...compiled.losses.filter(({ isClosedByHook }) => floor === policy || !isClosedByHook),
    ...hiddenBuildSettings(session, snapshot.files),
    ...(isHookOff
      ? [
          {
            message: 'Your settings switch hooks off, so neither the scope nor the budget holds',
            paths: [],
            isGrave: true,
          },
        ]
      : []),
  ];
  const lossWarnings = losses
    .filter(({ isGrave }) => isGrave)
    .map(({ message, paths }) => `${agent.title}: ${message}${paths.length > 0 ? `: ${sample(paths)}` : ''}.`);

  onProgress?.(`Checking every file against the rules for ${agent.title}`);
  const alone = await openAlone(agent, destination, [...(compiled.withheld ?? []), ...wanted], kept);
  const hooked = await withHook(alone, destination.enforced);
  const planned = hooked.decideEdits(snapshot.files);
  verifyGates(alone, policy, losses);
  const actual = kept.files.length > 0 ? session.decideEdits(snapshot.files) : planned;
  const owned = new Set(merged.owned.map(identityOf));
  // After a run that was cut short, a missing rule may never have been written.
  const restored = lock.pending ? [] : merged.missing.filter((entry) => owned.has(identityOf(entry)));
  const warnings = [
    ...guidance.warnings,
    ...lossWarnings,
    // The hook's verdicts are the policy's own.
    ...(hooked === alone
      ? verifyEdits(agent, policy, planned)
      : verifyEdits(agent, floor, alone.decideEdits(snapshot.files))),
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
async function placeholderLines(after: Snapshot, { agents, context, isLocal }: Destination): Promise<string[]> {
  const lines: string[] = [];
  for (const agent of agents) {
    const settings = await agent.read(after, context, isLocal ? REPOSITORY_SCOPES : ['project']);
    for (const { path, isFolder } of agent.placeholders?.(settings, context, after.files) ?? []) {
      const line = `/${path.replace(/[\\*?[\] ]/g, '\\$&').replace(/\p{Cc}/gu, '?')}`;
      // A placeholder is never a folder, so a real folder of that name need not be ignored.
      lines.push(line, ...(isFolder && !isOftenIgnored(nameOf(path)) ? [`!${line}/`] : []));
    }
  }
  return lines;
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
  readonly generated: readonly Generated[];
  /** The merged files of each agent and .gitignore. An agent that the config no longer lists loses its entries. */
  readonly merged: readonly Merged[];
  /** The gitignore lines for a sandbox's placeholders. */
  readonly placeholders: readonly string[];
}

export async function compilePolicy(policy: Policy, destination: Destination): Promise<Compilation> {
  const { snapshot, agents, lock, draft, isLocal } = destination;
  const generated: Generated[] = [];
  for (const agent of agents) generated.push(await generateFor(agent, policy, destination));
  const dropped = AGENTS.filter((agent) => !agents.includes(agent));
  const merged = [
    ...generated.map((each) => each.merged),
    ...(await Promise.all(dropped.map((agent) => mergeEntries(snapshot, lockFor(agent, lock), [])))),
  ];
  const texts = textsOf(merged).set(draft.path, draft.text);
  const placeholders = policy.isSandboxed ? await placeholderLines(withChanges(snapshot, texts), destination) : [];
  if (!isLocal) merged.push(await mergeIgnoreBlock(destination, placeholders));
  return { generated, merged, placeholders };
}
