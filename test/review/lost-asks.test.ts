import { expect, test } from 'vitest';
import { diff } from '../../src/commands/diff/index.ts';
import { repository } from '../support/repository.ts';

const settings = (permissions) => ({ '.claude/settings.json': { permissions } });

test.each([
  [{ ask: ['Edit(/db/**)'] }, {}, ['No rule holds `db/a.sql`']],
  [{ ask: ['Bash(git push *)'] }, {}, ['No rule holds `git push`']],
  [{ ask: ['Edit(/db/**)'] }, { ask: ['Edit(/db/)'] }, []],
  [{ allow: ['Edit(/db/**)'], ask: ['Edit(/db/a.sql)'] }, {}, []],
])('going from %j to %j says what opens where prompts are skipped', async (before, after, said) => {
  const repo = repository({ 'db/a.sql': '', ...settings(before) });
  repo.write(settings(after));
  const loosening = (await diff({ cwd: repo.root })).changes.filter(({ effect }) => effect !== 'narrows');
  expect(loosening.map(({ summary }) => summary)).toEqual(said.map((text) => expect.stringContaining(text)));
});
