import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileCommands } from '../../../src/agents/codex/compile/commands.ts';
import { startsWith } from '../../../src/agents/codex/settings/command-rule.ts';
import { readRulesFile } from '../../../src/agents/codex/starlark/index.ts';
import { stricter } from '../../../src/model/verdict.ts';
import { repository } from '../../support/repository.ts';

const word = fc.constantFrom('git', 'push', 'a b', '"', "'", '\\', '#', '\n', 'é😀', '*', '{x}');
const words = fc.array(word, { minLength: 1, maxLength: 3 });
const entry = fc.record({
  words,
  verdict: fc.constantFrom('allow', 'ask', 'deny'),
  reason: fc.record({ origin: fc.constant('gate'), evidence: fc.constantFrom('sends', 'runs "a\\"\n\ud800') }),
});

test('the file always loads, and gates exactly the commands of the policy', async () => {
  const property = fc.asyncProperty(
    fc.array(entry, { maxLength: 40, size: 'max' }),
    fc.array(words),
    async (commands, others) => {
      const text =
        compileCommands(
          commands.map((each) => ({ ...each, prefixes: [each.words] })),
          { ruleFiles: [] },
        ).entries[0]?.text ?? '';
      const { faults, unanalysed, rules } = await readRulesFile({ path: 'perms.rules', text }, 'project');
      expect([faults, unanalysed, rules.filter(({ verdict }) => verdict === 'allow')]).toEqual([[], [], []]);
      const strictest = (all) => all.map(({ verdict }) => verdict).reduce(stricter, 'allow');
      for (const line of [...commands.map((each) => each.words), ...others]) {
        const wanted = commands.filter((each) => each.words.every((one, index) => line[index] === one));
        expect(strictest(rules.filter(({ pattern }) => startsWith(line, pattern)))).toBe(strictest(wanted));
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("init writes the config's gates, and names a file of a person's that drops them", () => {
  const repo = repository({
    'package.json': { scripts: { ship: 'npm publish', test: 'vitest' } },
    '.perms/config.jsonc': { version: 1, agents: ['codex'], gates: { publish: 'deny' } },
  });
  expect(repo.perms(['init']).status).toBe(0);
  const input = JSON.stringify(['npm run ship', 'git push', 'npm test'].map((bash) => ({ bash })));
  const { results } = repo.perms(['explain', '--calls', '-', '--format', 'json'], { input }).json();
  expect(results.map(({ verdict }) => verdict)).toEqual(['deny', 'ask', 'allow']);

  repo.write({ '.codex/rules/mine.rules': 'prefix_rule(' });
  const { stderr } = repo.perms(['init']);
  expect(stderr).toContain('No command is gated until you mend .codex/rules/mine.rules:1');
  expect(stderr).not.toContain('was deleted');
});
