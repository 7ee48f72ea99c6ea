import { titleOf } from '../../agents/index.ts';
import { groupBy } from '../../util/collections.ts';
import { count, listed } from '../../util/words.ts';
import { lineWidth, paint, wrap } from '../shared/terminal.ts';
import type { DoctorResult } from './index.ts';

const COLOURS = { ok: 'green', warn: 'yellow', fail: 'red' } as const;
const MARGIN = ' '.repeat(8);

export function renderDoctor({ checks, trusted }: DoctorResult): string[] {
  const failures = checks.filter(({ status }) => status === 'fail').length;
  return [
    ...(trusted.length > 0 ? [`Recorded the trust in ${listed(trusted)}.`, ''] : []),
    ...[...groupBy(checks, ({ agent }) => agent)].flatMap(([agent, own]) => [
      paint('bold', titleOf(agent)),
      ...own.flatMap(({ status, message, remedy }) =>
        [message, remedy ?? []]
          .flat()
          .flatMap((text) => wrap(text, lineWidth() - MARGIN.length))
          .map((line, index) => (index === 0 ? `  ${paint(COLOURS[status], status.padEnd(6))}` : MARGIN) + line),
      ),
      '',
    ]),
    failures > 0
      ? `${count(failures, 'problem')} to mend before you rely on the rules.`
      : 'The rules will be in force.',
  ];
}
