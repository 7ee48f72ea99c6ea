// The second step of `init`: facts and config in, a `Policy` out.

import type { Facts } from '../facts/index.ts';
import { withoutPrompts } from '../model/agent.ts';
import { type Entry, entryOfRule } from '../model/entry.ts';
import type { AgentInfo } from '../model/manifest.ts';
import type { CommandEntry, PathEntry, Policy, ToolEntry } from '../model/policy.ts';
import type { Session } from '../model/session.ts';
import type { PathPattern } from '../patterns/path-pattern.ts';
import type { Config } from '../project/config.ts';
import { type Layer, layerWith } from '../project/extends.ts';
import type { LockedCoverage } from '../project/lock.ts';
import { getOrCreate, groupBy } from '../util/collections.ts';
import { baseline } from './baseline.ts';
import { coverageScope } from './by-coverage.ts';
import { withFeatureScope } from './by-feature.ts';
import { planCommands } from './commands/index.ts';
import { teamCommands } from './commands/team.ts';
import { type FeatureScope, featureScope, type ScopeChoices } from './features.ts';
import { coverageFigures } from './figures.ts';
import { type GradedFile, gradeFiles } from './grades.ts';
import { editEntry, instructionGuards, sharedPolicyGuards } from './guards.ts';
import { mcpGates } from './mcp-gates.ts';
import { applyPins } from './pins.ts';
import { coverOf } from './user-glob.ts';

interface Choices extends ScopeChoices {
  /** Only for one person's scope: their own config, which `config` has merged with the team's. */
  readonly ownConfig: Config | undefined;
  /** The files of the team's policy. */
  readonly layers: readonly Layer[];
  /** All the agents that perms knows. Their permission files are protected whether the team uses them or not. */
  readonly knownAgents: readonly AgentInfo[];
  /** What the team's last run wrote. */
  readonly teamEntries: readonly Entry[];
  readonly lockedCoverage: LockedCoverage | undefined;
  /** Where coverage reports have been seen, on this machine or another. */
  readonly reportPlaces: readonly PathPattern[];
  /** `--allow-at` or `--deny-below` was given. */
  readonly isThresholdChanged: boolean;
  /** `--accept-drop` was given. */
  readonly acceptsDrop: boolean;
}

/** A policy, with the intermediate results that the lock and the summary need. */
export interface Plan {
  readonly policy: Policy;
  /** These two are undefined where the config does not follow coverage. */
  readonly figures: LockedCoverage | undefined;
  readonly gradedFiles: readonly GradedFile[] | undefined;
  readonly featureScope: FeatureScope | undefined;
  /** The part of `warnings` that is about coverage. */
  readonly coverageWarnings: readonly string[];
  /** Includes the warnings from gathering facts. */
  readonly warnings: readonly string[];
}

/** The team's rules do not load where an agent starts in a subfolder, so a personal file repeats the hand-written limits. */
function teamLimits(session: Session, files: readonly string[], generated: readonly Entry[]): PathEntry[] {
  const { agent, settings } = session;
  const others = settings.rules.filter((rule) => rule.verdict === 'allow' || entryOfRule(rule, generated));
  if (others.length === settings.rules.length) return [];
  const removals = new Map(others.map((rule) => [rule, []]));
  const limitsAlone = session.withSettings(agent.amend?.(settings, removals) ?? settings);
  return [...groupBy(limitsAlone.decideEdits(files), ([, { rule }]) => rule)].flatMap(([rule, decided]) =>
    rule && !removals.has(rule)
      ? coverOf(files, new Set(decided.map(([path]) => path)), 'take').map((pattern) =>
          editEntry(rule.verdict, 'guard', pattern, `the team's ${rule.text}`),
        )
      : [],
  );
}

function sharedSource(layers: readonly Layer[], keys: readonly string[]): string | undefined {
  const layer = layerWith(layers, keys);
  return layer === layers.at(-1) ? undefined : layer?.path;
}

/** Marks each command that a shared policy lists, or whose gate it sets. */
function withSources(commands: readonly CommandEntry[], layers: readonly Layer[]): CommandEntry[] {
  const keyOf = ({ verdict, words }: CommandEntry): string => `${verdict} ${words.join(' ')}`;
  const listedIn = new Map(
    layers
      .slice(0, -1)
      .flatMap(({ path, config }) => teamCommands(config.commands ?? {}).map((each) => [keyOf(each), path])),
  );
  return commands.map((entry) => {
    const { reason, category = '' } = entry;
    const source =
      reason.origin === 'team'
        ? listedIn.get(keyOf(entry))
        : reason.origin === 'gate' && sharedSource(layers, ['gates', category]);
    return source ? { ...entry, reason: { ...reason, source } } : entry;
  });
}

/** The entries that no scope can change: the baseline, with the pins applied. */
async function fixedEntries(
  { snapshot, sessions }: Facts,
  { config, ownConfig, layers, knownAgents, teamEntries, reportPlaces }: Choices,
  tools: readonly ToolEntry[],
): Promise<{ entries: PathEntry[]; warnings: string[] }> {
  const hooks = sessions.flatMap(({ agent, settings }) => agent.hooks?.(settings) ?? []);
  const agents = sessions.map(({ agent }) => agent);
  const base = [
    ...(await baseline(snapshot, knownAgents, reportPlaces, hooks, Boolean(config.startFolders?.length))),
    ...instructionGuards(snapshot, agents, knownAgents, tools),
    ...sharedPolicyGuards(snapshot, layers),
    ...(config.capFolder ? [editEntry('deny', 'guard', `${config.capFolder}/**`, 'the approvals of capped jobs')] : []),
  ];
  const pinned = applyPins(base, config, snapshot, knownAgents, (keys) => sharedSource(layers, keys));
  if (!ownConfig) return pinned;
  // One person's scope takes the team's limits, and not what the team's pins allow.
  const entries = [
    ...pinned.entries.filter(({ verdict }) => verdict !== 'allow'),
    ...sessions.flatMap((session) => teamLimits(session, snapshot.files, teamEntries)),
    ...applyPins(base, ownConfig, snapshot, knownAgents).entries.filter(({ verdict }) => verdict === 'allow'),
  ];
  return { ...pinned, entries };
}

function isGatedByHand({ handWritten }: Facts, target: string): boolean {
  return handWritten.some(({ agent, settings, context }) => {
    if (settings.rules.length === 0) return false;
    const { rule } = agent.decide(settings, { kind: 'bash', target }, withoutPrompts(context));
    return rule !== undefined && rule.verdict !== 'allow';
  });
}

export async function planPolicy(facts: Facts, choices: Choices): Promise<Plan> {
  const { snapshot, mcp } = facts;
  const { config } = choices;
  const { figures, warnings } = await coverageFigures(facts, choices);
  const tools = mcpGates(mcp.servers, config.gates);
  const fixed = await fixedEntries(facts, choices, tools);
  const features = await featureScope(facts, choices, fixed.entries);
  const paths = [...fixed.entries, ...(features?.guards ?? [])];
  const gradedFiles =
    figures && (await gradeFiles(snapshot, paths, figures, config.byCoverage ?? {}, choices.knownAgents));
  // Many checks lead to the same commands.
  const gated = new Map<string, boolean>();
  const planned = await planCommands(snapshot, config, (line) =>
    getOrCreate(gated, line, () => isGatedByHand(facts, line)),
  );
  const policy: Policy = {
    paths,
    scope: gradedFiles && coverageScope(gradedFiles, choices.knownAgents),
    tools,
    commands: withSources(planned.commands, choices.layers).filter(
      ({ verdict, reason }) => config.cap || config.capFolder || verdict !== 'allow' || reason.origin !== 'cap',
    ),
    isScoped: gradedFiles !== undefined || features !== undefined,
    isUnattended: config.unattended ?? false,
    isEnforced: config.enforce ?? false,
    budget: config.budget,
    wrappers: config.commands?.wrappers,
    isSandboxed: config.sandbox ?? false,
    isGitOpen: config.openGit ?? false,
    builds: facts.builds,
    ignored: facts.ignored,
  };
  return {
    policy: features ? withFeatureScope(policy, features.entries, snapshot.files) : policy,
    figures,
    gradedFiles,
    featureScope: features,
    coverageWarnings: warnings,
    warnings: [
      ...[warnings, mcp.warnings, fixed.warnings, features?.warnings ?? [], planned.warnings].flat(),
      ...(config.budget && !config.enforce ? ['"budget" limits nothing without the hook. Add `--enforce`.'] : []),
    ],
  };
}
