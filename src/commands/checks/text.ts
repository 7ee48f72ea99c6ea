import { paint, section } from '../shared/terminal.ts';
import type { ChecksResult } from './index.ts';

export function renderChecks({ checks }: ChecksResult, inFull: boolean): string[] {
  if (!inFull) {
    const width = Math.max(...checks.map(({ id }) => id.length));
    return [
      ...checks.map(({ id, summary }) => `${paint('bold', id.padEnd(width))}  ${summary}`),
      '',
      '`perms checks ID` explains one.',
    ];
  }
  return checks.flatMap(({ id, summary, explanation, example, exampleMove }) => [
    paint('bold', id),
    ...section('Finds', [summary]),
    ...section('Why', [explanation]),
    '',
    `It fires ${exampleMove ? `after \`git mv ${exampleMove.join(' ')}\` ` : ''}in a repository with these files:`,
    ...Object.entries(example).flatMap(([path, text]) => [
      `  ${paint('bold', path)}`,
      ...text.split('\n').flatMap((line) => (line === '' ? [] : [`    ${line}`])),
    ]),
  ]);
}
