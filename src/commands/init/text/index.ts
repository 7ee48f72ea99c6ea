// The summary that `perms init` prints: on one screen, or in full with `--verbose`.
import { changeSentence, renderDiffs } from '../../shared/change-text.ts';
import type { InitResult } from '../types.ts';
import { coverageSection, featureScopeSections, historySection, testFirstSection } from './scope.ts';
import {
  baselineSection,
  changedSections,
  gatesSection,
  isScoped,
  limitsSection,
  loosenedSection,
  modeAndScriptSections,
  nextSection,
  outcomesOf,
  serversSection,
  startFoldersSection,
  verdictTable,
} from './sections.ts';
import { countsTable, shortSummary } from './short.ts';

const MOST_RANKED = 10;

function fullSummary(result: InitResult): string[] {
  const { changes, dryRun, agents, coverage, history } = result;
  const opening = changeSentence(changes, dryRun);
  const [first] = agents;
  if (!first) return [opening];
  const outcomes = outcomesOf(result);
  return [
    opening,
    '',
    ...(result.enforce
      ? [...countsTable(agents), '']
      : agents.flatMap((agent) => [...verdictTable(agent, isScoped(result)), ''])),
    ...changedSections(agents),
    ...loosenedSection(result.loosened ?? []),
    ...featureScopeSections(result, true),
    ...baselineSection(first),
    ...(result.gates ? gatesSection(result.gates) : []),
    ...serversSection(result),
    ...(coverage ? coverageSection(coverage, first) : []),
    ...(history ? historySection(history, true) : []),
    ...(coverage ? testFirstSection(coverage, MOST_RANKED) : []),
    ...modeAndScriptSections(result),
    ...outcomes.flatMap(limitsSection),
    ...startFoldersSection(result),
  ];
}

/** What comes before the warnings. After `--remove` there is no agent to sum up. */
export function renderInit(result: InitResult, isVerbose = false): string[] {
  const isFull = isVerbose || result.agents.length === 0;
  return [...renderDiffs(result.changes), ...(isFull ? fullSummary(result) : shortSummary(result))];
}

/** What comes after them. */
export function renderNextStep(result: InitResult, isVerbose = false): string[] {
  return result.agents.length > 0 ? nextSection(result, isVerbose) : [];
}
