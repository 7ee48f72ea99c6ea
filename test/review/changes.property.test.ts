import fc from 'fast-check';
import { expect, test } from 'vitest';
import { claude } from '../../src/agents/claude/index.ts';
import { codex } from '../../src/agents/codex/index.ts';
import { isLooser, VERDICTS } from '../../src/model/verdict.ts';
import { verdictChanges } from '../../src/review/changes.ts';
import { profile } from '../support/codex.ts';
import { sideWith } from './sides.ts';

/** Each run is compared in both directions, which makes two pairs. */
const numRuns = Number(process.env.RUNS ?? 20);
const split = (text) => text.split(' ');
const oneOf = (values) => fc.constantFrom(...values);

const EXISTING = split('.env a/b.ts a/b/x b/a/k.pem');
const PATHS = [...EXISTING, ...split('x a.ts k.pem a/x a/.env a/a/x b/x b/b.ts b/a/x c/a/x /opt/x')];
const CALLS = [
  ...split('edit write read script').flatMap((kind) => PATHS.map((target) => ({ kind, target }))),
  ...['make', 'make a', 'make a b', 'make b', 'git push', 'git push -f', 'git log', 'rm -f x'].map((target) => ({
    kind: 'bash',
    target,
  })),
  ...split('mcp__a__b mcp__a__c').map((target) => ({ kind: 'tool', target })),
  { kind: 'fetch', target: 'https://a.test/' },
];

const claudeRule = fc.record({
  verdict: oneOf(VERDICTS),
  rule: fc.oneof(
    fc
      .tuple(
        oneOf(split('Edit Edit Read')),
        oneOf(['/', '/', '', '!']),
        oneOf(split('a/** b/** a/b *.ts .env **/*.pem **')),
      )
      .map(([tool, anchor, path]) => `${tool}(${anchor}${path})`),
    oneOf(['Bash(make *)', 'Bash(make a)', 'Bash(make a *)', 'Bash(git *)', 'Bash(git push *)', 'mcp__a', 'mcp__a__b']),
  ),
});
const claudeSwitch = oneOf([
  ...split('acceptEdits dontAsk plan').map((defaultMode) => ({ permissions: { defaultMode } })),
  { permissions: { additionalDirectories: ['/opt'] } },
  { top: { sandbox: { enabled: true } } },
  { top: { model: 1 } },
]);

function claudeFiles(items) {
  const json = { permissions: { allow: [], ask: [], deny: [] } };
  for (const { verdict, rule, permissions, top } of items) {
    if (rule) json.permissions[verdict].push(rule);
    Object.assign(json.permissions, permissions);
    Object.assign(json, top);
  }
  return { '.claude/settings.json': json };
}

const codexRule = fc.oneof(
  fc.record({ entry: fc.tuple(oneOf(split('a b a/b b/a c')), oneOf(split('read write deny'))) }),
  fc.record({ entry: fc.tuple(oneOf(split('.env **/*.pem a/*.ts')), fc.constant('deny')) }),
  fc
    .tuple(oneOf(['make', 'make a', 'git', 'git push']), oneOf(split('allow prompt forbidden')))
    .map(([words, decision]) => ({
      line: `prefix_rule(pattern=${JSON.stringify(split(words))}, decision="${decision}")`,
    })),
);
const codexSwitch = oneOf([
  { options: { base: ':read-only' } },
  { options: { top: 'approval_policy = "never"\n' } },
  { line: 'prefix_rule(' },
  { entry: ['../x', 'write'] },
]);

function codexFiles(items) {
  const entries = Object.fromEntries(items.flatMap(({ entry }) => (entry ? [entry] : [])));
  return {
    '.codex/config.toml': profile(entries, Object.assign({}, ...items.map(({ options }) => options))),
    '.codex/rules/team.rules': items.flatMap(({ line }) => line ?? []).join('\n'),
  };
}

test.each([
  ['claude', claude, claudeRule, claudeSwitch, claudeFiles],
  ['codex', codex, codexRule, codexSwitch, codexFiles],
])(
  '%s: no widening is missed, and no witness is false',
  { timeout: 600_000 },
  async (_, agent, rule, setting, filesOf) => {
    const item = fc.oneof({ arbitrary: rule, weight: 30 }, { arbitrary: setting, weight: 1 });
    const existing = Object.fromEntries(EXISTING.map((path) => [path, '']));
    const seen = { widened: 0, shown: 0 };
    async function open(items) {
      const side = sideWith({ ...existing, ...filesOf(items) });
      const settings = await agent.read(side.snapshot, side.context, ['project']);
      const decide = (call) => agent.decide(settings, call, side.context);
      return { side, decide, decisions: CALLS.map(decide) };
    }
    const lists = [fc.array(item, { maxLength: 4 }), fc.array(item, { maxLength: 1 }), item];
    const property = fc.asyncProperty(...lists, async (shared, removed, added) => {
      const sides = [await open([...shared, ...removed]), await open([...shared, added])];
      for (const [base, head] of [sides, sides.toReversed()]) {
        const changes = await verdictChanges(base.side, head.side);
        for (const { effect, example, from, to } of changes.filter((change) => change.from)) {
          const [[kind, target]] = Object.entries(example);
          expect([base, head].map(({ decide }) => decide({ kind, target }).verdict)).toEqual([from, to]);
          expect(effect).toBe(isLooser(to, from) ? 'widens' : 'narrows');
        }
        const widened = CALLS.filter((_call, index) => {
          const [from, to] = [base.decisions[index], head.decisions[index]];
          return from.certain && to.certain && isLooser(to.verdict, from.verdict);
        });
        if (widened.length === 0) continue;
        const wider = changes.filter(({ effect }) => effect !== 'narrows');
        expect(wider, JSON.stringify(widened)).not.toEqual([]);
        seen.widened++;
        if (wider.some(({ effect }) => effect === 'widens')) seen.shown++;
        // Where Codex starts again, that is all there is to say.
        if (wider.some(({ summary }) => summary.includes('starts again'))) continue;
        const files = widened.filter(({ kind, target }) => kind !== 'write' && EXISTING.includes(target));
        const listed = wider.flatMap((change) => change.files ?? []);
        expect(listed).toEqual(expect.arrayContaining(files.map(({ target }) => target)));
      }
    });
    await fc.assert(property, { numRuns });
    // The others are reported as "may widen".
    expect(seen.shown / seen.widened).toBeGreaterThan(0.9);
  },
);
