import fc from 'fast-check';
import { expect, it } from 'vitest';
import { logLines } from '../../src/agents/shared/log-lines.ts';

async function linesOf(text, size = 2 ** 16) {
  const bytes = Buffer.from(text);
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
    bytes.subarray(n * size, (n + 1) * size),
  );
  const records = [];
  for await (const record of logLines(chunks)) records.push(record);
  return records;
}

it('gives the same records wherever the chunks end, with a byte-order mark, CRLF and blank lines', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.string({ unit: 'grapheme' })),
      fc.integer({ min: 1, max: 40 }),
      fc.constantFrom('\n', '\r\n', '\n \n'),
      async (texts, size, end) => {
        const records = texts.map((text) => ({ text }));
        expect(await linesOf(`\uFEFF${records.map((each) => JSON.stringify(each)).join(end)}`, size)).toEqual(records);
      },
    ),
  ));

it('marks each line that is no JSON object, and goes on', async () => {
  const records = await linesOf('{"a":\n[1]\nnull\n{a}\n\0\0\n{"a":1}\n{"b');
  expect(records).toEqual([...Array(5).fill(undefined), { a: 1 }, undefined]);
});

it.each(['a', '"', '\\', '\u0001', 'é', 'a\\"\n'])('keeps the fields round a huge string of %j', async (unit) => {
  const text = unit.repeat(2 ** 20 + 1);
  for (const size of [65_521, 2 ** 24]) {
    const [record, next] = await linesOf(`${JSON.stringify({ before: 1, text, after: 'kept' })}\n{"next":1}\n`, size);
    expect([record.before, record.after, next]).toEqual([1, 'kept', { next: 1 }]);
    expect(record.text.length).toBeLessThan(text.length / 2);
    expect(text.startsWith(record.text)).toBe(true);
  }
});

it('counts a line that is too long even without its strings as broken', async () => {
  expect(await linesOf(`{"a":[${'1,'.repeat(5e6)}1]}\n{"b":1}`)).toEqual([undefined, { b: 1 }]);
});
