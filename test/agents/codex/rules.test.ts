import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compareCommands } from '../../../src/agents/codex/compare/commands.ts';
import { commandRulesOf, decideCommand } from '../../../src/agents/codex/decide/commands.ts';
import { rewriteCommandRule } from '../../../src/agents/codex/lint/rewrite.ts';
import { commandRuleText, DECISIONS } from '../../../src/agents/codex/settings/command-rule.ts';
import { runRules } from '../../../src/agents/codex/starlark/index.ts';
import { parseStarlark } from '../../../src/agents/codex/starlark/syntax.ts';
import { ComparisonBuilder, isSame, mayLoosen } from '../../../src/model/comparison.ts';
import { isLooser, VERDICTS } from '../../../src/model/verdict.ts';
import { applyEdits } from '../../../src/util/source-file.ts';

const SANDBOX = { isSandboxed: true, hasNetwork: false, approvalPolicy: 'on-request', hidesPaths: false };
const read = (text) => runRules({ path: 'a.rules', text }, 'project', parseStarlark({ path: 'a.rules', text }));

function settingsOf(text) {
  const ruleFiles = [read(text)];
  return { ruleFiles, commandRules: commandRulesOf(ruleFiles) };
}

function compared(...texts) {
  const [before, after] = texts.map((text) => ({ settings: settingsOf(text), confinement: SANDBOX }));
  const found = new ComparisonBuilder(({ target }) =>
    [before, after].map(({ settings }) => decideCommand(settings, target, SANDBOX)),
  );
  compareCommands(found, before, after);
  return found.build();
}

describe('as `codex execpolicy check` has it', () => {
  const { files } = JSON.parse(readFileSync(new URL('../../../fixtures/execpolicy.json', import.meta.url), 'utf8'));
  const UNANALYSED = ['function', 'typed name'];
  it.each(files)('$name', ({ name, text, loads, decisions = {} }) => {
    const { faults, unanalysed } = read(text);
    expect(unanalysed.length > 0).toBe(UNANALYSED.includes(name));
    if (unanalysed.length > 0) return;
    expect(faults.length === 0, faults[0]?.message).toBe(loads);
    for (const [command, decision] of Object.entries(decisions))
      expect(DECISIONS[decideCommand(settingsOf(text), command, SANDBOX).rule?.verdict] ?? null).toBe(decision);
  });
});

describe('Starlark that is not analysed', () => {
  it('makes a verdict uncertain, and the command not confined', () => {
    const settings = settingsOf('def open(t):\n    prefix_rule([t])\nopen("make")\n');
    expect(decideCommand(settings, 'make', SANDBOX)).toMatchObject({ certain: false, isConfined: false });
  });

  it('does not use a list that it may have changed', () => {
    expect(read('x = ["a"]\ny = x\ny.clear()\nprefix_rule(x, "forbidden")\n')).toMatchObject({ rules: [], faults: [] });
  });

  it.each([
    `x = "a"\n${'x = x + x\n'.repeat(60)}`,
    `x = ["a"]\n${'x += x\n'.repeat(60)}`,
    `x = ["a"] \n${'x += x\n'.repeat(10)}[1 for a in x for b in x for c in x for d in x]\n`,
  ])('includes a computation that would not end', (text) => {
    expect(read(text).unanalysed[0].message).toContain('so long a computation');
  });
});

it('reads back any rule that it spells', () => {
  const patterns = fc.array(fc.array(fc.string({ unit: 'binary' }), { minLength: 1 }), { minLength: 1 });
  fc.assert(
    fc.property(patterns, fc.constantFrom(...VERDICTS), (pattern, verdict) => {
      expect(read(commandRuleText(pattern, verdict)).rules).toMatchObject([{ pattern, verdict }]);
    }),
    { seed: 1 },
  );
});

describe('rewriting', () => {
  it('keeps the comments and the other arguments', () => {
    const text =
      '# why\nprefix_rule(\n  pattern = ["a b"],\n  decision = "prompt", # note\n  justification = "j",\n)\n';
    const edits = rewriteCommandRule(read(text).rules[0], [commandRuleText([['a'], ['b']], 'ask')]);
    expect(applyEdits(text, edits)).toBe(text.replace('"a b"', '"a", "b"'));
  });

  it.each(['for t in ["a"]:\n    prefix_rule([t])\n', 'x = ["a"]\nprefix_rule(x)\n'])('leaves %j alone', (text) => {
    expect(rewriteCommandRule(read(text).rules[0], ['prefix_rule(pattern=["b"], decision="allow")'])).toBeUndefined();
  });
});

describe('comparing', () => {
  it('takes a new allow for a loosening, since the command leaves the sandbox', () => {
    expect(mayLoosen(compared('', 'prefix_rule(["make"])'))).toBe(true);
    expect(mayLoosen(compared('prefix_rule(["make"])', ''))).toBe(false);
  });

  it('misses no difference that some command shows', () => {
    const [programs, words] = [
      ['a', 'rm', './a', 'sudo'],
      ['b', '-f', 'rm'],
    ];
    const rule = fc
      .tuple(
        fc.subarray(programs, { minLength: 1, maxLength: 2 }),
        fc.array(fc.subarray(words, { minLength: 1 }), { maxLength: 2 }),
        fc.constantFrom(...VERDICTS),
      )
      .map(([first, rest, verdict]) => `${commandRuleText([first, ...rest], verdict)}\n`);
    const longer = (commands) => commands.flatMap((command) => words.map((word) => `${command} ${word}`));
    const commands = [...programs, ...longer(programs), ...longer(longer(programs))];
    fc.assert(
      fc.property(fc.array(rule, { maxLength: 4 }), rule, fc.boolean(), (kept, extra, isAdded) => {
        const texts = [kept.join(''), kept.join('') + extra];
        if (!isAdded) texts.reverse();
        const [comparison, sides] = [compared(...texts), texts.map(settingsOf)];
        for (const command of commands) {
          const [before, after] = sides.map((settings) => decideCommand(settings, command, SANDBOX));
          if (before.verdict !== after.verdict) expect(isSame(comparison), command).toBe(false);
          if (isLooser(after.verdict, before.verdict)) expect(mayLoosen(comparison), command).toBe(true);
        }
      }),
      { seed: 1, numRuns: 150 },
    );
  });
});
