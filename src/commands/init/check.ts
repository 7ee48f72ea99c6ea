// `perms init --check`: are the agents' files what the config and the lock give? It writes nothing.

import { isDeepStrictEqual } from 'node:util';
import { AGENTS } from '../../agents/index.ts';
import { type Generated, messagesOf } from '../../agents/shared/generate/index.ts';
import { overrideWarnings, withinPolicy } from '../../agents/shared/generate/verify.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import { lockedFiguresToday } from '../../facts/moved-figures.ts';
import { isMode } from '../../model/entry.ts';
import type { Policy } from '../../model/policy.ts';
import { type Grade, gradeOf } from '../../policy/grades.ts';
import { type Drift, driftOf } from '../../project/drift.ts';
import { lockedPolicies } from '../../project/extends.ts';
import { LOCK_FILE, type Lock, type LockedPolicy, readLock } from '../../project/lock.ts';
import { storeFor } from '../../project/store.ts';
import { ignoredAmong } from '../../repo/git.ts';
import { withoutIgnored } from '../../repo/working-tree.ts';
import { PermsError } from '../../util/errors.ts';
import { percent } from '../../util/words.ts';
import { openWorkspace, type Workspace } from '../shared/workspace.ts';
import { configWarnings, type Proposal, propose } from './index.ts';
import { type InitOptions, type Run, runIn } from './run.ts';
import { policyDrift, standingScope } from './standing-scope.ts';

type CheckOptions = Pick<InitOptions, 'cwd' | 'byCoverage' | 'acceptDrop' | 'local' | 'onProgress'>;

interface Figure {
  readonly grade: Grade;
  readonly percent: number;
}

/** A file whose grade differs between the lock (`was`) and the fresh report (`now`). Undefined means unmeasured. */
export interface Regraded {
  readonly path: string;
  readonly was?: Figure | undefined;
  readonly now?: Figure | undefined;
}

export interface CheckResult {
  readonly version: 1;
  /** Empty where the settings are up to date. */
  readonly drift: readonly Drift[];
  readonly regraded: readonly Regraded[];
  /** New source files that the rules leave open, which is no drift until a fresh report has been read. */
  readonly unmeasured: readonly string[];
  /** The command that brings them up to date. */
  readonly command: string;
  readonly warnings: readonly string[];
}

type Comparison = Pick<CheckResult, 'drift'> & Partial<Pick<CheckResult, 'regraded' | 'unmeasured' | 'warnings'>>;

/** Under today's names, so that a renamed file does not look newly measured. */
async function lockedFigures({ snapshot, lock, store }: Run): Promise<Lock['coverage']> {
  return lock.coverage && lockedFiguresToday(snapshot, lock.coverage, store.lockFile);
}

/** Those that became weak come first. */
function regradedFiles(coverage: Lock['coverage'], { figures, thresholds, facts }: Proposal): Regraded[] {
  const figure = (counts: readonly [number, number] | undefined): Figure | undefined =>
    counts?.[1] ? { grade: gradeOf(counts, thresholds), percent: percent(...counts) } : undefined;
  return facts.snapshot.files
    .map((path) => ({ path, was: figure(coverage?.get(path)), now: figure(figures?.get(path)) }))
    .filter(({ was, now }) => was?.grade !== now?.grade)
    .sort((a, b) => Number(b.now?.grade === 'weak') - Number(a.now?.grade === 'weak'));
}

/** Ways in which settings that are up to date still fall short of the policy, since `init` leaves what people wrote. */
function remainingGaps(
  { session: { agent }, merged, planned, actual, lossWarnings }: Generated,
  policy: Policy,
  isLocal: boolean,
): string[] {
  const allowed = new Map([...withinPolicy(policy, planned, actual)].filter(([, { verdict }]) => verdict === 'allow'));
  // The mode and the sandbox are reported elsewhere: by the files that the mode allows, and as drift.
  const keys = merged.overridden.filter(({ entry }) => entry.at !== agent.manifest.sandboxKey && !isMode(entry));
  return [
    ...lossWarnings,
    // The team's allows nearly always reach beyond one person's scope.
    ...(isLocal ? [] : overrideWarnings(agent, planned, allowed)),
    ...keys.map(
      ({ entry, value }) =>
        `"${entry.at}" is ${value} in ${entry.file}. It should be ${entry.value}, ${entry.evidence}.`,
    ),
  ];
}

/** Even a change that alters no rule, such as a new test, has to reach the lock, where reviewers and `lint` see it. */
function sharedPolicyDrift({ lock, layers, isLocal }: Run): Drift[] {
  const [was, is] = [lock.extends ?? [], isLocal ? [] : lockedPolicies(layers)];
  const lacking = (these: readonly LockedPolicy[], those: readonly LockedPolicy[]): string[] =>
    these.filter((each) => !those.some((other) => isDeepStrictEqual(each, other))).map(({ file }) => file);
  return [...new Set([...lacking(is, was), ...lacking(was, is)])].map((file) => ({
    kind: 'changed',
    file: LOCK_FILE,
    message: `the shared policy ${file} is not what it was at the last \`perms init\``,
  }));
}

async function compareFiles(run: Run): Promise<Comparison> {
  try {
    const proposal = await propose(run);
    const { merged, policy, facts, coverageWarnings } = proposal;
    const drift = await driftOf({ ...run, agents: AGENTS }, merged);
    const standing = drift.length > 0 ? await standingScope(run, proposal) : undefined;
    const hook = await policyDrift(run, proposal);
    return {
      drift: [...sharedPolicyDrift(run), ...(standing ? [] : drift), ...hook.drift],
      unmeasured: standing?.unmeasured ?? hook.unmeasured,
      regraded: facts.coverage ? regradedFiles(await lockedFigures(run), proposal) : [],
      warnings: [
        ...configWarnings(run),
        ...coverageWarnings,
        ...Object.values(messagesOf(proposal, (each) => remainingGaps(each, policy, run.isLocal))).flat(),
      ],
    };
  } catch (error) {
    // A generated file that is too damaged to merge into is reported as drift, not as an error.
    if (!(error instanceof PermsError)) throw error;
    const file = run.lock.entries.find((entry) => error.message.startsWith(`${entry.file}:`))?.file;
    if (file === undefined) throw error;
    const message = error.message
      .slice(file.length)
      .replace(/^:(\d+)(:\d+)?: /, 'line $1: ')
      .replace(/^: /, '');
    return { drift: [{ kind: 'changed', file, message: `${message}. Mend that first` }] };
  }
}

async function findDrift(opened: Workspace, options: CheckOptions): Promise<Comparison> {
  const store = storeFor(options.local);
  const snapshot = store.isLocal ? opened.snapshot : withoutIgnored(opened.snapshot);
  const workspace = { ...opened, snapshot, context: { ...opened.context, disk: snapshot } };
  const lock = await readLock(snapshot, AGENTS, store.lockFile);
  if (!lock || (await snapshot.read(store.configFile)) === undefined) {
    const file = lock ? store.configFile : store.lockFile;
    return {
      drift: [{ kind: 'missing', file, message: 'the file is missing. If init has been run, restore it from git' }],
    };
  }
  if (lock.pending)
    return { drift: [{ kind: 'changed', file: store.lockFile, message: 'a run of init was cut short' }] };

  const run = await runIn(workspace, lock, options, opened);
  if (options.byCoverage && !run.ownConfig.byCoverage) {
    throw new PermsError(
      `${store.configFile} does not follow coverage, so there is nothing to hold a report against`,
      'leave out --by-coverage, or start with `perms init --by-coverage`',
    );
  }
  return compareFiles(run);
}

export async function checkInit({
  cwd,
  byCoverage,
  acceptDrop,
  local,
  onProgress,
}: CheckOptions = {}): Promise<CheckResult> {
  const opened = await openWorkspace({ cwd });
  const {
    drift,
    regraded = [],
    unmeasured = [],
    warnings = [],
  } = await findDrift(opened, { byCoverage, acceptDrop, local, onProgress });
  const ignored = local ? [] : await ignoredAmong(opened.snapshot, [...new Set(drift.map(({ file }) => file))]);
  return withoutSecrets({
    version: 1,
    drift,
    regraded,
    unmeasured,
    command: [
      'perms init',
      local && '--local',
      byCoverage && '--by-coverage',
      byCoverage && acceptDrop && '--accept-drop',
    ]
      .filter(Boolean)
      .join(' '),
    warnings: [
      ...warnings,
      ...ignored.map((file) => `Git ignores ${file}, so it does not count. Run \`git add -f ${file}\`.`),
    ],
  });
}
