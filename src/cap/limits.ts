// The checks that a whole list has to pass before anything is done.
import { count, digits } from '../util/words.ts';
import { changedFile } from './frozen.ts';
import type { Approval } from './job.ts';
import type { Ledger } from './ledger.ts';

export interface Breach {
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
  const strangers = targets.filter((target) => !approved.has(target));
  if (strangers.length === 0) return undefined;
  return {
    limit: `the approved list of ${digits(approved.size)}`,
    tried: `${count(targets.length, 'target')}, ${digits(strangers.length)} not on the approved list, such as ${strangers[0]}`,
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

export function fileBreach(root: string, approval: Approval): Breach | undefined {
  const changed = changedFile(root, approval.frozen);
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
