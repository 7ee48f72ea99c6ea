import { expect, test } from 'vitest';
import { init } from '../../../src/commands/init/index.ts';
import { lint } from '../../../src/commands/lint/index.ts';
import { atHomeOf } from '../../support/lint.ts';
import { repository } from '../../support/repository.ts';

const SETTINGS = '.claude/settings.json';
const filesAt = (...paths) => Object.fromEntries(paths.map((path) => [path, `run('${path}');\n`]));

async function lifted(repo, staged = true) {
  const { findings } = await atHomeOf(repo, () => lint({ cwd: repo.root, staged }));
  return findings.filter(({ check }) => check === 'lifted-deny');
}

test('each folder that leaves an edit or read deny is one finding, until the deny follows', async () => {
  const deny = ['Edit(/old/**)', 'Read(/vault/**)'];
  const repo = repository({
    [SETTINGS]: { permissions: { allow: ['Edit(/src/**)'], deny } },
    ...filesAt('old/a/1.ts', 'old/a/deep/2.ts', 'old/b/3.ts', 'old/c/4.ts', 'vault/key.txt', 'src/free.ts'),
  });
  const moves = { 'old/a': 'src/a', 'old/b': 'bee', 'old/c': 'old/d', vault: 'open', 'src/free.ts': 'free.ts' };
  for (const move of Object.entries(moves)) repo.git('mv', ...move);
  expect((await lifted(repo)).map(({ message }) => message).sort()).toEqual([
    'moving old/a/1.ts and 1 more file lifts Edit(/old/**): Claude Code can edit src/a/1.ts with no prompt',
    'moving old/b/3.ts lifts Edit(/old/**): Claude Code may edit bee/3.ts once someone approves',
    'moving vault/key.txt lifts Read(/vault/**): Claude Code can read open/key.txt with no prompt',
  ]);
  expect(await lifted(repo, false)).toEqual([]);

  // The old rules count even where the same commit drops them.
  repo.write({ [SETTINGS]: { permissions: { deny: ['Edit(/old/d/**)', 'Edit(/src/a/**)', 'Read(/open/**)'] } } });
  repo.git('add', '-A');
  expect(await lifted(repo)).toMatchObject([{ severity: 'warning', help: expect.stringContaining('Edit(/bee/**)') }]);
});

test('an edit that Codex cannot refuse counts as denied', async () => {
  const config = { '.perms/config.jsonc': { version: 1, pins: { 'src/**': 'allow' } } };
  const repo = repository({ ...config, ...filesAt('deploy/prod.sh', 'src/a.ts') });
  await init({ cwd: repo.root, agent: 'codex' });
  repo.commit();
  repo.git('mv', 'deploy/prod.sh', 'src/run.sh');
  expect(await lifted(repo)).toMatchObject([{ agent: 'codex' }]);
});
