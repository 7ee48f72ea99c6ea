import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { backtest } from '../../../src/facts/features/backtest.ts';
import { relatedFiles } from '../../../src/facts/features/related.ts';
import { readHistory } from '../../../src/facts/history.ts';
import { workingTree } from '../../../src/repo/working-tree.ts';
import { repository } from '../../support/repository.ts';

const BOARD = { 'ui/boards/List.tsx': '', 'api/board.go': '', 'api/user.go': '', 'ui/Home.tsx': '' };
const OWN = ['ui/boards/List.tsx', 'api/board.go'];
const numbered = (amount: number, name: (index: number) => string) =>
  Array.from({ length: amount }, (_, index) => name(index));
const filled = (paths: string[], text: string) => Object.fromEntries(paths.map((path) => [path, text]));

let edits = 0;
type Repository = ReturnType<typeof repository>;

function change(repo: Repository, ...paths: string[]): void {
  repo.commit(filled(paths, `edit ${edits++}\n`));
}

async function related({ root }: Repository, own = OWN, isEligible: (path: string) => boolean = () => true) {
  return relatedFiles(await workingTree(root), await readHistory(root, 100), new Set(own), isEligible);
}
const pathsOf = async (...args: Parameters<typeof related>) => (await related(...args)).map(({ path }) => path);

describe('related files', () => {
  test('need two commits with the feature, and follow a rename', async () => {
    const repo = repository(BOARD);
    change(repo, 'api/board.go', 'urls.go', 'api/user.go', 'gone.go');
    change(repo, 'api/board.go', 'urls.go', 'gone.go');
    change(repo, 'api/board.go');
    repo.git('mv', 'urls.go', 'routes.go');
    repo.git('rm', '-q', 'gone.go');
    repo.commit();
    expect(await related(repo)).toEqual([{ path: 'routes.go', evidence: '2 shared commits', commits: 2, mentions: 0 }]);
  });

  test('leave out bulk commits, lockfiles, translations, vendored code and what is not eligible', async () => {
    const repo = repository({ ...BOARD, 'locales/de.json': '"board"', 'vendor/x/a.go': 'Board' });
    for (let round = 0; round < 2; round++) {
      change(repo, 'api/board.go', ...numbered(30, (index) => `lib/${index}.go`));
      change(
        repo,
        'api/board.go',
        'package-lock.json',
        'deploy/a.sh',
        'routes.go',
        ...numbered(30, (index) => `locales/${index}.json`),
      );
    }
    expect(await pathsOf(repo, OWN, (path) => !path.startsWith('deploy/'))).toEqual(['routes.go']);
  });

  test('name the feature in another case of letters beyond ASCII', async () => {
    const own = ['ui/заказ/List.tsx', 'api/заказ.go'];
    const repo = repository({ ...filled(own, ''), 'api/user.go': '', 'routes.go': 'Заказ\nЗаказ\nЗаказ\n' });
    expect(await pathsOf(repo, own)).toEqual(['routes.go']);
  });

  test('name the feature in whole words, in any case or number, committed or not', async () => {
    const repo = repository({
      ...BOARD,
      'a.go': 'dashboard\nkeyboards\n',
      'b.png': 'board\0',
      'c.js': `board ${'x'.repeat(2000)}`,
      '.gitignore': 'out\n',
    });
    repo.write({
      'new [id].go': '\uFEFFlistBoards()\r\nlistBoards()\r\n\r\nBOARD_ID\r\nonboarding\r\n',
      'out/a.go': 'board',
    });
    expect(await related(repo)).toEqual([
      { path: 'new [id].go', evidence: 'names it on 3 lines (listBoards)', commits: 0, mentions: 3 },
    ]);
  });

  test.each([
    [['api/access_key.go', 'ui/AccessKeys.tsx'], 'ACCESS_KEYS', 'access(key2), key'],
    [['api/categories.go', 'ui/categories/A.tsx'], 'findCategory', 'categorical'],
    [['api/people.go', 'ui/people/A.tsx'], 'listPeople', 'peopled'],
    [['api/person.go', 'ui/person/A.tsx'], 'personId', 'personal'],
    [['api/задача.go', 'ui/задача/A.tsx'], 'новаяЗадача', 'подзадача'],
    [['api/任务.go', 'ui/任务/A.tsx'], '创建任务', '任何'],
  ])('learn the name from %j', async (own, naming, other) => {
    const others = ['api/key.go', 'ui/key.tsx', 'api/access.go', 'ui/access.tsx'];
    const repo = repository({ ...filled([...own, ...others], ''), 'yes.go': naming, 'no.go': other });
    expect(await pathsOf(repo, own)).toEqual(['yes.go']);
  });

  test("do not depend on a person's settings for git grep", async () => {
    const repo = repository({ ...BOARD, 'routes.go': 'Board' });
    for (const setting of [
      'color.ui=always',
      'submodule.recurse=true',
      'grep.patternType=perl',
      'grep.lineNumber=true',
    ])
      repo.git('config', ...setting.split('='));
    expect(await pathsOf(repo)).toEqual(['routes.go']);
  });

  test('are at most 15, with both kinds of evidence first and code before prose', async () => {
    const repo = repository({
      ...BOARD,
      ...filled(
        numbered(20, (index) => `docs/${index}.md`),
        'board\n',
      ),
      'y.go': 'board\n',
    });
    for (const text of ['a', 'b']) repo.commit({ 'api/board.go': text, 'z.go': `board ${text}\n` });
    const paths = await pathsOf(repo);
    expect(paths).toHaveLength(15);
    expect(paths.slice(0, 2)).toEqual(['z.go', 'y.go']);
  });

  test.each(['claude', 'codex'])('are never the settings that init wrote for %s, which name the feature', (agent) => {
    const repo = repository({ ...BOARD, 'routes.go': 'Board', '.github/workflows/ci.yml': 'name: board' });
    const init = ['init', '--by-feature', 'board', '--agent', agent, '--format', 'json'];
    repo.perms(init);
    expect(repo.perms([...init, '--with-related']).json().features[0].related).toMatchObject([{ path: 'routes.go' }]);
  });

  test('are found before the first commit, and are none for a feature without files', async () => {
    const repo = repository({ ...BOARD, 'routes.go': 'Board' }, { commit: false });
    expect(await pathsOf(repo)).toEqual(['routes.go']);
    expect(await pathsOf(repo, [])).toEqual([]);
  });
});

describe('the backtest', () => {
  test('counts the commits mainly about a feature, and what they needed', () => {
    const repo = repository(BOARD);
    change(repo, ...OWN);
    change(repo, 'api/board.go', 'api/user.go');
    change(repo, 'api/board.go', 'api/user.go');
    change(repo, 'api/board.go', 'package-lock.json');
    change(repo, 'api/board.go', 'lib/a.go', 'lib/b.go');
    const backtestOf = (...flags: string[]) =>
      repo.perms(['init', '--by-feature', 'board', '--dry-run', '--format', 'json', ...flags]).json().features[0]
        .backtest;
    const lockfile = { path: 'package-lock.json', commits: 1 };
    expect(backtestOf()).toMatchObject({ commits: 4, fit: 1, needed: [{ path: 'api/user.go', commits: 2 }, lockfile] });
    expect(backtestOf('--with-related')).toMatchObject({ commits: 4, fit: 3, needed: [lockfile] });
  });

  test('fits more commits once what they needed is allowed, and then all', () => {
    const files = numbered(8, (index) => `f${index}.go`);
    const commits = fc.array(fc.subarray([...files, 'gone.go']).map((changed) => ({ time: 0, files: changed })));
    const property = fc.property(commits, fc.subarray(files), (history, own) => {
      const run = (allowed: string[]) =>
        backtest(history, new Set(own), new Map(files.map((path) => [path, allowed.includes(path) ? 'allow' : 'ask'])));
      const before = run(own);
      const needed = before.needed.map(({ path }) => path);
      expect(needed.length === 0).toBe(before.fit === before.commits);
      expect(run([...own, ...needed])).toEqual({ commits: before.commits, fit: before.commits, needed: [] });
    });
    fc.assert(property, { seed: 1 });
  });
});
