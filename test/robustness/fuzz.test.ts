// Each damaged input gives a result or a refusal. ROUNDS=20 runs twenty times as many, and SEED others.
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { test } from 'vitest';
import { AGENTS } from '../../src/agents/index.ts';
import { init } from '../../src/commands/init/index.ts';
import { readReport } from '../../src/facts/coverage/read.ts';
import { fixture } from '../facts/coverage/support.ts';
import { PROJECT_ROOT, repository } from '../support/repository.ts';
import { READERS, SAMPLES } from './samples.ts';
import { COMMANDS, PROJECT, refusalOf } from './support.ts';

const ROUNDS = Number(process.env.ROUNDS ?? 1);
const PIECES = [
  ...'"\'`\\/*?!#$%&|;:,.=-+~^@()[]{}<> \t\r\n\0\uFEFFé😀',
  ...[
    '**',
    '..',
    '../',
    '[z-a]',
    '$(',
    '{{',
    '"""',
    '\\u',
    '&a',
    '*a',
    '-1',
    '1e999',
    'null',
    '__proto__',
    'constructor',
  ],
];
const piece = fc.constantFrom(...PIECES);

function damaged(text) {
  const edit = fc.tuple(fc.nat(text.length), fc.nat(6), fc.array(piece, { maxLength: 3 }));
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce((now, [at, cut, added]) => now.slice(0, at) + added.join('') + now.slice(at + cut), text),
    );
}

/** Still valid syntax, so that the damage gets past the parser: a string changes, or becomes another kind of value. */
function mistyped(text) {
  const strings = [...text.matchAll(/"([^"\n]*)"/g)];
  if (strings.length === 0) return damaged(text);
  return fc
    .constantFrom(...strings)
    .chain(({ 0: whole, 1: inner, index }) =>
      fc
        .oneof(
          { weight: 3, arbitrary: damaged(inner).map((each) => JSON.stringify(each)) },
          fc.constantFrom('null', '1', '[]', '{}', '[[]]', '""', '"__proto__"', '"constructor"'),
        )
        .map((value) => text.slice(0, index) + value + text.slice(index + whole.length)),
    );
}

function fuzz(sample, runs, read) {
  const survives = async (text) => void (await refusalOf(() => read(text)));
  const texts = fc.noBias(fc.oneof(damaged(sample), mistyped(sample)));
  return fc.assert(fc.asyncProperty(texts, survives), { numRuns: runs * ROUNDS, endOnFailure: true });
}

test.each(Object.entries(READERS))('the reader of %s', (path, read) =>
  fuzz(SAMPLES[path], 150, (text) => read({ path, text })),
);

test.each(readdirSync(`${PROJECT_ROOT}/fixtures/coverage`))('the reader of %s', (name) => {
  const repo = repository({}, { commit: false });
  return fuzz(fixture(name), 40, (text) => {
    repo.write({ [name]: text });
    return readReport(repo.locate(name));
  });
});

const LOG_READERS = await Promise.all(AGENTS.map((agent) => agent.logReader()));

test.each(LOG_READERS)('the reader of the logs of $agent', ({ agent, read }) => {
  const folder = `${PROJECT_ROOT}/fixtures/logs/${agent}`;
  const name = readdirSync(folder, { recursive: true })
    .sort()
    .findLast((each) => each.endsWith('.jsonl'));
  const repo = repository({}, { commit: false });
  return fuzz(readFileSync(`${folder}/${name}`, 'utf8'), 60, (text) => {
    repo.write({ 'log.jsonl': text });
    return read([repo.locate('log.jsonl')], () => {});
  });
});

test.each(Object.keys(SAMPLES).slice(0, 5))('the commands, with a damaged %s', (path) => {
  const repo = repository({ ...PROJECT, [path]: SAMPLES[path] });
  return fuzz(SAMPLES[path], 2, async (text) => {
    repo.write({ [path]: text });
    for (const name of ['lint', 'explain', 'diff']) await refusalOf(() => COMMANDS[name](repo.root));
    await init({ cwd: repo.root, agent: 'all', byCoverage: [], dryRun: true });
  });
});
