import type { AgentSummary, CoverageSummary, InitResult } from '../../app/init/types.ts';
import { sumOf } from '../../core/collections.ts';
import { VERDICTS } from '../../core/verdict.ts';
import { count, digits, listed, percent, sample } from '../../core/words.ts';
import { paint, VERDICT_COLOURS } from '../terminal.ts';
import { changeSentence, renderDiffs } from './changes.ts';
import { gatesSection } from './init-gates.ts';
import { scriptsSection } from './init-sandbox.ts';
import { serversSection } from './init-servers.ts';
import { taskSections } from './init-task.ts';
import { lineWidth, section } from './section.ts';

/** As many rules as fit in the room, or else their number. */
function someRules(texts: readonly string[], room: number): string {
  const choices = [4, 3, 2, 1].map((shown) => sample(texts, shown));
  return choices.find(({ length }) => length <= room) ?? count(texts.length, 'rule');
}

function verdictTable({ agent, title, files, rules }: AgentSummary): string[] {
  const width = Math.max(...VERDICTS.map((verdict) => count(files[verdict], 'file').length));
  const room = lineWidth() - '  allow    '.length - width;
  const rank = (origin: string): number => ['task', 'pin', 'coverage', 'deploy', 'migration'].indexOf(origin) >>> 0;
  const isForOneFile = (text: string): number => Number(!text.includes('**'));
  return [
    paint('bold', `${title}, when it edits`),
    // Codex cannot refuse an edit, which its own section says.
    ...VERDICTS.filter((verdict) => agent !== 'codex' || files[verdict] > 0 || verdict !== 'deny').map((verdict) => {
      // The broadest rules say the most.
      const texts = rules
        .filter((rule) => rule.verdict === verdict && rank(rule.origin) < 5)
        .sort(
          (a, b) =>
            isForOneFile(a.text) - isForOneFile(b.text) ||
            rank(a.origin) - rank(b.origin) ||
            a.text.length - b.text.length,
        )
        .map(({ text }) => text);
      const lead = verdict === 'ask' ? `all that no rule matches${texts.length > 0 ? '; ' : ''}` : '';
      const note = lead + (texts.length > 0 ? someRules(texts, room - lead.length) : '');
      return `  ${paint(VERDICT_COLOURS[verdict], verdict.padEnd(5))}  ${count(files[verdict], 'file').padStart(width)}  ${note}`.trimEnd();
    }),
  ];
}

function reportsSentence(reports: CoverageSummary['reports']): string {
  if (reports.length === 0) return 'From the lock. `perms init --by-coverage` reads a fresh report.';
  const paths = reports.map(({ path }) => path);
  const names = paths.length > 2 ? `${count(paths.length, 'report')}, such as ${paths[0]}` : listed(paths);
  const [mapped, all] = [sumOf(reports, (each) => each.mapped), sumOf(reports, (each) => each.listed)];
  return `Read ${names} (${digits(mapped)} of ${count(all, 'path')} mapped).`;
}

function baselineSection({ rules }: AgentSummary): string[] {
  const tools = [...new Set(rules.filter(({ origin }) => origin === 'deploy').map(({ evidence }) => evidence))];
  const named = tools.filter((tool) => tool !== 'deployment');
  const asks = [
    rules.some(({ origin }) => origin === 'migration') && 'migrations',
    rules.some(({ origin, verdict }) => origin === 'guard' && verdict === 'ask') && 'coverage reports and settings',
  ].filter((each) => each !== false);
  return section('Baseline', [
    `Denies edits to deployment${named.length > 0 ? ` (${sample(named, 4)})` : ''}, permission files and git hooks, and reading env files, keys and credentials.${asks.length > 0 ? ` Asks for ${asks.join(', and for ')}.` : ''}`,
  ]);
}

function coverageSection(coverage: CoverageSummary, { rules }: AgentSummary): string[] {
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

function historySection(history: NonNullable<InitResult['history']>): string[] {
  const { commits, unattended, asked, blocked, blockedByCoverage, testFirst, pins, isShallow } = history;
  const shallow = isShallow && 'This clone is shallow; `git fetch --unshallow` brings more history.';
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

function changedSection({ added, removed, rules }: AgentSummary): string[] {
  const isFirstRun = removed.length === 0 && added.length > rules.length / 2;
  if (isFirstRun) return [];
  const [moved, fresh, gone] = [
    added.filter((text) => removed.includes(text)),
    added.filter((text) => !removed.includes(text)),
    removed.filter((text) => !added.includes(text)),
  ] as const;
  const verdictOf = (text: string): string | undefined => rules.find((rule) => rule.text === text)?.verdict;
  return section('Changed', [
    fresh.length > 0 && `Added ${sample(fresh)}.`,
    moved.length > 0 && `Moved ${sample(moved.map((text) => `${text} to ${verdictOf(text)}`))}.`,
    gone.length > 0 && `Removed ${sample(gone)}.`,
  ]);
}

function lossLines({ losses, outputFolders }: AgentSummary): (string | false)[] {
  const pins = outputFolders.slice(0, 3).map((folder) => `${JSON.stringify(`${folder}/**`)}: "allow"`);
  return [
    ...losses.map(({ message, paths }) => (paths.length > 0 ? `${message}: ${sample(paths, 2)}.` : `${message}.`)),
    pins.length > 0 &&
      `Builds and tests cannot write ${sample(outputFolders)}. To let them, pin \`${pins.join(', ')}\`.`,
  ];
}

function claudeLimits(summary: AgentSummary, isLocal = false): string[] {
  const loading = isLocal
    ? 'These rules hold from any subfolder, but name this checkout: run this again after moving it.'
    : 'These rules load only when Claude Code starts at the root, and allows only once you trust the folder.';
  const fences = summary.rules.filter(({ origin }) => origin === 'unattended').length;
  return section('Limits', [
    `${loading} ${
      summary.openWithoutPrompts > 0
        ? `In a mode that skips prompts, ${count(summary.openWithoutPrompts, 'more file')} would open up; \`--unattended\` prevents that.`
        : fences > 0
          ? `${count(fences, 'ask rule')} keep the editing tools in scope in every mode, but bind no shell command.`
          : 'Where a mode skips prompts, what no rule matches is open; `--unattended` prevents that.'
    }`,
    ...lossLines({ ...summary, outputFolders: [] }),
  ]);
}

function codexLimits(summary: AgentSummary): string[] {
  return section('Codex', [
    ...lossLines(summary),
    summary.outputFolders.length === 0 &&
      'Builds and tests can write only the granted and temporary folders; pin an ignored folder to "allow" to add it.',
    'Trust the project in Codex, or none of this loads. Start it at the root, since the paths count from there.',
  ]);
}

function nextStep({ isLocal, coverage, features, commits }: InitResult): string {
  if (isLocal)
    return 'Git ignores these files. Name another feature to switch; `perms init --local --remove` undoes it.';
  return coverage || features || commits
    ? 'Commit the files, and add `perms lint --staged` to your pre-commit hook.'
    : '`perms init --by-coverage` lets the agent edit well-tested code unattended.';
}

export function renderInit(result: InitResult): string[] {
  const { changes, dryRun, agents, coverage, history, isLocal } = result;
  const opening = [...renderDiffs(changes), changeSentence(changes, dryRun)];
  const [first] = agents;
  if (!first) return opening;
  return [
    ...opening,
    '',
    ...agents.flatMap((agent) => [...verdictTable(agent), '']),
    ...agents.flatMap(changedSection),
    ...taskSections(result),
    ...baselineSection(first),
    ...(result.gates ? gatesSection(result.gates) : []),
    ...serversSection(result),
    ...(coverage ? coverageSection(coverage, first) : []),
    ...(history ? historySection(history) : []),
    ...agents.flatMap((agent) => (agent.agent === 'claude' ? claudeLimits(agent, isLocal) : codexLimits(agent))),
    ...scriptsSection(result),
    ...section('Next', [nextStep(result)]),
  ];
}
