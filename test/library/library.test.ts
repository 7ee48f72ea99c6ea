import { expect, test } from 'vitest';
import { diff, explain, lint } from '../../lib/index.js';
import { repository } from '../support/repository.ts';

const settings = (...deny) => ({ '.claude/settings.json': { permissions: { deny } } });
const project = () => repository({ 'deploy/prod.sh': 'x\n', ...settings('Edit(/deploy/**)') });

test('each function returns what its command prints as JSON', async () => {
  const repo = project();
  repo.write(settings('Write(/deploy/**)'));
  const cwd = repo.locate('deploy');
  const printed = (...args) => repo.perms([...args, '--format', 'json'], { cwd }).json();
  const results = await Promise.all([lint({ cwd }), explain({ cwd, calls: [{ edit: 'prod.sh' }] }), diff({ cwd })]);
  expect(results).toStrictEqual([printed('lint'), printed('explain', 'prod.sh'), printed('diff')]);
  expect(results[0].findings.map(({ check }) => check)).toContain('write-rule');
  expect(results[2].summary.widens).toBeGreaterThan(0);
  expect(process.exitCode).toBeUndefined();
});

test('a later call sees what has changed since', async () => {
  const repo = project();
  const cwd = repo.root;
  const look = async () => [
    (await explain({ cwd, calls: [{ edit: 'deploy/prod.sh' }] })).results[0].verdict,
    (await lint({ cwd, staged: true })).findings.some(({ check }) => check === 'write-rule'),
    (await diff({ cwd, head: 'HEAD' })).summary.widens > 0,
  ];
  expect(await look()).toEqual(['deny', false, false]);
  repo.git('switch', '-q', '-c', 'topic');
  repo.commit(settings('Write(/deploy/**)'));
  expect(await look()).toEqual(['ask', true, true]);
});

test('bad options reject with the cause, and with no credential', async () => {
  const cwd = project().root;
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const calls = [{ edit: 'a' }];
  for (const [attempt, cause] of [
    [() => explain(), /list of calls/],
    [() => explain({ cwd, calls: [{ edti: 'a' }] }), /call 1 needs/],
    [() => explain({ cwd, calls, agent: 'claud' }), /unknown agent "claud"/],
    [() => explain({ cwd, calls, mode: 'yolo' }), /yolo/],
    [() => lint({ cwd, staged: true, fix: true }), /--staged/],
    [() => diff({ cwd, base: `gone/${token}` }), /gone\//],
  ]) {
    const error = await attempt().catch((thrown) => thrown);
    expect(error).toMatchObject({ name: 'PermsError', message: expect.stringMatching(cause) });
    expect(`${error.stack} ${error.help}`).not.toContain(token);
  }
});
