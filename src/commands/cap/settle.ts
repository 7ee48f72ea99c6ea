import { PermsError } from '../../util/errors.ts';
import { type JobOptions, openJob } from './open.ts';
import { requireApproval } from './status.ts';

export interface SettleOptions extends JobOptions {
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
