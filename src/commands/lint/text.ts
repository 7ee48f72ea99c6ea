import type { FindingJson, LintResult } from '../../model/api.d.ts';
import { SEVERITIES } from '../../model/verdict.ts';
import { groupBy } from '../../util/collections.ts';
import { count, listed, sample } from '../../util/words.ts';
import { changeSentence, renderDiffs } from '../shared/change-text.ts';
import { paint } from '../shared/terminal.ts';

const COLOURS = { error: 'red', warning: 'yellow', info: 'blue' } as const;
const WIDEST_EXCERPT = 140;

/** The part of the line to show, and where to underline it. A minified file is one very long line. */
function excerptOf({ source, line, column, endLine, endColumn }: FindingJson): {
  text: string;
  start: number;
  width: number;
} {
  const from = source.length > WIDEST_EXCERPT && column > 40 ? column - 21 : 0;
  const text =
    (from > 0 ? '…' : '') +
    source.slice(from, from + WIDEST_EXCERPT) +
    (source.length > from + WIDEST_EXCERPT ? '…' : '');
  const start = column - 1 - from + (from > 0 ? 1 : 0);
  return {
    text,
    start,
    width: Math.max(1, Math.min(endLine === line ? endColumn - column : Infinity, text.length - start)),
  };
}

function renderFinding(finding: FindingJson): string[] {
  const { severity, check, message, file, line, column, label, help, local, fix } = finding;
  const colour = COLOURS[severity];
  const margin = ' '.repeat(String(line).length);
  const { text, start, width } = excerptOf(finding);
  const excerpt = [
    `${margin} ${paint('blue', '|')}`,
    `${paint('blue', `${line} |`)} ${text}`,
    `${margin} ${paint('blue', '|')} ${' '.repeat(start)}${paint(colour, `${'^'.repeat(width)}${label ? ` ${label}` : ''}`)}`,
  ];
  return [
    `${paint(colour, `${severity}[${check}]`)}: ${paint('bold', message)}`,
    `${margin}${paint('blue', '-->')} ${file}:${line}:${column}${local ? ' (local)' : ''}`,
    ...(text.trim() === '' ? [] : excerpt),
    `${margin} ${paint('blue', '=')} help: ${help}${fix ? `, or run \`perms lint ${fix.safe ? '--fix' : '--unsafe-fixes'}\`` : ''}`,
    '',
  ];
}

function totalLine({ findings, files }: LintResult): string {
  if (files.length === 0 && findings.length === 0) return 'No agent settings were found. `perms init` writes some.';
  if (findings.length === 0) return `No problems in ${sample(files, 4)}.`;
  const totals = SEVERITIES.flatMap((severity) => {
    const amount = findings.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? [count(amount, severity, severity === 'info' ? severity : undefined)] : [];
  });
  const [safe, unsafe] = [true, false].map((wanted) => findings.filter(({ fix }) => fix?.safe === wanted).length);
  const offers = [
    ...(safe ? [`--fix mends ${safe}`] : []),
    ...(unsafe ? [`--unsafe-fixes mends ${unsafe}${safe ? ' more' : ''}, and may allow what is not allowed now`] : []),
  ];
  return `Found ${listed(totals)}.${offers.length > 0 ? ` ${offers.join('; ')}.` : ''}`;
}

/** More findings than this of one check in one file are shown as one. */
const MOST_SINGLE = 2;
const MOST_LISTED = 5;
const LONGEST_LISTED = 60;

function renderAlike([first, ...rest]: readonly FindingJson[]): string[] {
  if (!first) return [];
  if (rest.length < MOST_SINGLE) return [first, ...rest].flatMap(renderFinding);
  const others = sample(
    rest.map(({ rule, line }) => (rule && rule.length <= LONGEST_LISTED ? rule : `line ${line}`)),
    MOST_LISTED,
  );
  return [
    ...renderFinding(first).slice(0, -1),
    `${' '.repeat(String(first.line).length)} ${paint('blue', '=')} also: ${others}`,
    '',
  ];
}

/** Errors come first. Unless `showsAll`, findings of one kind are one entry, and info is only counted. */
function renderFindings(findings: readonly FindingJson[], showsAll: boolean): string[] {
  const ordered = findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  if (showsAll) return ordered.flatMap(renderFinding);
  const shown = ordered.filter(({ severity }) => severity !== 'info');
  return [...groupBy(shown, ({ check, severity, file }) => `${check} ${severity} ${file}`).values()].flatMap(
    renderAlike,
  );
}

export function renderLint(result: LintResult, isDryRun: boolean, showsAll = false): string[] {
  const { findings, changes, fixed } = result;
  const mending = changes
    ? [
        `${fixed ? `${isDryRun ? 'Would mend' : 'Mended'} ${count(fixed, 'finding')}. ` : ''}${changeSentence(changes, isDryRun)}`,
      ]
    : [];
  const body = isDryRun ? renderDiffs(changes ?? []) : renderFindings(findings, showsAll);
  const hidesInfo = !showsAll && !isDryRun && findings.some(({ severity }) => severity === 'info');
  return [...body, ...mending, totalLine(result) + (hidesInfo ? ' --all shows the info.' : '')];
}
