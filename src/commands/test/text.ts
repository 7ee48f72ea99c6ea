// The table that `perms test` prints.

import { agentWithModes, titleOf } from '../../agents/index.ts';
import type { CallJson } from '../../model/call.ts';
import type { Outcome, ProbeJson, Status } from '../../review/tests/outcome.ts';
import { groupBy } from '../../util/collections.ts';
import { count, digits, listed, sample } from '../../util/words.ts';
import { type Colour, paint } from '../shared/terminal.ts';
import type { TestResult } from './index.ts';

const MARKS: Record<Status, readonly [Colour, string]> = {
  pass: ['green', 'ok     '],
  fail: ['red', 'FAIL   '],
  differs: ['yellow', 'DIFFERS'],
  unprobed: ['dim', 'skipped'],
};
const INDENT = ' '.repeat(11);
const MOST_FAILURES_SHOWN = 3;

function callText(call: CallJson, mode?: string): string {
  const where = mode === undefined ? '' : mode === 'all' ? ', in every mode' : `, in ${mode}`;
  return `${Object.entries(call).flat().join(' ')}${where}`;
}

function row(status: Status | undefined, cells: readonly string[], text: string): string {
  const mark = status ? paint(...MARKS[status]) : ' '.repeat(7);
  return `  ${mark}  ${cells.map((cell) => cell.padEnd(13)).join('')}${text}`;
}

function cause({ status, real, predicted, reason, rule }: ProbeJson): string {
  if (real === undefined || real === predicted)
    return `because ${reason}${rule ? `: ${rule.text}  ${paint('dim', `${rule.file}:${rule.line}`)}` : ''}`;
  const wrong = `though perms predicts ${predicted} (${reason})`;
  return status === 'differs' ? `${wrong}. The boundary holds, but the agent may have changed` : wrong;
}

function details(outcome: Outcome): string[] {
  const { test, rule, probes, calls, wrong } = outcome;
  const failures = probes.filter(({ status }) => status === 'fail' || status === 'differs');
  const source = test ?? rule;
  return [
    ...failures.slice(0, MOST_FAILURES_SHOWN).map((probe) => {
      const call = calls > 1 || rule ? `${callText(probe.call, probe.mode)}: ` : '';
      return `${call}${probe.real ?? probe.predicted}, ${cause(probe)}`;
    }),
    ...(wrong > 1 ? [`${digits(wrong)} of ${count(calls, 'call')} get a verdict that is not expected`] : []),
    ...(test?.reason ? [`The test's reason: ${test.reason}`] : []),
    paint('dim', `the ${test ? 'test' : 'rule'} is at ${source?.file}:${source?.line}`),
  ].map((line) => INDENT + line);
}

function outcomeLines(outcome: Outcome, isLive: boolean, isVerbose: boolean): string[] {
  const { agent, status, test, rule, probes, calls } = outcome;
  const isBad = status === 'fail' || status === 'differs';
  const shown = isBad ? probes.filter((probe) => probe.status === status) : probes;
  const verdicts = (of: (probe: ProbeJson) => string | undefined): string =>
    [...new Set(shown.flatMap((probe) => of(probe) ?? []))].sort().join('/') || '-';
  const cells = [
    probes[0]?.expected.join('/') ?? '-',
    verdicts(({ predicted }) => predicted) + (shown.some(({ certain }) => !certain) ? '?' : ''),
    ...(isLive ? [verdicts(({ real }) => real)] : []),
  ];
  const title = test
    ? callText(test.call, agentWithModes(agent)?.id === agent ? test.mode : undefined)
    : (rule?.text ?? '');
  const probeRow = ({ expected, predicted, real, call, mode }: ProbeJson): string =>
    paint(
      'dim',
      row(undefined, [expected.join('/'), predicted, ...(isLive ? [real ?? '-'] : [])], `  ${callText(call, mode)}`),
    );
  return [
    row(status, cells, `${title}${calls > 1 ? paint('dim', `  (${count(calls, 'call')})`) : ''}`),
    ...(isBad ? details(outcome) : []),
    ...(isVerbose && (calls > 1 || rule) ? probes.map(probeRow) : []),
  ];
}

function unprobedLines(outcomes: readonly Outcome[]): string[] {
  const missed = outcomes.flatMap(({ rule, probes }) =>
    probes.length === 0
      ? [{ why: 'no call can be made from the rule', what: rule?.text ?? '' }]
      : probes.flatMap(({ unprobed, call, mode }) =>
          unprobed ? { why: unprobed, what: rule?.text ?? callText(call, mode) } : [],
        ),
  );
  return [...groupBy(missed, ({ why }) => why)].map(([why, all]) => {
    const names = all.map(({ what }) => what);
    return `  Could not be probed, since ${why}: ${sample(names, 2)}.`;
  });
}

/** The folders in which everything passes share one line. */
function folderLines(outcomes: readonly Outcome[], isLive: boolean, isVerbose: boolean): string[] {
  const isShown = ({ status }: Outcome): boolean => isVerbose || status === 'fail' || status === 'differs';
  const byFolder = [...groupBy(outcomes, ({ folder }) => folder ?? '')];
  const passed = byFolder.flatMap(([folder, all]) => (all.some(isShown) ? [] : folder));
  return [
    ...(passed.length > 0 ? [row('pass', [], `the same, started in ${sample(passed)}`)] : []),
    ...byFolder.flatMap(([folder, all]) =>
      all.some(isShown)
        ? [`  Started in ${folder}:`, ...all.filter(isShown).flatMap((each) => outcomeLines(each, isLive, isVerbose))]
        : [],
    ),
  ];
}

export function renderTest({ isLive, agents, results, summary }: TestResult, isVerbose: boolean): string[] {
  const sections = agents.flatMap(({ agent, version }) => {
    const all = results.filter((outcome) => outcome.agent === agent);
    const [own, inFolders] = [all.filter(({ folder }) => !folder), all.filter(({ folder }) => folder)];
    const isQuiet = ({ rule, status }: Outcome): boolean =>
      !isVerbose && !!rule && (status === 'pass' || status === 'unprobed');
    const passed = own.filter((outcome) => isQuiet(outcome) && outcome.status === 'pass').length;
    const passedText = `${count(passed, 'rule')}, each probed and as predicted ${paint('dim', '(--verbose lists them)')}`;
    return [
      paint('bold', [titleOf(agent), version].filter(Boolean).join(' ')),
      paint('dim', row(undefined, ['expected', 'predicted', ...(isLive ? ['real'] : [])], '').trimEnd()),
      ...own.flatMap((outcome) => (isQuiet(outcome) ? [] : outcomeLines(outcome, isLive, isVerbose))),
      ...(passed > 0 ? [row('pass', [], passedText)] : []),
      ...folderLines(inFolders, isLive, isVerbose),
      ...unprobedLines(all),
      '',
    ];
  });
  const totals = [
    `${digits(summary.pass)} passed`,
    `${digits(summary.fail)} failed`,
    ...(summary.differs > 0 ? [`${digits(summary.differs)} differed from the prediction`] : []),
    ...(summary.unprobed > 0 ? [`${digits(summary.unprobed)} could not be probed`] : []),
  ];
  return [...sections, `${listed(totals)}.`];
}
