import { randomUUID } from 'node:crypto';
import { parseEnv } from 'node:util';
import { execute } from '../../cap/execute.ts';
import type { Approval } from '../../cap/job.ts';
import { isRunning, type Ledger } from '../../cap/ledger.ts';
import { type Breach, commandBreach, fileBreach, listBreach, totalBreach, unapproved } from '../../cap/limits.ts';
import { isTableFile, readTargets } from '../../cap/targets.ts';
import { withoutSecrets } from '../shared/mask.ts';
import { type JobOptions, openJob, readGiven } from './open.ts';

export interface RunOptions extends JobOptions {
  readonly targets: string;
  /** Where given, it has to be the approved one. */
  readonly command?: readonly string[] | undefined;
  readonly column?: string | undefined;
  readonly dryRun?: boolean | undefined;
  readonly onProgress?: ((text: string) => void) | undefined;
  readonly onOutput?: ((text: string) => void) | undefined;
}

interface Stop {
  readonly breach?: Breach | undefined;
  readonly failure?: { readonly target: string; readonly fault: string } | undefined;
}

export interface RunResult extends Stop {
  readonly version: 1;
  readonly job: string;
  readonly dryRun: boolean;
  /** By this run. In a dry run, what it would do. */
  readonly done: number;
  /** Done before, or taken by another run. */
  readonly skipped: number;
  /** Targets of the list that may or may not have been acted on, and wait for a person. */
  readonly unsettled: readonly string[];
  /** What counts against `max`: all that is done, running or unsettled. */
  readonly total: number;
  readonly max: number;
}

async function actOn(
  root: string,
  approval: Approval,
  ledger: Ledger,
  fresh: readonly string[],
  options: RunOptions,
): Promise<Stop & { done: number }> {
  const secrets = approval.envFile ? parseEnv(readGiven(approval.envFile, root).text) : {};
  const run = randomUUID();
  let done = 0;
  for (const [index, target] of fresh.entries()) {
    if (ledger.attempts.has(target)) continue;
    options.onProgress?.(`${options.job}: ${index + 1} of ${fresh.length}`);
    // A long run must not carry on with a script that was edited meanwhile.
    const breach = fileBreach(root, approval);
    if (breach) return { done, breach };
    ledger.append({ event: 'claim', target, run, pid: process.pid, time: Date.now(), max: approval.max });
    const holder = ledger.attempts.get(target)?.claim.run;
    if (holder === undefined) return { done, breach: totalBreach(approval, ledger, fresh.length - index) };
    if (holder !== run) continue;
    const { hasStarted, fault, output } = await execute(root, approval, secrets as Record<string, string>, target);
    // A command that fails may have acted first, as when a provider times out.
    ledger.append({ event: fault === undefined ? 'done' : hasStarted ? 'failed' : 'released', target, run });
    if (output !== '') options.onOutput?.(withoutSecrets(output));
    if (fault !== undefined) return { done, failure: { target, fault } };
    done++;
  }
  return { done };
}

export async function runJob(options: RunOptions): Promise<RunResult> {
  const job = await openJob(options);
  const dryRun = options.dryRun ?? false;
  const nothing = { version: 1, job: job.name, dryRun, done: 0, skipped: 0, unsettled: [], total: 0, max: 0 } as const;
  const approval = job.approval();
  if (!approval) return { ...nothing, breach: unapproved(job.name) };
  const approved = new Set(approval.targets);
  const table =
    isTableFile(options.targets) || options.column ? { column: options.column ?? approval.column } : undefined;
  const guard = async (): Promise<void> =>
    (await import('./hidden-list.ts')).refuseHiddenList(options, approval.envFile);
  const read = async (): Promise<readonly string[]> =>
    readTargets(readGiven(options.targets, options.cwd), table, approved).targets;
  const targets = await read().catch(async (error: unknown) => {
    await guard();
    throw error;
  });
  const offList = listBreach(approved, targets);
  if (offList) await guard();

  return job.withLedger(dryRun ? 'read' : 'append', async (ledger) => {
    const { max } = approval;
    const fresh = targets.filter((target) => !ledger.attempts.has(target));
    const breach =
      offList ??
      commandBreach(approval, options.command) ??
      fileBreach(job.root, approval) ??
      totalBreach(approval, ledger, fresh.length);
    if (breach) return { ...nothing, total: ledger.attempts.size, max, breach: withoutSecrets(breach) };
    const acted = dryRun ? { done: fresh.length } : await actOn(job.root, approval, ledger, fresh, options);
    const attempts = targets.flatMap((target) => ledger.attempts.get(target) ?? []);
    const unsettled = attempts
      .filter((attempt) => attempt.state !== 'done' && !isRunning(attempt))
      .map(({ claim }) => claim.target);
    const skipped = attempts.length - unsettled.length - (dryRun ? 0 : acted.done);
    return { ...nothing, ...acted, skipped, unsettled, total: ledger.attempts.size + (dryRun ? fresh.length : 0), max };
  });
}
