import fc from 'fast-check';
import { expect, test } from 'vitest';
import { discoverFiles, discoverGlobs } from '../../../src/facts/features/discover.ts';
import { nearNames } from '../../../src/facts/features/likely.ts';
import { featureKey } from '../../../src/facts/features/words.ts';
import { readHistory } from '../../../src/facts/history.ts';
import { patternMatcher } from '../../../src/patterns/path-pattern.ts';
import { translateGlob } from '../../../src/policy/user-glob.ts';
import { repository } from '../../support/repository.ts';

const NO_HISTORY = { commits: [], isShallow: false };

/** Whether the rules for a feature, made from these files, take a path. */
function scopeOf(term, files) {
  const sorted = files.toSorted();
  const matchers = discoverGlobs([term], sorted, NO_HISTORY)
    .flatMap((glob) => translateGlob(glob, sorted, 'allow').patterns)
    .map(patternMatcher);
  return (path) => matchers.some((matches) => matches(path));
}

test.each([
  ['tasklists', 'TaskList', 'task_lists', 'TASK-LIST', 'task list'],
  ['story', 'stories'],
  ['movie', 'Movies'],
  ['cache', 'caches'],
  ['batch', 'batches'],
  ['status', 'statuses'],
  ['address', 'addresses'],
  ['release', 'releases'],
  ['person', 'people'],
  ['index', 'indices', 'indexes'],
  ['analysis', 'analyses'],
  ['api-key', 'APIKeys'],
  ['url', 'URLs'],
  ['2fa', '2FA'],
  ['café', 'Cafe\u0301'],
  ['straße', 'STRASSE'],
  ['задача', 'Задача'],
  ['订单'],
])('%s is found under each of its spellings', (...spellings) => {
  expect(new Set(spellings.map(featureKey)).size).toBe(1);
  const files = spellings.map((name) => `src/my_${name}_view.ts`).sort();
  for (const name of spellings) expect(discoverFiles([name], files, NO_HISTORY)).toEqual(files);
});

test.each([
  ['board', 'src/dashboard.ts'],
  ['hat', 'src/chat/hatch.ts'],
  ['news', 'views/new.html'],
  ['log', 'tmp/server.log'],
  ['s3', 'src/s300.ts'],
  ['*', 'src/a.ts'],
  ['', 'src/a.ts'],
])('"%s" does not find %s', (term, path) => {
  expect(discoverGlobs([term], [path], NO_HISTORY)).toEqual([]);
});

test('new files of the feature match, and new files of a longer word do not', () => {
  const takes = scopeOf('board', ['src/boards/page.tsx', 'src/hooks/useBoard.ts', 'src/input/BoardSelect.tsx']);
  const fresh = ['src/boards/new/page.tsx', 'src/hooks/useBoardQuery.ts', 'src/input/BoardPicker.tsx'];
  expect(fresh.filter(takes)).toEqual(fresh);
  expect(['src/hooks/useDashboard.ts', 'src/input/Keyboard.tsx', 'src/dashboards/a.ts'].filter(takes)).toEqual([]);
});

test('the rules take exactly the files that have the word, whatever the names hold', () => {
  const names = ['board', 'Boards', 'dashboard', 'boarding', 'useBoard', 'BoardRow', 'my_board', 'board-x', 'x'];
  const odd = [
    '[boardId]',
    '[id]',
    '(a)',
    '{a,b}',
    '*',
    '?',
    '~',
    'a b',
    '#',
    'board{1..2}',
    'board.x',
    'board*',
    '[ab]board',
  ];
  const name = fc.constantFrom(...names, ...names, ...odd);
  const path = fc
    .tuple(fc.array(name, { maxLength: 3 }), name, fc.constantFrom('.ts', '.test.ts', '.board'))
    .map(([folders, stem, ending]) => [...folders, stem + ending].join('/'));
  const hasWord = (each) => /(?<![a-z])board(?!ing)|Board/.test(each.replace(/\.\w+$/, ''));
  fc.assert(
    fc.property(fc.uniqueArray(path, { maxLength: 14 }), (files) => {
      expect(files.filter(scopeOf('board', files))).toEqual(files.filter(hasWord));
    }),
    { seed: 5, numRuns: 1000 },
  );
});

test('a renamed feature is followed, but not a file that left it', async () => {
  const paths = ['ui/todos/List.tsx', 'ui/todos/Row.tsx', 'api/todo.go', 'lib/todo_dates.go', 'lib/todo_sort.go'];
  const repo = repository(Object.fromEntries(paths.map((path) => [path, `${path}\n`])));
  for (const move of [
    'ui/todos ui/items',
    'ui/items ui/tasks',
    'api/todo.go api/task.go',
    'lib/todo_dates.go lib/dates.go',
  ]) {
    repo.git('mv', ...move.split(' '));
    repo.commit();
  }
  const files = repo.git('ls-files').trim().split('\n');
  expect(discoverGlobs(['todo'], files, await readHistory(repo.root, 100))).toEqual([
    'api/task.go',
    'lib/**/todo*',
    'ui/tasks/**',
  ]);
});

test('a renamed route parameter is no renamed feature', () => {
  const renames = [{ from: 'replays/[sessionId]/page.tsx', to: 'replays/[replayId]/page.tsx' }];
  const history = { commits: [{ time: 0, files: [], renames }], isShallow: false };
  expect(discoverGlobs(['session'], [renames[0].to], history)).toEqual([]);
});

test('one file a layer is named as it is', () => {
  const files = ['app/api/tasklist.go', 'app/db/tasklist.go', 'app/db/user.go', 'ui/tasklists/TaskList.tsx'];
  expect(discoverGlobs(['tasklists'], files, NO_HISTORY)).toEqual([files[0], files[1], 'ui/tasklists/**']);
});

test('near names are slips, longer words and parts', () => {
  const files = ['app/invitations/index.rb', 'app/task_list.rb', 'ui/dashboard.ts'];
  expect(nearNames('tasklsit', files, [])).toEqual(['task-list']);
  expect(nearNames('board', files, [])).toEqual(['dashboard']);
  expect(nearNames('invite', files, [])).toEqual(['invitations']);
  expect(nearNames('biling', files, ['billing'])).toEqual(['billing']);
  expect(nearNames('zebra', files, [])).toEqual([]);
});

test('a folder name that recurs in one area is matched wherever it comes next', () => {
  const files = ['src/api/teams/route.ts', 'src/app/teams/page.tsx', 'src/app/users/page.tsx'];
  expect(discoverGlobs(['team'], files, { commits: [], isShallow: false })).toEqual(['src/**/teams/**']);
});
