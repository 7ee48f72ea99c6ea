// What `perms init --check` prints.
import { groupBy } from '../../../util/collections.ts';
import { digits } from '../../../util/words.ts';
import { paint } from '../../shared/terminal.ts';
import type { CheckResult, Regraded } from '../check.ts';

const MOST_SHOWN = 15;
const MARKS = { missing: ['+', 'green'], stale: ['-', 'red'], changed: ['~', 'yellow'] } as const;
const GRADES = { tested: 'well tested', middling: 'partly tested', weak: 'weak' } as const;

function list(title: string, lines: readonly string[]): string[] {
  const rest = lines.length - MOST_SHOWN;
  const shown = rest > 1 ? [...lines.slice(0, MOST_SHOWN), `and ${digits(rest)} more`] : lines;
  return lines.length > 0 ? ['', paint('bold', title), ...shown.map((line) => `  ${line}`)] : [];
}

function regradedLine({ path, was, now }: Regraded): string {
  const [before, after] = [was, now].map((each) => (each ? `${GRADES[each.grade]} (${each.percent}%)` : 'unmeasured'));
  return `${path} was ${before}, and is now ${after}`;
}

export function renderCheck({ drift, regraded, unmeasured, command }: CheckResult): string[] {
  if (drift.length === 0)
    return [
      'The settings are up to date.',
      ...list('Not measured yet, and open to edits until the next `perms init`', unmeasured),
    ];
  return [
    'The settings are out of date.',
    ...list('Coverage', regraded.map(regradedLine)),
    ...[...groupBy(drift, ({ file }) => file)].flatMap(([file, all]) =>
      list(
        file,
        all.map(({ kind, message }) => `${paint(MARKS[kind][1], MARKS[kind][0])} ${message}`),
      ),
    ),
    '',
    `Run \`${command}\` to update them. With --dry-run it shows the diff first.`,
  ];
}
