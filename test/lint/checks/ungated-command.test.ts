import { expect, test } from 'vitest';
import { checks } from '../../../src/commands/checks/index.ts';
import { linted } from '../../support/lint.ts';

const FILES = {
  'package.json': { scripts: { lint: 'tsc', check: 'npm run db', db: 'prisma migrate deploy --url hunter2' } },
  'web/Makefile': 'ship:\n\tscp a web:/srv\n',
};
const found = async (permissions, files = FILES) => (await linted(permissions, files)).of('ungated-command');

test('its example fires', async () => {
  expect(await found(undefined, (await checks('ungated-command')).checks[0].example)).toHaveLength(1);
});

test.each([
  ['Bash(terraform *)', 'terraform apply'],
  ['Bash(npm publish)', 'npm publish'],
  ['Bash(npx prisma migrate:*)', 'npx prisma migrate deploy'],
  ['Bash(npm run *)', 'npm run check'],
  ['Bash(make ship)', 'cd web && make ship'],
])('%s gives one finding, for %s', async (rule, bash) => {
  expect(await found({ allow: ['Bash(cd *)', rule] })).toMatchObject([
    { rule, severity: 'warning', witness: { bash } },
  ]);
});

test('a way round a deny is an error that shows the chain and no arguments', async () => {
  const findings = await found({ allow: ['Bash(npm run check)'], deny: ['Bash(prisma migrate *)'] });
  expect(findings).toMatchObject([{ severity: 'error' }]);
  expect(JSON.stringify(findings)).toContain('check (package.json) → db (package.json) → prisma migrate deploy');
  expect(JSON.stringify(findings)).not.toContain('hunter2');
});

test('harmless and gated commands are no finding', async () => {
  const allow = ['Bash(npm run *)', 'Bash(terraform plan *)', 'Bash(npm publish --dry-run)', 'Bash(git push)'];
  expect(await found({ allow, ask: ['Bash(npm run check *)', 'Bash(npm run db *)'] })).toEqual([]);
});

test('a whole command is not completed with the words of its sibling', async () => {
  expect(await found({ allow: ['Bash(gh release create:*)'] })).toMatchObject([
    { witness: { bash: 'gh release create' }, help: expect.not.stringContaining('upload') },
  ]);
});
