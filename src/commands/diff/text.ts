import type { DiffResult } from '../../model/api.d.ts';
import { digits } from '../../util/words.ts';
import { type Colour, paint } from '../shared/terminal.ts';
import { comparedLine, headline, type Item, type Part, partsOf } from './outline.ts';

const FILES_SHOWN = 20;
const COLOURS: Partial<Record<Part['id'], Colour>> = { widens: 'red', 'out-of-scope': 'red', narrows: 'green' };

function itemLines({ text, details, files }: Item, listsFiles: boolean): string[] {
  const rest = files.length - FILES_SHOWN;
  const names = [
    ...files.slice(0, FILES_SHOWN),
    ...(rest > 0 ? [`and ${digits(rest)} more; --format json lists all`] : []),
  ];
  return [
    `  ${text}`,
    ...details.map((line) => `    ${paint('dim', line)}`),
    ...(listsFiles ? names.map((name) => `    ${name}`) : []),
  ];
}

export function renderDiff(result: DiffResult): string[] {
  return [
    ...partsOf(result).flatMap(({ id, title, size, items }) => [
      paint('bold', paint(COLOURS[id] ?? 'yellow', `${title} (${digits(size)})`)),
      ...items.flatMap((item) => itemLines(item, id === 'out-of-scope' || id === 'unmeasured')),
      '',
    ]),
    paint('bold', headline(result)),
    paint('dim', comparedLine(result)),
  ];
}
