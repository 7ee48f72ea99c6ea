// The summary of `perms init` on one screen. What is open or got looser is always in it, even where that takes more room.
import type { InitOutcome } from '../../../model/init.ts';
import { VERDICTS } from '../../../model/verdict.ts';
import { sumOf } from '../../../util/collections.ts';
import { count, listed } from '../../../util/words.ts';
import { changeSentence } from '../../shared/change-text.ts';
import { lineWidth, paint, section, VERDICT_COLOURS, wrap } from '../../shared/terminal.ts';
import type { AgentResult, InitResult } from '../types.ts';
import { featureScopeSections, historySection, shortCoverageSection, testFirstSection } from './scope.ts';
import {
  agentOf,
  changedSections,
  isScoped,
  loosenedSection,
  modeAndScriptSections,
  nextSection,
  outcomesOf,
  serversSection,
  startFoldersSection,
  verdictTable,
} from './sections.ts';

const SCREEN_LINES = 24;

/** What is left to `--verbose` until the rest fits, the least useful first. */
const EXTRAS = ['pins', 'rules', 'ranking', 'baseline', 'coverage'] as const;
type Extra = (typeof EXTRAS)[number];

export function countsTable(agents: readonly AgentResult[]): string[] {
  const width = Math.max(...agents.map(({ title }) => title.length));
  return agents.map(({ title, files }) => {
    const shares = VERDICTS.filter((verdict) => files[verdict] > 0).map(
      (verdict) => `${paint(VERDICT_COLOURS[verdict], verdict)} ${count(files[verdict], 'file')}`,
    );
    return `${paint('bold', `${title}, when it edits`)}${' '.repeat(width - title.length)}  ${shares.join(', ')}`;
  });
}

function baselineSection({ gates }: InitResult, isWhole: boolean): string[] {
  const off = gates?.categories.filter(({ setting }) => setting === 'off').map(({ category }) => category) ?? [];
  return section('Baseline', [
    isWhole && 'Protects deployment, secrets, git hooks and these rules, and gates risky commands.',
    off.length > 0 && `Gates turned off: ${listed(off)}.`,
  ]);
}

function limitsSection(outcome: InitOutcome & AgentResult): string[] {
  const own = agentOf(outcome.agent)?.init?.limitsText?.(outcome, outcome.gaps);
  return section(own?.title ?? outcome.title, [(own?.lines ?? outcome.gaps).join(' ')]);
}

function summaryWith(result: InitResult, extras: readonly Extra[]): string[] {
  const { changes, dryRun, agents, coverage, history } = result;
  const has = (extra: Extra): boolean => extras.includes(extra);
  const outcomes = outcomesOf(result);
  return [
    ...wrap(changeSentence(changes, dryRun), lineWidth()),
    '',
    ...(has('rules') && !result.enforce
      ? agents.flatMap((agent) => verdictTable(agent, isScoped(result)))
      : countsTable(agents)),
    '',
    ...loosenedSection(result.loosened ?? []),
    ...changedSections(agents),
    ...featureScopeSections(result, false),
    ...baselineSection(result, has('baseline')),
    ...serversSection(result),
    ...(coverage && agents[0] ? shortCoverageSection(coverage, agents[0], has('coverage')) : []),
    ...(history ? historySection(history, has('pins')) : []),
    ...(coverage ? testFirstSection(coverage, has('ranking') ? 3 : 1) : []),
    ...modeAndScriptSections(result),
    ...outcomes.flatMap(limitsSection),
    ...startFoldersSection(result, 2),
  ];
}

/** All but the next step, which follows the warnings. Room is left for both. */
export function shortSummary(result: InitResult): string[] {
  const warned = sumOf(result.warnings, (text) => Math.ceil(`warning: ${text}`.length / lineWidth()));
  const room = SCREEN_LINES - warned - nextSection(result, false).length;
  for (const first of EXTRAS.keys()) {
    const lines = summaryWith(result, EXTRAS.slice(first));
    if (lines.length <= room) return lines;
  }
  return summaryWith(result, []);
}
