import { sumOf } from '../../../util/collections.ts';
import { count, digits, listed, percent } from '../../../util/words.ts';
import { section } from '../../shared/terminal.ts';
import type { AgentSummary, CoverageSummary, InitResult } from '../types.ts';

export const SHALLOW_CLONE = 'This clone is shallow; `git fetch --unshallow` brings more history.';

function reportsSentence(reports: CoverageSummary['reports']): string {
  if (reports.length === 0) return 'From the lock. `perms init --by-coverage` reads a fresh report.';
  const paths = reports.map(({ path }) => path);
  const names = paths.length > 2 ? `${count(paths.length, 'report')}, such as ${paths[0]}` : listed(paths);
  const [mapped, all] = [sumOf(reports, (each) => each.mapped), sumOf(reports, (each) => each.listed)];
  return `Read ${names} (${digits(mapped)} of ${count(all, 'path')} mapped).`;
}

export function coverageSection(coverage: CoverageSummary, { rules }: AgentSummary): string[] {
  const { reports, dropped, allowAt, denyBelow, maxRules, unmeasured, measureWith } = coverage;
  const used = rules.filter(({ origin }) => origin === 'coverage').length;
  const losses = [
    dropped.tested.length > 0 && count(dropped.tested.length, 'well-covered file'),
    dropped.weak.length > 0 && count(dropped.weak.length, 'weak file'),
    dropped.tests.length > 0 && count(dropped.tests.length, 'test'),
  ].filter((each) => each !== false);
  return section('Coverage', [
    reportsSentence(reports),
    `Allowed from ${allowAt}%${denyBelow > 0 ? `, denied below ${denyBelow}%` : ''}. ${
      coverage.testedLines > 0
        ? `${percent(coverage.freedLines, coverage.testedLines)}% of the well-covered lines are free (${used} of ${count(maxRules, 'rule')}).`
        : 'No file is covered that well.'
    }`,
    losses.length > 0 &&
      (used < maxRules
        ? `No rule can single these out, so they ask: ${listed(losses)}. \`--format json\` lists them.`
        : `Dropped for the budget, so they ask: ${listed(losses)}. \`--max-rules\` raises it, and \`--format json\` lists them.`),
    unmeasured > 0 &&
      `No report measures ${count(unmeasured, 'source file')}, which ${unmeasured === 1 ? 'is' : 'are'} never allowed.${measureWith.length > 0 ? ` Try \`${measureWith[0]}\`.` : ''}`,
  ]);
}

export function historySection(history: NonNullable<InitResult['history']>): string[] {
  const { commits, unattended, asked, blocked, blockedByCoverage, testFirst, pins, isShallow } = history;
  const shallow = isShallow && SHALLOW_CLONE;
  if (commits === 0) return section('History', ['There are no commits to replay yet.', shallow]);
  return section('History', [
    `Of the last ${count(commits, 'commit')}, ${unattended} would have run unattended, ${asked} asked and ${blocked} been blocked.`,
    testFirst && `Testing ${listed(testFirst.paths)} would free ${testFirst.frees} more.`,
    pins &&
      `Pinning ${listed(pins.paths.map((path) => JSON.stringify(path)))} to "allow" in the config would free ${pins.frees} more.`,
    blockedByCoverage > commits / 5 &&
      `Denies on weak files block ${percent(blockedByCoverage, commits)}% of the commits. \`--deny-below 0\` asks instead.`,
    shallow,
  ]);
}
