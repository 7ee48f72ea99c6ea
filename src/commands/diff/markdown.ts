// A diff as Markdown, for a comment on a pull request.
import type { DiffResult } from '../../model/api.d.ts';
import { codeSpan, digits } from '../../util/words.ts';
import type { Item } from './change-items.ts';
import { comparedLine, headline, type Part, partsOf } from './text.ts';

/** Marks the comment, so that a CI job can find and update it. */
export const MARKER = '<!-- perms diff -->';
/** GitHub takes 65,536 characters in a comment. The rest is room for a job's own lines. */
const MOST_BYTES = 60_000;
const HIGHLIGHTS = 5;
/** Pairs of limits: items in a part, and files in an item. Each is tried in turn until the comment fits. */
const SIZES = [
  [100, 25],
  [100, 10],
  [50, 3],
  [20, 3],
  [5, 1],
  [1, 0],
  [0, 0],
] as const;

const LONGEST_LINE = 1000;
const SPAN = '(?<!`)(`+)(?!`)(.+?)(?<!`)\\1(?!`)';
const WORDS = new RegExp(`(?:${SPAN}|\\S)+`, 'gs');
const QUOTED = new RegExp(`^\\(?${SPAN}[.,;:)]*$`, 's');
const PLAIN = /^[("]?[a-z\d]+(?:[,'-][a-z\d]+)*%?[.,;:)"]*$/i;
/** GitHub links these although they are plain words: commits, `GH-1`, a tracker's keys, and `www.`. */
const LINKED = /[a-f\d]{7}|[a-z]-\d|www/i;

/**
 * A sentence as one line of Markdown that can contain no mention, link, image or HTML. Plain words stay as they are.
 * Everything else becomes a code span, however the sentence quoted it.
 */
export function inertMarkdown(sentence: string): string {
  const text = sentence.length > LONGEST_LINE ? `${sentence.slice(0, LONGEST_LINE)}…` : sentence;
  return (text.match(WORDS) ?? [])
    .map((word) => {
      if (PLAIN.test(word) && !LINKED.test(word)) return word;
      const [, fence, inner] = QUOTED.exec(word) ?? [];
      if (fence === undefined || inner === undefined) return codeSpan(word);
      const [start, end] = [word.indexOf('`'), word.lastIndexOf('`') + 1];
      return word.slice(0, start) + codeSpan(inner.replace(/^ (.+) $/s, '$1')) + word.slice(end);
    })
    .join(' ');
}

function more(rest: number, indent = ''): string[] {
  return rest > 0 ? [`${indent}- and ${digits(rest)} more`] : [];
}

/** An entry for many rules has a line for each. Any other has two at most, which always stay. */
const detailLimit = (mostFiles: number): number => Math.max(2, 4 * mostFiles);

function itemLines({ text, details, files }: Item, mostFiles: number): string[] {
  const mostDetails = detailLimit(mostFiles);
  return [
    `- ${inertMarkdown(text)}`,
    ...[...details.slice(0, mostDetails), ...files.slice(0, mostFiles)].map((line) => `  - ${inertMarkdown(line)}`),
    ...more(Math.max(0, details.length - mostDetails) + Math.max(0, files.length - mostFiles), '  '),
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
    ({ items }) =>
      items.length > mostItems ||
      items.some(({ files, details }) => files.length > mostFiles || details.length > detailLimit(mostFiles)),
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
