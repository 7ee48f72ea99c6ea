import type { FindingJson, LintResult } from '../../app/lint.ts';
import { count, listed } from '../../core/words.ts';
import { paint } from '../terminal.ts';

const COLOURS = { error: 'red', warning: 'yellow', info: 'blue' } as const;
const WIDEST_EXCERPT = 140;

/** The part of the line to show, and where the mark stands in it. A minified file is one very long line. */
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
  const { severity, check, message, file, line, column, label, help, local } = finding;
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
    `${margin} ${paint('blue', '=')} help: ${help}`,
    '',
  ];
}

export function renderLint({ findings, files }: LintResult): string[] {
  if (findings.length === 0) {
    return [
      files.length === 0
        ? 'No agent settings were found. `perms init` writes some.'
        : `No problems in ${listed(files)}.`,
    ];
  }
  const totals = (['error', 'warning', 'info'] as const).flatMap((severity) => {
    const amount = findings.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? [count(amount, severity, severity === 'info' ? severity : undefined)] : [];
  });
  return [...findings.flatMap(renderFinding), `Found ${listed(totals)}.`];
}
