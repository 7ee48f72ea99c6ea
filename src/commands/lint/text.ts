import type { FindingJson, LintResult } from '../../model/api.d.ts';
import { SEVERITIES } from '../../model/verdict.ts';
import { count, listed, sample } from '../../util/words.ts';
import { changeSentence, renderDiffs } from '../shared/file-diff.ts';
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

export function renderLint(result: LintResult, isDryRun: boolean): string[] {
  const { findings, changes, fixed } = result;
  const mending = changes
    ? [
        `${fixed ? `${isDryRun ? 'Would mend' : 'Mended'} ${count(fixed, 'finding')}. ` : ''}${changeSentence(changes, isDryRun)}`,
      ]
    : [];
  const body = isDryRun ? renderDiffs(changes ?? []) : findings.flatMap(renderFinding);
  return [...body, ...mending, totalLine(result)];
}
