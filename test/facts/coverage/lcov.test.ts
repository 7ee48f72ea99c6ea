import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { readLcov } from '../../../src/facts/coverage/formats/lcov.ts';

const folder = mkdtempSync(join(tmpdir(), 'perms-lcov-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(lines: readonly string[], end: string): Promise<unknown> {
  const path = join(folder, 'lcov.info');
  writeFileSync(path, ['SF:a.ts', ...lines, 'end_of_record'].join(end));
  return readLcov(path).catch((error: Error) => error.message);
}

/** An indented line is never read in place. */
async function expectSameIndented(lines: readonly string[], end: string): Promise<void> {
  const indented = lines.map((line) => ` ${line}`);
  expect(await read(lines, end)).toEqual(await read(indented, end));
}

test('lines that are read in place give what the general reader gives', async () => {
  const number = fc.constantFrom('0', '1', '2', '3', '07', '40', '4294967296');
  const runs = fc.constantFrom('0', '0', '00', '1', '12', '-1', '1e3', '1,abc');
  const line = fc.oneof(
    { weight: 30, arbitrary: fc.tuple(number, runs).map((pair) => `DA:${pair.join(',')}`) },
    fc.constantFrom('DA:1,', 'DA:,1', 'DA:12', 'DA:1,1.5', 'DB:1,1', 'LF:9', ''),
  );
  const property = fc.asyncProperty(fc.array(line), fc.constantFrom('\n', '\r\n', '\r'), expectSameIndented);
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each(['\n', '\r\n'])('lines ending in %j may be cut between chunks', async (end) => {
  const lines = Array.from({ length: 300_000 }, (_, index) => `DA:${index},${index % 3 === 0 ? 0 : 10}`);
  expect(await read(lines, end)).toMatchObject({ files: [{ tally: { covered: 200_000, total: 300_000 } }] });
});

test('a CR at the end of a chunk and the LF after it end one line', async () => {
  const padding = `#${' '.repeat(2 ** 20 - 'SF:a.ts\r\n#\r'.length)}`;
  expect(await read([padding, 'wrong'], '\r\n')).toBe('at line 3, the text is not an lcov entry');
});
