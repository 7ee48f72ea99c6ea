// Runs a job within its limits. The whole list is checked against them before any target is acted on.
import { randomUUID } from 'node:crypto';
import { count, digits } from '../util/words.ts';
import { execute } from './command.ts';
import type { Approval, Job } from './job.ts';
import type { Ledger } from './ledger.ts';
import type { FileWatch } from './tree.ts';

/** A limit that stops a run: which one, what was tried, and what it would take. */
interface Breach {
  readonly limit: string;
  readonly tried: string;
  readonly needed: string;
}

const NEW_APPROVAL = 'a new approval from a person (`perms cap approve`)';

export function unapproved(job: string): Breach {
  return {
    limit: 'approved jobs only',
    tried: `the job "${job}", which nobody has approved`,
    needed: "a person's approval (`perms cap approve`)",
  };
}

export function listBreach(approved: ReadonlySet<string>, targets: readonly string[]): Breach | undefined {
  const unlisted = targets.filter((target) => !approved.has(target));
  if (unlisted.length === 0) return undefined;
  return {
    limit: `the approved list of ${digits(approved.size)}`,
    tried: `${count(targets.length, 'target')}, ${digits(unlisted.length)} not on the approved list, such as ${unlisted[0]}`,
    needed: `only approved targets, or ${NEW_APPROVAL}`,
  };
}

export function totalBreach({ max }: Approval, ledger: Ledger, wanted: number): Breach | undefined {
  const used = ledger.attempts.size;
  if (wanted === 0 || used + wanted <= max) return undefined;
  return {
    limit: `a job total of ${max}`,
    tried: `${digits(wanted)} more after ${digits(used)}`,
    needed: `a higher --max, in ${NEW_APPROVAL}`,
  };
}

export function fileBreach(files: FileWatch, ledger: Ledger): Breach | undefined {
  const changed = files.changed(ledger.outputs);
  return changed === undefined
    ? undefined
    : {
        limit: 'the approved command',
        tried: `running it after ${changed} changed`,
        needed: `that file as it was, or ${NEW_APPROVAL}`,
      };
}

export function commandBreach(approval: Approval, given: readonly string[] | undefined): Breach | undefined {
  const isSame = !given || JSON.stringify(given) === JSON.stringify(approval.command);
  return isSame
    ? undefined
    : { limit: 'the approved command', tried: 'another command', needed: `no command, or ${NEW_APPROVAL}` };
}

export interface Stop {
  readonly breach?: Breach | undefined;
  readonly failure?: { readonly target: string; readonly fault: string } | undefined;
}

interface ActOptions {
  /** The variables of the job's env file. */
  readonly secrets: Readonly<Record<string, string | undefined>>;
  readonly files: FileWatch;
  onTarget(index: number): void;
  onOutput(text: string): void;
}

/** Runs the command for each target in turn, until one fails or a limit is hit. */
export async function actOn(
  job: Job,
  approval: Approval,
  ledger: Ledger,
  todo: readonly string[],
  { secrets, files, onTarget, onOutput }: ActOptions,
): Promise<Stop & { done: number }> {
  const run = randomUUID();
  let done = 0;
  for (const [index, target] of todo.entries()) {
    if (ledger.attempts.has(target)) continue;
    onTarget(index);
    // A long run must not carry on with a script that was edited meanwhile.
    const breach = fileBreach(files, ledger);
    if (breach) return { done, breach };
    // Another run may claim the same target, or the last of the total. The ledger then says who was first.
    ledger.append({ event: 'claim', target, run, pid: process.pid, time: Date.now(), max: approval.max });
    const claimant = ledger.attempts.get(target)?.claim.run;
    if (claimant === undefined) return { done, breach: totalBreach(approval, ledger, todo.length - index) };
    if (claimant !== run) continue;
    const { hasStarted, fault, output } = await execute(job, approval, secrets, target);
    // A command that fails may have acted first, as when a provider times out.
    const event = fault === undefined ? 'done' : hasStarted ? 'failed' : 'released';
    const wrote = files.written().filter((path) => !ledger.outputs.has(path));
    ledger.append({ event, target, run, wrote: wrote.length > 0 ? wrote : undefined });
    if (output !== '') onOutput(output);
    if (fault !== undefined) return { done, failure: { target, fault } };
    done++;
  }
  return { done };
}
