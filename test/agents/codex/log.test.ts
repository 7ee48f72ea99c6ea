import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { codexLog } from '../../../src/agents/codex/log/index.ts';
import { PROJECT_ROOT, repository } from '../../support/repository.ts';

const FIXTURES = join(PROJECT_ROOT, 'fixtures/logs/codex');
const CURRENT = '0.177.3';
function truthOf(version) {
  const truth = JSON.parse(readFileSync(join(FIXTURES, version, 'truth.json'), 'utf8'));
  // This release logs "no, and stop" in the same words as an interruption.
  if (version === '0.125.0') Object.assign(truth.cancelled, { interruptions: 1, calls: [['touch cancelled', 'ran']] });
  return truth;
}
const filesOf = (version) =>
  readdirSync(join(FIXTURES, version), { recursive: true })
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(FIXTURES, version, name));
const fileOf = (name, version = CURRENT) =>
  filesOf(version).find((file) => file.includes(truthOf(version)[name].thread));
const textOf = (name, version) => readFileSync(fileOf(name, version), 'utf8');

async function eventsOf(files) {
  const events = [];
  await codexLog.read(files, (event) => events.push(event));
  return events;
}
const ofKind = (events, wanted) => events.filter(({ kind }) => kind === wanted);
const outcomesOf = (events) => ofKind(events, 'call').map(({ outcome }) => outcome);

describe.each(readdirSync(FIXTURES))('the logs of Codex %s', (version) => {
  const truth = truthOf(version);

  test.each(Object.keys(truth))('tell what happened in the run "%s"', async (name) => {
    const { thread, followUps, interruptions, calls } = truth[name];
    const events = (await eventsOf(filesOf(version))).filter(({ run }) => run === thread);
    const told = outcomesOf(events);
    // The log may be silent on whether a call that ran was asked about, but never on one that was stopped.
    const expected = calls.map(([, real], at) => (told[at] === 'ran' && /allowed|approved/.test(real) ? 'ran' : real));
    expect(told).toEqual(expected);
    const counts = ['prompt', 'follow-up', 'interruption'].map((kind) => ofKind(events, kind).length);
    expect(counts).toEqual([1, followUps, interruptions]);
  });

  test('hold no other run, and no text gets out of them', async () => {
    const events = await eventsOf(filesOf(version));
    expect(new Set(events.map(({ run }) => run)).size).toBe(Object.keys(truth).length);
    expect(JSON.stringify(events)).not.toContain('CANARY');
  });

  test('give each file of a patch, and the branch of a worktree', async () => {
    expect((await eventsOf([fileOf('quiet', version)])).at(-1).calls).toEqual([
      { kind: 'write', target: '/ci/shop/src/new.js' },
      ...['a', 'b', 'c'].map((name) => ({ kind: 'edit', target: `/ci/shop/src/${name}.js` })),
      { kind: 'write', target: '/ci/shop/lib/c.js' },
    ]);
    expect((await eventsOf([fileOf('worktree', version)]))[0]).toMatchObject({ cwd: '/ci/shop-epic', branch: 'epic' });
  });
});

test.each([
  ['approvals', ['ran', 'approved', 'ran', 'approved']],
  ['harmless', ['approved']],
  ['bare', ['approved']],
  ['always', ['approved', 'ran']],
  ['session', ['approved', 'ran']],
  ['profile', ['ran', 'allowed', 'approved', 'approved', 'ran']],
])('tells the approvals that follow from the limits in "%s"', async (name, outcomes) => {
  expect(outcomesOf(await eventsOf([fileOf(name)]))).toEqual(outcomes);
});

/** A zstd frame of stored blocks. */
function packed(text) {
  const bytes = Buffer.from(text);
  const parts = [Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38])];
  for (let start = 0; start < bytes.length; start += 5000) {
    const block = bytes.subarray(start, start + 5000);
    const header = Buffer.alloc(3);
    header.writeUIntLE(block.length * 8 + Number(start + 5000 >= bytes.length), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}

describe('files', () => {
  const repo = repository();
  const read = (files) => {
    repo.write(files);
    return eventsOf(Object.keys(files).map(repo.locate));
  };
  const text = textOf('refusals');
  const lines = text.trimEnd().split('\n');

  test.each([
    ['packed', { 'a.jsonl.zst': packed(text) }],
    ['with a BOM, CRLF and blank lines', { 'a.jsonl': `\ufeff${text.replaceAll('\n', '\r\n\r\n')}` }],
    ['there twice', { 'a.jsonl': text, 'a.jsonl.zst': packed(text) }],
    ['copied early and late', { 'a.jsonl': lines.slice(0, 15).join('\n'), 'b.jsonl': text }],
    ['without its approval limits', { 'a.jsonl': text.replaceAll('permission_profile', 'other') }],
  ])('a log %s gives the same events', async (_, files) => {
    expect(await read(files)).toEqual(await eventsOf([fileOf('refusals')]));
  });

  test('damage is counted, and the rest is read', async () => {
    const events = await read({
      'a.jsonl': `{"cut\n${lines.slice(1).join('\n')}\n[]\n`,
      'b.jsonl.zst': 'not packed at all, this one',
    });
    expect(ofKind(events, 'broken-line')).toHaveLength(3);
    expect(outcomesOf(events)).toEqual(['refused', 'refused', 'denied', 'denied']);
    const cut = await read({ 'a.jsonl.zst': packed(text).subarray(0, -100) });
    expect(cut.at(0).kind).toBe('prompt');
    expect(cut.at(-1).kind).toBe('broken-line');
  });

  test('a field of any other type does not stop the reader', async () => {
    const all = textOf('approvals').trimEnd().split('\n');
    const spoil = fc.asyncProperty(
      fc.integer({ min: 2, max: 30 }),
      fc.jsonValue({ maxDepth: 2 }),
      async (step, junk) => {
        let seen = 0;
        const spoilt = all.map((line) =>
          JSON.stringify(JSON.parse(line, (_, value) => (++seen % step ? value : junk))),
        );
        for (const event of await read({ 'a.jsonl': spoilt.join('\n') }))
          if (event.kind !== 'broken-line') expect([typeof event.run, typeof event.cwd]).toEqual(['string', 'string']);
      },
    );
    await fc.assert(spoil, { seed: 1, numRuns: 60 });
  });

  test('finds live, archived and packed logs, and not those of a folder with a like name', async () => {
    const names = [
      `archived_sessions/${basename(fileOf('quiet'))}.zst`,
      `sessions/2026/${basename(fileOf('refusals'))}`,
    ];
    repo.write({
      [`~/.codex/${names[0]}`]: packed(textOf('quiet')),
      [`~/.codex/${names[1]}`]: text,
      '~/.codex/sessions/rollout-epic.jsonl': textOf('worktree'),
      'other.jsonl': '{"type":"user","cwd":"/ci/shop"}\n',
    });
    const found = await codexLog.find({ home: repo.home }, ['/ci/shop']);
    expect(found).toEqual(names.map((name) => repo.locate(`~/.codex/${name}`)));
    expect(await codexLog.find({ home: repo.root }, ['/ci/shop'])).toEqual([]);
    expect(await Promise.all([...found, repo.locate('other.jsonl')].map(codexLog.recognises))).toEqual([
      true,
      true,
      false,
    ]);
  });
});

test.each(readdirSync(FIXTURES))('perms stats counts the runs of Codex %s', (version) => {
  const repo = repository();
  const runs = Object.values(truthOf(version));
  for (const file of filesOf(version))
    repo.write({
      [`~/.codex/sessions/${basename(file)}`]: readFileSync(file, 'utf8').replace(/\/ci\/shop(-epic)?/g, repo.root),
    });
  const { stdout, json } = repo.perms(['stats', '--format', 'json']);
  const count = (outcome) => runs.flatMap(({ calls }) => calls).filter(([, real]) => real === outcome).length;
  const sum = (key) => runs.reduce((total, run) => total + run[key], 0);
  expect(json().total).toMatchObject({
    runs: runs.length,
    // A prompt rule and an MCP tool each asked once, which leaves no trace.
    approvals: version === CURRENT ? count('approved') - 2 : null,
    refusals: count('refused'),
    denials: count('denied'),
    unanswered: count('unanswered'),
    interruptions: sum('interruptions'),
    followUps: sum('followUps'),
  });
  expect(stdout).not.toContain('CANARY');
});
