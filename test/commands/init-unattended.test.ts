import fc from 'fast-check';
import { expect, test } from 'vitest';
import { explain } from '../../src/commands/explain/index.ts';
import { init } from '../../src/commands/init/index.ts';
import { example } from '../support/example.ts';
import { repository } from '../support/repository.ts';

async function freeWithoutPrompts(repo, paths) {
  const calls = paths.map((edit) => ({ edit }));
  const { results } = await explain({ cwd: repo.root, calls, agent: 'claude', mode: 'bypassPermissions' });
  return paths.filter((_, index) => results[index].verdict === 'allow');
}

test.each([[[]], [['--local']]])(
  'with prompts skipped only the feature is free, ignored files included %j',
  async (flags) => {
    const repo = example();
    repo.write({ '.git/info/exclude': 'vendor/\n', 'vendor/lib.js': '' });
    const { stdout } = repo.perms(['init', '--by-feature', 'tasklists', '--unattended', ...flags]);
    expect(stdout).toMatch(/new\s+top-level/);
    const files = [...repo.git('ls-files', '-co', '--exclude-standard').trim().split('\n'), 'vendor/lib.js'];
    expect(await freeWithoutPrompts(repo, files)).toEqual(files.filter((path) => path.includes('tasklist')));
    repo.git('clean', '-fdXq', 'vendor');
    expect(repo.perms(['init', ...flags, '--format', 'json']).json().changes).toEqual([]);
    if (flags.length === 0) expect(repo.perms(['lint']).stdout).toContain('No problems');
  },
);

test('whatever the tree, the fence takes all that is outside and nothing that is inside', async () => {
  const step = fc.constantFrom('a', 'ab', 'abc', 'b', '.x', '[id]', 'my app', 'é');
  const path = fc
    .tuple(fc.array(step, { maxLength: 2 }), step, fc.constantFrom('.ts', '.md'))
    .map(([folders, stem, end]) => [...folders, stem + end].join('/'));
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(path, { minLength: 2, maxLength: 25, size: 'max' }), async (paths) => {
      const inside = paths.filter((_, index) => index % 5 === 0);
      const config = { version: 1, unattended: true, byFeature: { names: ['f'] }, features: { f: inside } };
      const repo = repository(
        { ...Object.fromEntries(paths.map((each) => [each, ''])), '.perms/config.jsonc': config },
        { commit: false },
      );
      await init({ cwd: repo.root });
      expect(await freeWithoutPrompts(repo, paths)).toEqual(inside);
    }),
    { seed: 1, numRuns: Number(process.env.RUNS ?? 8) },
  );
});
