import { AGENTS } from '../../agents/index.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { type Grade, gradeOf } from '../../policy/grades.ts';
import { type Lock, readLock } from '../../project/lock.ts';
import { storeFor } from '../../project/store.ts';
import { ignoredAmong } from '../../repo/git.ts';
import { withoutIgnored } from '../../repo/working-tree.ts';
import { PermsError } from '../../util/errors.ts';
import { percent } from '../../util/words.ts';
import { withoutSecrets } from '../shared/mask.ts';
import { openWorkspace, type Workspace } from '../shared/workspace.ts';
import type { CoverageFacts } from './coverage.ts';
import { type Drift, driftOf } from './drift.ts';
import { configOf } from './flags.ts';
import { propose } from './propose.ts';
import { type Request, requestFor } from './request.ts';
import { standingGaps } from './standing-gaps.ts';
import type { InitOptions } from './types.ts';

export type CheckOptions = Pick<InitOptions, 'cwd' | 'byCoverage' | 'local' | 'onProgress'>;

interface Figure {
  readonly grade: Grade;
  readonly percent: number;
}

/** A file that the fresh report grades otherwise than the lock does. A side that does not measure it is absent. */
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
  /** The command that brings them up to date. */
  readonly command: string;
  readonly warnings: readonly string[];
}

type Findings = Pick<CheckResult, 'drift'> & Partial<Pick<CheckResult, 'regraded' | 'warnings'>>;

/** Those that became weak come first. */
function regradedFiles({ coverage }: Lock, { figures, thresholds }: CoverageFacts, { files }: Snapshot): Regraded[] {
  const figure = (counts: readonly [number, number] | undefined): Figure | undefined =>
    counts?.[1] ? { grade: gradeOf(counts, thresholds), percent: percent(...counts) } : undefined;
  return files
    .map((path) => ({ path, was: figure(coverage?.get(path)), now: figure(figures?.get(path)) }))
    .filter(({ was, now }) => was?.grade !== now?.grade)
    .sort((a, b) => Number(b.now?.grade === 'weak') - Number(a.now?.grade === 'weak'));
}

async function compareFiles(request: Request): Promise<Findings> {
  try {
    const { merged, policy, facts, generated } = await propose(request);
    return {
      drift: await driftOf(request, merged),
      regraded: facts.reports.length > 0 ? regradedFiles(request.lock, facts, request.workspace.snapshot) : [],
      warnings: [...facts.warnings, ...generated.flatMap((each) => standingGaps(each, policy, request.store.isLocal))],
    };
  } catch (error) {
    // A generated file that is too damaged to merge into has drifted, which is an answer and no failure.
    if (!(error instanceof PermsError)) throw error;
    const file = request.lock.entries.find((entry) => error.message.startsWith(`${entry.file}:`))?.file;
    if (file === undefined) throw error;
    const message = error.message
      .slice(file.length)
      .replace(/^:(\d+)(:\d+)?: /, 'line $1: ')
      .replace(/^: /, '');
    return { drift: [{ kind: 'changed', file, message: `${message}. Mend that first` }] };
  }
}

async function findDrift(opened: Workspace, options: CheckOptions): Promise<Findings> {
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

  // A report is held against the config, and is not saved in it.
  const request = await requestFor(workspace, store, lock, {});
  if (options.byCoverage && !configOf(store, request.draft).byCoverage) {
    throw new PermsError(
      `${store.configFile} does not follow coverage, so there is nothing to hold a report against`,
      'leave out --by-coverage, or start with `perms init --by-coverage`',
    );
  }
  return compareFiles({ ...request, options, checked: opened });
}

/** Whether the agents' files are what the config and the lock give. It writes nothing. */
export async function checkInit({ cwd, byCoverage, local, onProgress }: CheckOptions = {}): Promise<CheckResult> {
  const opened = await openWorkspace({ cwd });
  const { drift, regraded = [], warnings = [] } = await findDrift(opened, { byCoverage, local, onProgress });
  const ignored = local ? [] : await ignoredAmong(opened.snapshot, [...new Set(drift.map(({ file }) => file))]);
  return withoutSecrets({
    version: 1,
    drift,
    regraded,
    command: ['perms init', local && '--local', byCoverage && '--by-coverage'].filter(Boolean).join(' '),
    warnings: [
      ...warnings,
      ...ignored.map((file) => `Git ignores ${file}, so it does not count. Run \`git add -f ${file}\`.`),
    ],
  });
}
