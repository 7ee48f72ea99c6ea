import { VERDICTS } from '../../../model/verdict.ts';
import { count, sample } from '../../../util/words.ts';
import { changeSentence, renderDiffs } from '../../shared/file-diff.ts';
import { lineWidth, paint, section, VERDICT_COLOURS } from '../../shared/terminal.ts';
import type { AgentSummary, InitResult } from '../types.ts';
import { coverageSection, historySection } from './coverage.ts';
import { gatesSection } from './gates.ts';
import { limitsSection } from './limits.ts';
import { loosenedSection } from './loosened.ts';
import { scriptsSection } from './sandbox.ts';
import { serversSection } from './servers.ts';
import { taskSections } from './task.ts';

/** As many rules as fit in the room, or else their number. */
function someRules(texts: readonly string[], room: number): string {
  const choices = [4, 3, 2, 1].map((shown) => sample(texts, shown));
  return choices.find(({ length }) => length <= room) ?? count(texts.length, 'rule');
}

function verdictTable({ agent, title, files, rules, openWithoutPrompts }: AgentSummary, isScoped: boolean): string[] {
  const width = Math.max(...VERDICTS.map((verdict) => count(files[verdict], 'file').length));
  const room = lineWidth() - '  allow    '.length - width;
  const rank = (origin: string): number => ['task', 'pin', 'coverage', 'deploy', 'migration'].indexOf(origin) >>> 0;
  const isForOneFile = (text: string): number => Number(!text.includes('**'));
  const unmatched =
    isScoped || openWithoutPrompts === 0 ? 'all that no rule matches' : 'the rest, unless your mode accepts edits';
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
      const lead = verdict === 'ask' ? `${unmatched}${texts.length > 0 ? '; ' : ''}` : '';
      const note = lead + (texts.length > 0 ? someRules(texts, room - lead.length) : '');
      return `  ${paint(VERDICT_COLOURS[verdict], verdict.padEnd(5))}  ${count(files[verdict], 'file').padStart(width)}  ${note}`.trimEnd();
    }),
  ];
}

function baselineSection({ rules }: AgentSummary): string[] {
  const tools = [...new Set(rules.filter(({ origin }) => origin === 'deploy').map(({ evidence }) => evidence))];
  const named = tools.filter((tool) => tool !== 'deployment');
  const asks = [
    rules.some(({ origin }) => origin === 'migration') && 'migrations',
    rules.some(({ origin, evidence }) => origin === 'guard' && /coverage (report|settings)$/.test(evidence)) &&
      'coverage reports and settings',
  ].filter((each) => each !== false);
  return section('Baseline', [
    `Denies edits to deployment${named.length > 0 ? ` (${sample(named, 4)})` : ''}, permission files and git hooks, and reading env files, keys and credentials.${asks.length > 0 ? ` Asks for ${asks.join(', and for ')}.` : ''}`,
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

function modeSection({ mode }: AgentSummary, isLocal = false): string[] {
  const whose = isLocal ? 'your' : "each person's";
  return section('Mode', [
    mode &&
      `Starts in ${mode} mode, so that edits outside the scope ask. That overrides ${whose} own mode, such as auto; \`--permission-mode\` still wins.`,
  ]);
}

function nextStep({ isLocal }: InitResult, isScoped: boolean): string {
  if (isLocal)
    return 'Git ignores these files. Name another feature to switch; `perms init --local --remove` undoes it.';
  return isScoped
    ? 'Commit the files, and add `perms lint --staged` to your pre-commit hook.'
    : '`perms init --by-coverage` lets the agent edit well-tested code unattended.';
}

export function renderInit(result: InitResult): string[] {
  const { changes, dryRun, agents, coverage, features, commits, history, isLocal } = result;
  const isScoped = Boolean(coverage || features || commits);
  const opening = [...renderDiffs(changes), changeSentence(changes, dryRun)];
  const [first] = agents;
  if (!first) return opening;
  return [
    ...opening,
    '',
    ...agents.flatMap((agent) => [...verdictTable(agent, isScoped), '']),
    ...agents.flatMap(changedSection),
    ...loosenedSection(result.loosened ?? []),
    ...taskSections(result),
    ...baselineSection(first),
    ...(result.gates ? gatesSection(result.gates) : []),
    ...serversSection(result),
    ...(coverage ? coverageSection(coverage, first) : []),
    ...(history ? historySection(history) : []),
    ...agents.flatMap((agent) => modeSection(agent, isLocal)),
    ...agents.flatMap((agent) => limitsSection(agent, isScoped, isLocal)),
    ...scriptsSection(result),
    ...section('Next', [nextStep(result, isScoped)]),
  ];
}
