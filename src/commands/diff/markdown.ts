import type { DiffResult } from '../../model/api.d.ts';
import { digits } from '../../util/words.ts';
import { inertMarkdown } from './inert-markdown.ts';
import { comparedLine, headline, type Item, type Part, partsOf } from './outline.ts';

/** How a job finds its earlier comment. */
export const MARKER = '<!-- perms diff -->';
/** GitHub takes 65,536 characters in a comment. The rest is room for a job's own lines. */
const MOST_BYTES = 60_000;
const HIGHLIGHTS = 5;
/** Items in a part and files in an item, from the fullest comment to the barest. */
const SIZES = [
  [100, 25],
  [100, 10],
  [50, 3],
  [20, 3],
  [5, 1],
  [1, 0],
  [0, 0],
] as const;

function more(rest: number, indent = ''): string[] {
  return rest > 0 ? [`${indent}- and ${digits(rest)} more`] : [];
}

function itemLines({ text, details, files }: Item, mostFiles: number): string[] {
  return [
    `- ${inertMarkdown(text)}`,
    ...[...details, ...files.slice(0, mostFiles)].map((line) => `  - ${inertMarkdown(line)}`),
    ...more(files.length - mostFiles, '  '),
  ];
}

function folded({ title, size, items }: Part, mostItems: number, mostFiles: number): string[] {
  return [
    `<details><summary>${title} (${digits(size)})</summary>`,
    '',
    ...items.slice(0, mostItems).flatMap((item) => itemLines(item, mostFiles)),
    ...more(items.length - mostItems),
    '',
    '</details>',
    '',
  ];
}

function comment(result: DiffResult, parts: readonly Part[], mostItems: number, mostFiles: number): string[] {
  const alarming = parts.flatMap(({ id, items }) =>
    id === 'widens' || id === 'may-widen' ? items.map(({ text }) => ({ id, text })) : [],
  );
  const shown = alarming.slice(0, Math.min(HIGHLIGHTS, mostItems));
  const highlights = shown.map(
    ({ id, text }) => `- **${id === 'widens' ? 'Widens' : 'May widen'}.** ${inertMarkdown(text)}`,
  );
  const isCut = parts.some(
    ({ items }) => items.length > mostItems || items.some(({ files }) => files.length > mostFiles),
  );
  return [
    MARKER,
    '### What this change lets the agent do',
    '',
    `**${headline(result)}**`,
    '',
    ...(alarming.length > 0 ? [...highlights, ...more(alarming.length - shown.length), ''] : []),
    ...parts.flatMap((part) => folded(part, mostItems, mostFiles)),
    ...result.notes.slice(0, mostItems).flatMap((note) => [`> ${inertMarkdown(note)}`, '']),
    `${inertMarkdown(comparedLine(result))}${isCut ? ' `perms diff --format json` lists everything.' : ''}`,
  ];
}

export function renderMarkdown(result: DiffResult): string[] {
  const parts = partsOf(result);
  let lines: string[] = [];
  for (const [mostItems, mostFiles] of SIZES) {
    lines = comment(result, parts, mostItems, mostFiles);
    if (Buffer.byteLength(lines.join('\n')) <= MOST_BYTES) break;
  }
  return lines;
}
