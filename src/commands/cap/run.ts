// `perms cap run`: checks a list against the approval, then acts on the targets that are not done yet.

import { parseEnv } from 'node:util';
import { AGENTS } from '../../agents/index.ts';
import { isRunning } from '../../cap/ledger.ts';
import { actOn, commandBreach, fileBreach, listBreach, type Stop, totalBreach, unapproved } from '../../cap/run.ts';
import { isTableFile, readTargets } from '../../cap/targets.ts';
import { FileWatch } from '../../cap/tree.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import { secretKind } from '../../catalog/secrets.ts';
import { SCOPES } from '../../model/settings.ts';
import { PermsError } from '../../util/errors.ts';
import { relativeInside, resolvePath } from '../../util/paths.ts';
import { openWorkspace, userPath } from '../shared/workspace.ts';
import { type JobOptions, listPath, openJob, readUserFile } from './open.ts';

interface RunOptions extends JobOptions {
  readonly targets: string;
  /** Where given, it has to be the approved one. */
  readonly command?: readonly string[] | undefined;
  readonly column?: string | undefined;
  readonly dryRun?: boolean | undefined;
  readonly onOutput?: ((text: string) => void) | undefined;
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

/**
 * An error quotes a line of the list, and the agent may run `cap run` unasked and outside the sandbox. Without this
 * check, it could read a secret by passing that file as the list.
 */
async function refuseHiddenList(options: RunOptions, envFile: string | undefined): Promise<void> {
  const workspace = await openWorkspace(options);
  const { snapshot, context } = workspace;
  const realOf = (path: string): string => snapshot.realPath(resolvePath(context.root, path));
  const given = userPath(workspace, options.targets);
  const real = realOf(given);
  let isHidden =
    secretKind(relativeInside(context.root, real) ?? real) !== undefined ||
    (envFile !== undefined && real === realOf(envFile));
  for (const agent of AGENTS) {
    const settings = await agent.read(snapshot, context, SCOPES);
    const decisions = [given, real].map((target) => agent.decide(settings, { kind: 'read', target }, context));
    isHidden ||= decisions.some(({ verdict, rule }) => verdict !== 'allow' && rule !== undefined);
  }
  if (isHidden)
    throw new PermsError(
      `${options.targets} is not the approved list, and is a secret or hidden from the agent, so none of it is shown`,
      'nothing was done',
    );
}

export async function runJob(options: RunOptions): Promise<RunResult> {
  const job = await openJob(options);
  const dryRun = options.dryRun ?? false;
  const nothing = { version: 1, job: job.name, dryRun, done: 0, skipped: 0, unsettled: [], total: 0, max: 0 } as const;
  const approval = job.approval();
  if (!approval) return { ...nothing, breach: unapproved(job.name) };
  const approved = new Set(approval.targets);
  const column = options.column ?? (isTableFile(options.targets) ? approval.column : undefined);
  const read = async (): Promise<readonly string[]> =>
    readTargets(readUserFile(options.targets, options.cwd), column, approved).targets;
  const files = new FileWatch(job, approval, listPath(job.root, options));
  const targets = await read().catch(async (error: unknown) => {
    await refuseHiddenList(options, approval.envFile);
    throw error;
  });
  const offList = listBreach(approved, targets);
  if (offList) await refuseHiddenList(options, approval.envFile);

  return job.withLedger(dryRun ? 'read' : 'append', async (ledger) => {
    const { max } = approval;
    const todo = targets.filter((target) => !ledger.attempts.has(target));
    const breach =
      offList ??
      commandBreach(approval, options.command) ??
      fileBreach(files, ledger) ??
      totalBreach(approval, ledger, todo.length);
    if (breach) return { ...nothing, total: ledger.attempts.size, max, breach: withoutSecrets(breach) };
    const acted = dryRun
      ? { done: todo.length }
      : await actOn(job, approval, ledger, todo, {
          files,
          secrets: approval.envFile ? parseEnv(readUserFile(approval.envFile, job.root).text) : {},
          onTarget: (index) => options.onProgress?.(`${options.job}: ${index + 1} of ${todo.length}`),
          onOutput: (text) => options.onOutput?.(withoutSecrets(text)),
        });
    const attempts = targets.flatMap((target) => ledger.attempts.get(target) ?? []);
    const unsettled = attempts
      .filter((attempt) => attempt.state !== 'done' && !isRunning(attempt))
      .map(({ claim }) => claim.target);
    const skipped = attempts.length - unsettled.length - (dryRun ? 0 : acted.done);
    return { ...nothing, ...acted, skipped, unsettled, total: ledger.attempts.size + (dryRun ? todo.length : 0), max };
  });
}
