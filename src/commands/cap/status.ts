// `perms cap status` and `perms cap settle`: show the targets whose outcome is unknown, and record what happened to them.

import { type Approval, Job, jobNames } from '../../cap/job.ts';
import { isRunning } from '../../cap/ledger.ts';
import { FileWatch } from '../../cap/tree.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import type { CommonOptions } from '../../model/api.d.ts';
import { commandLine } from '../../shell/word.ts';
import { PermsError } from '../../util/errors.ts';
import { sample } from '../../util/words.ts';
import { type JobOptions, openJob, rootOf } from './open.ts';

export interface JobStatus {
  readonly job: string;
  readonly command: string;
  readonly targets: number;
  readonly done: number;
  /** Approved targets that no run has started. */
  readonly left: number;
  readonly open: readonly { readonly target: string; readonly state: 'running' | 'failed' | 'unknown' }[];
  readonly total: number;
  readonly max: number;
  /** A frozen file that has changed, so that no run will act. */
  readonly changed?: string | undefined;
}

export interface StatusResult {
  readonly version: 1;
  readonly jobs: readonly JobStatus[];
}

function requireApproval(job: Job): Approval {
  const approval = job.approval();
  if (approval) return approval;
  const names = jobNames(job.root);
  throw new PermsError(
    `there is no job "${job.name}"`,
    names.length > 0 ? `the jobs are ${sample(names, 10)}` : '`perms cap approve` makes one',
  );
}

function statusOf(job: Job): Promise<JobStatus> {
  const approval = requireApproval(job);
  const { command, targets, max, tree } = approval;
  return job.withLedger('read', ({ attempts, outputs }) => {
    const open = [...attempts.values()].filter(({ state }) => state !== 'done');
    return {
      job: job.name,
      command: withoutSecrets(commandLine(command)),
      targets: targets.length,
      done: attempts.size - open.length,
      left: targets.filter((target) => !attempts.has(target)).length,
      open: open.map((attempt) => ({
        target: attempt.claim.target,
        state: attempt.state === 'failed' ? 'failed' : isRunning(attempt) ? 'running' : 'unknown',
      })),
      total: attempts.size,
      max,
      changed: new FileWatch(job, approval, tree?.list).changed(outputs),
    };
  });
}

export async function jobStatus(options: CommonOptions & { readonly job?: string | undefined }): Promise<StatusResult> {
  const root = await rootOf(options);
  const names = options.job === undefined ? jobNames(root) : [options.job];
  return { version: 1, jobs: await Promise.all(names.map(async (name) => statusOf(await Job.open(root, name)))) };
}

interface SettleOptions extends JobOptions {
  readonly targets: readonly string[];
  /** `retry` says that nothing happened, so the next run may act. */
  readonly as: 'done' | 'retry';
}

/** Records what a person found out about targets whose outcome was unknown. Settles all of them or none. */
export async function settle(options: SettleOptions): Promise<void> {
  const job = await openJob(options);
  requireApproval(job);
  await job.withLedger('append', (ledger) => {
    const claims = options.targets.map((target) => {
      const attempt = ledger.attempts.get(target);
      if (attempt && attempt.state !== 'done') return attempt.claim;
      throw new PermsError(
        `${target} ${attempt ? 'is done' : 'was never started'}, so there is nothing to settle`,
        `\`perms cap status ${job.name}\` lists what is open`,
      );
    });
    for (const { target, run } of claims)
      ledger.append({ event: options.as === 'done' ? 'done' : 'released', target, run });
  });
}
