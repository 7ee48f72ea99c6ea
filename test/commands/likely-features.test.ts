import { expect, test } from 'vitest';
import { example } from '../support/example.ts';
import { repository } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';

const LIST = ['init', '--by-feature'];
const listed = (repo) => repo.perms([...LIST, '--format', 'json']).json();

test("with no name it lists the example's features, and writes nothing", () => {
  const repo = example();
  const result = listed(repo);
  expect(schemaErrors('likely-features', result)).toEqual([]);
  expect(result.features.map(({ name, files }) => [name, files])).toEqual([
    ['tasklist', 7],
    ['calendar', 6],
  ]);
  expect(repo.perms(LIST).stdout).toMatch(/^tasklist +7 +\d+% +\d+%/m);
  expect(repo.perms([...LIST, '']).stdout).toContain('Nothing was written');
  expect(repo.git('status', '--porcelain')).toBe('');
});

test("the team's features come first, and are not guessed again", () => {
  const repo = example({
    '.perms/config.jsonc': { version: 1, features: { todo: { globs: ['app/*/tasklist.go'], aliases: ['tasklists'] } } },
    '.github/labeler.yml': 'legacy:\n  - ui/legacy/**\n',
  });
  expect(listed(repo).features.map(({ name, source, files }) => [name, source, files])).toEqual([
    ['todo', '.perms/config.jsonc', 3],
    ['legacy', '.github/labeler.yml', 2],
    ['calendar', null, 6],
  ]);
});

test('coverage counts source files, and a broken report stops the list only when asked for', () => {
  const repo = repository({
    'api/cart.js': 'a\n',
    'db/cart.js': 'b\n',
    'coverage/lcov.info': 'SF:api/cart.js\nDA:1,1\nDA:2,0\nend_of_record\n',
  });
  expect(listed(repo).features[0].coverage).toEqual({ covered: 1, total: 2, unmeasured: 1 });
  repo.write({ 'coverage/lcov.info': 'nonsense\n' });
  expect(listed(repo)).toMatchObject({
    features: [{ name: 'cart', coverage: null }],
    warnings: [expect.stringContaining('lcov.info')],
  });
  expect(repo.perms([...LIST, '--by-coverage']).status).toBe(2);
});

test('a repository without features says what to do', () => {
  expect(repository({ 'main.go': '' }).perms(LIST)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('--by-feature NAME'),
  });
});
