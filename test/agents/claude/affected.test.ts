import fc from 'fast-check';
import { expect, test } from 'vitest';
import { claude } from '../../../src/agents/claude/index.ts';
import { parseSettingsFile } from '../../../src/agents/claude/settings/file.ts';
import { type ClaudeSettings, settingsOf } from '../../../src/agents/claude/settings/index.ts';
import type { Context } from '../../../src/model/agent.ts';

const PATHS = ['a', 'a/b', 'A/b/c.ts', 'b/a/c.ts', 'b/.env', 'c.ts', 'link'];
const PATTERNS = ['/a/**', 'a/**', '/a/b', '*.ts', '!c.ts', '.env', '/b/*/', '/**', '//repo/b/**', '/a\\d'];
const RULES = [...PATTERNS.flatMap((each) => [`Edit(${each})`, `Read(${each})`]), 'Bash(make *)', 'Edit'];
const context = {
  root: '/repo',
  cwd: '/repo',
  home: '/home/me',
  env: {},
  disk: { kindOf: () => 'file', realPath: (path: string) => (path === '/repo/link' ? '/repo/a/b' : path) },
} as Context;

function settings(permissions: object, enabled: boolean): ClaudeSettings {
  const text = JSON.stringify({ permissions, sandbox: { enabled } });
  return settingsOf([parseSettingsFile({ path: '.claude/settings.json', text }, 'project')]);
}

/** Two settings that differ in one list, made of these rules. */
function pairsOf(rules) {
  const list = fc.array(fc.constantFrom(...rules), { maxLength: 3 });
  return fc
    .tuple(
      fc.record({ allow: list, ask: list, deny: list }),
      fc.constantFrom('allow', 'ask', 'deny'),
      list,
      fc.boolean(),
    )
    .map(([old, key, changed, sandbox]) => [settings(old, sandbox), settings({ ...old, [key]: changed }, sandbox)]);
}

test('a call that is ruled out has the same verdict on both sides', () => {
  let ruledOut = 0;
  fc.assert(
    fc.property(pairsOf(RULES), ([before, after]) => {
      const kindsAt = claude.affected(before, after, context);
      for (const target of PATHS) {
        for (const kind of (['read', 'edit', 'script'] as const).filter((each) => !kindsAt(target).includes(each))) {
          ruledOut++;
          const [was, is] = [before, after].map((each) => claude.decide(each, { kind, target }, context).verdict);
          expect(is, `${kind} ${target}`).toBe(was);
        }
      }
    }),
    { seed: 1, numRuns: 400 },
  );
  expect(ruledOut).toBeGreaterThan(1000);
});

const COMMANDS = [
  ...['make', 'make test', 'sudo /bin/make test', 'xargs make', 'npm run build', 'cd a && npm test', 'A=1 make all'],
  ...['cat c.ts', 'cd b && cat .env', 'timeout 5 /bin/rm a/b', 'env cp c.ts a', 'git diff x b/.env', 'xargs head'],
  ...['echo x > a/b', "'make' test", 'ls', 'sed -i s c.ts'],
];
const COMMAND_RULES = ['make *', 'make test', 'npm run b*', '* test', 'make:*', 'cd *', 'sed *', 'env *'];

test('a command that is ruled out has the same decision on both sides', () => {
  let ruledOut = 0;
  fc.assert(
    fc.property(pairsOf([...RULES, ...COMMAND_RULES.map((each) => `Bash(${each})`)]), ([before, after]) => {
      const isAffected = claude.affectedCommands(before, after, context);
      for (const target of COMMANDS.filter((each) => !isAffected(each))) {
        ruledOut++;
        const [was, is] = [before, after].map((each) => claude.decide(each, { kind: 'bash', target }, context));
        expect([is.verdict, is.certain], target).toEqual([was.verdict, was.certain]);
      }
    }),
    { seed: 1, numRuns: 600 },
  );
  expect(ruledOut).toBeGreaterThan(1000);
});
