import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inertMarkdown, renderMarkdown } from '../../src/commands/diff/markdown.ts';
import { codeSpan } from '../../src/util/words.ts';

const HOSTILE = [
  '@team',
  '#1',
  'GH-1',
  '![x](//e.example)',
  '<img src=x>',
  '</details>',
  'www.e.example',
  ':x:',
  '&#64;a',
];
const hostileText = fc
  .array(fc.constantFrom(...HOSTILE, '`', '``', ' ', '\n', '\\', '*', '|', '(', ')', '.', 'a'), { minLength: 1 })
  .map((parts) => parts.join(''));

/** What CommonMark leaves outside code: a run of backticks is closed by the next run of the same length. */
function outsideCode(line) {
  const tokens = line.split(/(`+)/);
  let text = '';
  for (let at = 0; at < tokens.length; at++) {
    const end = at % 2 === 1 ? tokens.indexOf(tokens[at], at + 1) : -1;
    if (end === -1) text += tokens[at];
    else at = end;
  }
  return text;
}

test('no text becomes markup, however badly its sentence quotes it', () => {
  const quoting = fc.constantFrom(codeSpan, (text) => `\`${text}\``, String);
  fc.assert(
    fc.property(hostileText, hostileText, quoting, (first, second, quote) => {
      const line = inertMarkdown(`The rule ${quote(first)}, under (${quote(second)}) widens`);
      expect(line).not.toContain('\n');
      expect(outsideCode(line)).toMatch(/^[A-Za-z ,.()]*$/);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a well-quoted sentence stays as it is', () => {
  const sentence = "1,214 files under `my app/` go from deny to allow; 31% are the base's (``a`b``).";
  expect(inertMarkdown(sentence)).toBe(sentence);
});

test.each([3, 3000])('a comment on changes with names of %i characters fits, and says what it left out', (length) => {
  const name = (index) => `${index}${'界'.repeat(length)}`;
  const files = Array.from({ length: 200 }, (_, index) => name(index));
  const changes = files.map((path, index) => ({
    effect: 'widens',
    kind: 'files',
    summary: codeSpan(path),
    files: index < 9 ? files : [],
  }));
  const text = renderMarkdown({
    base: { ref: 'main', commit: 'a'.repeat(40) },
    head: { commit: null },
    summary: { widens: 200, mayWiden: 0, narrows: 0, changedFiles: 200, outOfScope: 0 },
    changes,
    outOfScope: [],
    unmeasured: [],
    deletedTests: files,
    notes: [],
  }).join('\n');
  expect(Buffer.byteLength(text)).toBeLessThan(65_536);
  expect(text).toContain('**200 widenings. 200 deleted tests.**');
  expect(text.match(/^<\/details>$/gm)).toHaveLength(2);
  expect(text).toContain('lists everything');
});
