import type { AgentSummary, CoverageSummary, InitResult } from '../../app/init/types.ts';
import { VERDICTS } from '../../core/verdict.ts';
import { count, digits, listed, percent, sample } from '../../core/words.ts';
import { paint, VERDICT_COLOURS } from '../terminal.ts';
import { changeSentence, renderDiffs } from './changes.ts';
import { section } from './section.ts';

/** As many rules as fit on a line. */
function someRules(texts: readonly string[]): string {
  let shown = Math.min(texts.length, 4);
  while (shown > 1 && sample(texts, shown).length > 92) shown--;
  return sample(texts, shown);
}

function verdictTable({ title, files, rules }: AgentSummary): string[] {
  const width = Math.max(...VERDICTS.map((verdict) => count(files[verdict], 'file').length));
  const rank = (origin: string): number => ['pin', 'coverage', 'deploy', 'migration'].indexOf(origin) >>> 0;
  return [
    paint('bold', `${title}, when it edits`),
    ...VERDICTS.map((verdict) => {
      const here = rules
        .filter((rule) => rule.verdict === verdict && rank(rule.origin) < 4)
        .sort((a, b) => rank(a.origin) - rank(b.origin));
      const texts = someRules(here.map(({ text }) => text));
      const note =
        verdict === 'ask' ? (texts ? `${texts}; all that no rule matches` : 'all that no rule matches') : texts;
      return `  ${paint(VERDICT_COLOURS[verdict], verdict.padEnd(5))}  ${count(files[verdict], 'file').padStart(width)}  ${note}`.trimEnd();
    }),
  ];
}

function baselineSection({ rules }: AgentSummary): string[] {
  const tools = [...new Set(rules.filter(({ origin }) => origin === 'deploy').map(({ evidence }) => evidence))];
  const asks = [
    rules.some(({ origin }) => origin === 'migration') && 'migrations',
    rules.some(({ origin, verdict }) => origin === 'guard' && verdict === 'ask') && 'coverage reports and settings',
  ].filter((each) => each !== false);
  return section('Baseline', [
    `Denies edits to deployment (${sample(tools, 4)}), permission files and git hooks, and reading env files, keys and credentials.${asks.length > 0 ? ` Asks for ${asks.join(', and for ')}.` : ''}`,
  ]);
}

function coverageSection(coverage: CoverageSummary, { rules }: AgentSummary): string[] {
  const { reports, dropped, allowAt, denyBelow, maxRules, unmeasured, measureWith } = coverage;
  const used = rules.filter(({ origin }) => origin === 'coverage').length;
  const losses = [
    dropped.tested.length > 0 && `${count(dropped.tested.length, 'well-tested file')} (such as ${dropped.tested[0]})`,
    dropped.weak.length > 0 && count(dropped.weak.length, 'weak file'),
    dropped.tests.length > 0 && count(dropped.tests.length, 'test'),
  ].filter((each) => each !== false);
  const read = reports.map(
    ({ path, mapped, listed: all }) => `${path} (${digits(mapped)} of ${count(all, 'path')} mapped)`,
  );
  return section('Coverage', [
    read.length > 0 ? `Read ${sample(read, 4)}.` : 'From the lock. `perms init --by-coverage` reads a fresh report.',
    `Allowed from ${allowAt}%${denyBelow > 0 ? `, denied below ${denyBelow}%` : ''}. ${
      coverage.testedLines > 0
        ? `${used} of at most ${maxRules} rules free ${percent(coverage.freedLines, coverage.testedLines)}% of the well-covered lines.`
        : 'No file is covered that well.'
    }`,
    losses.length > 0 && `Dropped for the budget, so they ask: ${listed(losses)}. \`--max-rules\` raises it.`,
    unmeasured > 0 &&
      `No report measures ${count(unmeasured, 'source file')}, which ${unmeasured === 1 ? 'is' : 'are'} never allowed.${measureWith.length > 0 ? ` Try \`${measureWith[0]}\`.` : ''}`,
  ]);
}

function historySection(history: NonNullable<InitResult['history']>): string[] {
  const { commits, unattended, asked, blocked, blockedByCoverage, testFirst, pins, isShallow } = history;
  const shallow = isShallow && 'This clone is shallow; `git fetch --unshallow` brings more history.';
  if (commits === 0) return section('History', ['There are no commits to replay yet.', shallow]);
  return section('History', [
    `Of the last ${count(commits, 'commit')}, ${unattended} would have run unattended, ${asked} asked and ${blocked} been blocked.`,
    testFirst && `Testing ${listed(testFirst.paths)} would free ${testFirst.frees} more.`,
    pins &&
      `Pinning would free ${pins.frees} more: \`"pins": { ${pins.paths.map((path) => `${JSON.stringify(path)}: "allow"`).join(', ')} }\``,
    blockedByCoverage > commits / 5 &&
      `Denies on weak files block ${percent(blockedByCoverage, commits)}% of the commits. \`--deny-below 0\` asks instead.`,
    shallow,
  ]);
}

function changedSection({ added, removed, rules }: AgentSummary): string[] {
  const isFirstRun = removed.length === 0 && added.length > rules.length / 2;
  if (isFirstRun) return [];
  return section('Changed', [
    added.length > 0 && `Added ${sample(added)}.`,
    removed.length > 0 && `Removed ${sample(removed)}.`,
  ]);
}

export function renderInit({ changes, dryRun, agents, coverage, history }: InitResult): string[] {
  const opening = [...renderDiffs(changes), changeSentence(changes, dryRun)];
  const [first] = agents;
  if (!first) return opening;
  return [
    ...opening,
    '',
    ...agents.flatMap((agent) => [...verdictTable(agent), '']),
    ...changedSection(first),
    ...baselineSection(first),
    ...(coverage ? coverageSection(coverage, first) : []),
    ...(history ? historySection(history) : []),
    ...section('Limits', [
      `These rules load only when Claude Code starts at the root, and allows only once you trust the folder. In a mode that skips prompts, ${count(first.openWithoutPrompts, 'more file')} would open up. A script that the agent runs is not held by path rules.`,
    ]),
    ...section('Next', [
      coverage
        ? 'Commit the files, and add `perms lint --staged` to your pre-commit hook.'
        : '`perms init --by-coverage` lets the agent edit well-tested code unattended.',
    ]),
  ];
}
