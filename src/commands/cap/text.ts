import { count, digits, sample } from '../../util/words.ts';
import { paint } from '../shared/terminal.ts';
import type { Proposal } from './approve.ts';
import type { RunResult } from './run.ts';
import type { JobStatus, StatusResult } from './status.ts';

const STATES = {
  running: 'running now',
  failed: 'failed, and may have acted first',
  unknown: 'unknown: the run stopped while it acted',
} as const;

function settleHint(job: string): string {
  return `A person checks what happened, then runs \`perms cap settle ${job} TARGET\` with --done or --retry.`;
}

export function renderProposal(proposal: Proposal): string[] {
  const { job, targets, examples, max, used, command, envFile, frozen, othersFrozen, unfrozen } = proposal;
  const rest = `the ${frozen.length > 0 ? 'rest of the ' : ''}repository (${count(othersFrozen, 'file')})`;
  const more = targets > examples.length ? ` and ${digits(targets - examples.length)} more` : '';
  return [
    `Job      ${job}`,
    `Targets  ${digits(targets)}: ${examples.join(', ')}${more}`,
    `Command  ${command}`,
    `Keys     ${envFile ? `from ${envFile}` : 'none of its own; --env-file gives it some'}`,
    `Total    at most ${count(max, 'action')}, one a target${used > 0 ? `, counting ${digits(used)} from earlier runs` : ''}`,
    `Frozen   ${frozen.length > 0 ? `${sample(frozen, 8)}, and ` : ''}${rest}${unfrozen.length > 0 ? `, except ${sample(unfrozen, 8)}` : ''}`,
  ];
}

export function renderRun({ job, dryRun, breach, failure, done, skipped, unsettled, total, max }: RunResult): string[] {
  const parts = [
    `${done} ${dryRun ? 'to do' : 'done'}`,
    skipped > 0 && `${skipped} skipped`,
    unsettled.length > 0 && `${unsettled.length} unknown`,
  ];
  const tally = `${parts.filter(Boolean).join(', ')} | job total ${total}/${max}`;
  if (breach)
    return [
      ...(done > 0 ? [`STOPPED  ${tally}`] : []),
      `${paint('red', 'LIMIT HIT')} | ${breach.limit} | ${breach.tried} | ${breach.needed}`,
    ];
  const word = dryRun
    ? 'DRY RUN'
    : failure
      ? paint('red', 'FAILED')
      : unsettled.length > 0
        ? paint('yellow', 'UNSETTLED')
        : paint('green', 'OK');
  return [
    `${word}  ${tally}`,
    ...(failure ? [`The command ${failure.fault} for ${failure.target}, so the run stopped.`] : []),
    ...(unsettled.length > 0
      ? [`${sample(unsettled)} may have been acted on, and will not be repeated.`, settleHint(job)]
      : []),
  ];
}

function jobLines({ job, command, done, left, open, total, max, changed }: JobStatus): string[] {
  const unsettled = open.filter(({ state }) => state !== 'running');
  return [
    `${paint('bold', job)}  ${done} done, ${left} left${unsettled.length > 0 ? `, ${unsettled.length} unknown` : ''} | job total ${total}/${max}`,
    `  ${command}`,
    ...(changed === undefined ? [] : [`  ${changed} has changed since the approval, so no run will act.`]),
    ...open.map(({ target, state }) => `  ${target}  ${STATES[state]}`),
    ...(unsettled.length > 0 ? [`  ${settleHint(job)}`] : []),
  ];
}

export function renderStatus({ jobs }: StatusResult): string[] {
  return jobs.length > 0 ? jobs.flatMap(jobLines) : ['There is no job. `perms cap approve` makes one.'];
}
