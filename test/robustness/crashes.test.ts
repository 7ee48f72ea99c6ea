import { spawnSync } from 'node:child_process';
import { chmodSync, statSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { init } from '../../src/commands/init/index.ts';
import { remove } from '../../src/commands/init/remove.ts';
import { lint } from '../../src/commands/lint/index.ts';
import { BIN, repository } from '../support/repository.ts';
import { contentsOf, PROJECT, refusalOf, SETTINGS } from './support.ts';

// As after a kill, nothing reaches the disk from the chosen call on: no clean-up either. A write stops halfway.
const life = vi.hoisted(() => ({ callsLeft: Infinity }));
vi.mock('node:fs', async (original) => {
  const fs = await original();
  const mortal =
    (name) =>
    (...args) => {
      if (life.callsLeft-- > 0) return fs[name](...args);
      if (name === 'writeFileSync' && life.callsLeft === -1) fs.writeFileSync(args[0], args[1].slice(0, 9));
      throw new Error('killed');
    };
  const names = ['writeFileSync', 'renameSync', 'rmSync', 'rmdirSync'];
  return { ...fs, ...Object.fromEntries(names.map((name) => [name, mortal(name)])) };
});

const FILES = { [SETTINGS]: PROJECT[SETTINGS], 'AGENTS.md': 'Be kind.\n', 'src/cart/a.js': '' };
const initAll = (cwd) => init({ cwd, agent: 'all', unattended: true });

test.each([
  ['init', initAll, undefined],
  ['init --remove', (cwd) => remove({ cwd }), initAll],
  ['lint --fix', (cwd) => lint({ cwd, fix: true }), undefined],
])('%s, killed at each write, leaves whole files and finishes on the next run', async (_, run, prepare) => {
  const repo = repository(FILES);
  await prepare?.(repo.root);
  repo.commit();
  const before = contentsOf(repo.root);
  await run(repo.root);
  const after = contentsOf(repo.root);
  expect(after).not.toEqual(before);
  for (let calls = 0; ; calls++) {
    repo.git('reset', '-q', '--hard');
    repo.git('clean', '-qfdx');
    life.callsLeft = calls;
    const refusal = await refusalOf(() => run(repo.root));
    life.callsLeft = Infinity;
    if (refusal === undefined) return expect(calls).toBeGreaterThan(1);
    const left = contentsOf(repo.root);
    for (const path of Object.keys({ ...before, ...after })) {
      const isInterim = path === '.perms/lock.json' && JSON.parse(left[path] ?? '{}').pending;
      if (!isInterim) expect([before[path], after[path]], path).toContain(left[path]);
    }
    await run(repo.root);
    expect(contentsOf(repo.root), `killed at call ${calls}`).toEqual(after);
  }
});

test.each([['init'], ['lint', '--fix']])('%s on a disk that takes only part of a file changes nothing', (...args) => {
  const repo = repository({ [SETTINGS]: { ...PROJECT[SETTINGS], env: { PADDING: 'x'.repeat(200_000) } } });
  const before = repo.read(SETTINGS);
  const limited = ['-c', 'ulimit -f 150; exec "$@"', 'sh', process.execPath, BIN, ...args];
  const { status, stderr } = spawnSync('sh', limited, { cwd: repo.root, env: repo.env, encoding: 'utf8' });
  expect([status, stderr]).toEqual([2, expect.stringContaining(`cannot write ${SETTINGS}`)]);
  expect(repo.read(SETTINGS)).toBe(before);
  expect(repo.git('status', '--porcelain', '-uall')).not.toContain('tmp');
});

test('a rewritten file keeps its mode', async () => {
  const repo = repository(FILES);
  chmodSync(repo.locate(SETTINGS), 0o660);
  await init({ cwd: repo.root });
  expect(statSync(repo.locate(SETTINGS)).mode & 0o777).toBe(0o660);
});
