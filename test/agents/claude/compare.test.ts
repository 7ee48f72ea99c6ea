import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compare } from '../../../src/agents/claude/compare/index.ts';
import { decide } from '../../../src/agents/claude/decide/index.ts';
import { parseSettingsFile } from '../../../src/agents/claude/settings/file.ts';
import { settingsOf } from '../../../src/agents/claude/settings/index.ts';
import { directionOf, isSame, mayLoosen } from '../../../src/model/comparison.ts';
import { isLooser, VERDICTS } from '../../../src/model/verdict.ts';
import { resolvePath } from '../../../src/util/paths.ts';

/** Pairs of settings for each theme. .ci/run tries more. */
const numRuns = Number(process.env.RUNS ?? 15);
const TIMEOUT = 600_000;
const split = (text) => text.trim().split(/\s+/);
const product = (first, second, join) => first.flatMap((a) => second.map((b) => join(a, b)));

const ROOT = '/home/dev/p';
const TAILS = split('a b a.ts .env x a/a a/b a/b.ts a/.env b/a b/x B/a b/a/b b/a/a.ts a/b/x [a] .git/a a/.npmrc');
const PATHS = [
  ...TAILS,
  ...product(split('/home/dev /home/dev/.claude /opt'), split('a a/b b/a.ts .env'), resolvePath),
];
const FILES = ['.env', 'a/.env', 'a/b.ts', 'b/a/a.ts'].map((path) => resolvePath(ROOT, path));
const kindOf = (path) =>
  FILES.includes(path) ? 'file' : FILES.some((file) => file.startsWith(`${path}/`)) ? 'folder' : undefined;
const context = { root: ROOT, cwd: ROOT, home: '/home/dev', disk: { kindOf, realPath: (path) => path } };

const COMMANDS = [
  ...['make', 'make a', 'make a b', 'make b', 'makeb', 'git push', 'git push -f', 'git -C . push a', 'git status'],
  ...['ls', 'ls a', 'rm a', 'mkdir b', 'npm run db:reset', 'make $X', 'make a && git push', 'ls | make'],
].flatMap((command) => [command, `sudo ${command}`, `timeout 5 ${command}`, `xargs ${command}`, `A=1 ${command}`]);
const HOSTS = split('a.test b.a.test c.b.a.test ab.test b.test docs.python.org');
const TOOLS = split('mcp__a__b mcp__a__c mcp__ab__b mcp__b__b Agent(a) Agent(ab) Agent(b) Skill(a) WebSearch Grep');
const CALLS = [
  ...product(split('edit write read script'), PATHS, (kind, target) => ({ kind, target })),
  ...[...COMMANDS, ...product(['echo x >', 'touch', 'cat', 'make >'], PATHS, (use, path) => `${use} '${path}'`)].map(
    (target) => ({ kind: 'bash', target }),
  ),
  ...HOSTS.map((host) => ({ kind: 'fetch', target: `https://${host}/` })),
  ...TOOLS.map((target) => ({ kind: 'tool', target })),
];

const oneOf = (values) => fc.constantFrom(...values);
const pathRule = fc
  .tuple(
    oneOf(split('Edit Edit Read')),
    oneOf(['/', '/', '', '', './', '!', '!', '~/', '//', '//opt/', '~/p/', `/${ROOT}/`]),
    fc.array(oneOf(split('a a b * ** *.ts .env ? [ab] A a* \\[a\\] .git')), { minLength: 1, maxLength: 2 }),
    oneOf(['', '', '/**', '/']),
  )
  .map(([tool, anchor, names, end]) => `${tool}(${anchor}${names.join('/')}${end})`);
const commandRule = fc
  .tuple(
    oneOf(['make', 'make a', 'git', 'git push', 'git * push', '* a', 'ls', 'rm', 'echo', 'cat', 'sudo', 'npm run db']),
    oneOf(['', ' *', ':*', '*']),
  )
  .map(([start, end]) => `Bash(${start}${end})`);
const wholeLineRule = oneOf(['Bash(make $X)', 'Bash(make a && git push)', 'Bash(ls | make)']);
const toolRule = oneOf([
  ...split('a.test *.a.test *.test a*.test * docs.python.org').map((host) => `WebFetch(domain:${host})`),
  ...split('mcp__a mcp__a__* mcp__a__b mcp__a* mcp__* mcp__b Agent(a) Agent(a*) Skill(a)'),
]);
const bareRule = oneOf(split('Edit Edit(*) Write Read Read(*) Bash Bash(*) WebFetch WebSearch Agent *'));
const anyRule = fc.oneof(pathRule, pathRule, commandRule, toolRule, bareRule);
const switches = oneOf([
  ...split('default acceptEdits dontAsk bypassPermissions auto plan').map((defaultMode) => ({ defaultMode })),
  ...split('/opt ~ ../a').map((folder) => ({ additionalDirectories: [folder] })),
]);
const sandbox = oneOf([
  { enabled: false },
  { enabled: true },
  { autoAllowBashIfSandboxed: true },
  { excludedCommands: ['git *'] },
  ...product(split('denyWrite allowWrite denyRead allowRead'), split('a /opt **/.env'), (list, path) => ({
    filesystem: { [list]: [path] },
  })),
]);

const scope = oneOf(split('project project project local user'));
const ruleItem = (rule) => fc.record({ scope, verdict: oneOf(VERDICTS), rule });
const switchItem = fc.record({ scope: oneOf(['project', 'user']), permissions: switches });
const sandboxItem = fc.record({ scope: fc.constant('project'), sandbox });
const SANDBOXED = { scope: 'project', sandbox: { enabled: true } };
const PLACES = {
  user: '/home/dev/.claude/settings.json',
  project: '.claude/settings.json',
  local: '.claude/settings.local.json',
};

function settingsFrom(items) {
  return settingsOf(
    Object.entries(PLACES).map(([place, path]) => {
      const json = { permissions: { allow: [], ask: [], deny: [] }, sandbox: {} };
      for (const item of items.filter((each) => (each.scope ?? 'project') === place)) {
        if (item.rule) json.permissions[item.verdict].push(item.rule);
        Object.assign(json.permissions, item.permissions);
        Object.assign(json.sandbox, item.sandbox);
      }
      return parseSettingsFile({ path, text: JSON.stringify(json) }, place);
    }),
  );
}

/** Most items are on both sides, so that one plain difference does not hide a subtle one. */
const pairsOf = (item, fixed = []) =>
  fc
    .tuple(fc.array(item, { maxLength: 7, size: 'max' }), fc.array(item, { maxLength: 1 }), item, fc.nat(7))
    .map(([shared, removed, added, at]) =>
      [removed, [added]].map((own) => [...fixed, ...shared.toSpliced(at, 0, ...own)]),
    );

const THEMES = {
  paths: pairsOf(ruleItem(pathRule)),
  commands: pairsOf(ruleItem(fc.oneof(commandRule, commandRule, commandRule, wholeLineRule))),
  tools: pairsOf(ruleItem(fc.oneof(toolRule, toolRule, bareRule))),
  modes: pairsOf(fc.oneof(ruleItem(anyRule), ruleItem(anyRule), switchItem)),
  sandbox: pairsOf(fc.oneof(ruleItem(pathRule), ruleItem(anyRule), sandboxItem), [SANDBOXED]),
};

describe('against trying every call', () => {
  test.each(Object.keys(THEMES))(
    'misses no loosening and gives no false witness: %s',
    { timeout: TIMEOUT },
    (theme) => {
      const seen = { pairs: 0, loosened: 0, witnessed: 0, unchanged: 0, doubted: 0 };
      const property = fc.property(THEMES[theme], (pair) => {
        const sides = pair.map(settingsFrom).map((settings) => ({
          settings,
          decisions: CALLS.map((call) => decide(settings, call, context)),
        }));
        for (const [before, after] of [sides, sides.toReversed()]) {
          const comparison = compare(before.settings, after.settings, context);
          for (const witness of comparison.witnesses) {
            expect(witness.before).toEqual(decide(before.settings, witness.call, context));
            expect(witness.after).toEqual(decide(after.settings, witness.call, context));
            expect(witness.before.certain && witness.after.certain && directionOf(witness)).toBeTruthy();
          }
          const loosened = CALLS.find((_, index) => {
            const [from, to] = [before.decisions[index], after.decisions[index]];
            // A script's write into a folder that a deny hides is thrown away.
            if (to.isDiscarded || to.rule?.verdict === 'deny') return false;
            return isLooser(to.verdict, from.verdict) || (!from.certain && to.certain && to.verdict === 'allow');
          });
          if (!mayLoosen(comparison)) expect(loosened, JSON.stringify(loosened)).toBeUndefined();
          const isWitnessed = comparison.witnesses.some((witness) => directionOf(witness) === 'looser');
          seen.pairs++;
          if (loosened) seen.loosened++;
          if (loosened && isWitnessed) seen.witnessed++;
          if (!loosened && !isWitnessed) seen.unchanged++;
          if (!loosened && !isWitnessed && mayLoosen(comparison)) seen.doubted++;
        }
      });
      fc.assert(property, { numRuns });
      if (process.env.RUNS) process.stdout.write(`${theme} ${JSON.stringify(seen)}\n`);
      expect(seen.witnessed / seen.loosened).toBeGreaterThan(0.7);
      expect(seen.doubted / seen.unchanged).toBeLessThan(0.3);
    },
  );

  test('reordering and repeating rules changes nothing', { timeout: TIMEOUT }, () => {
    const item = fc.oneof(ruleItem(anyRule.filter((rule) => !rule.includes('!'))));
    const property = fc.property(fc.array(item), fc.array(fc.oneof(switchItem, sandboxItem)), (rules, rest) => {
      const [before, after] = [rules, [...rules.toReversed(), ...rules]].map((each) =>
        settingsFrom([...rest, ...each]),
      );
      expect(compare(before, after, context)).toEqual({ witnesses: [], doubts: [] });
    });
    fc.assert(property, { numRuns });
  });
});

test.each([
  ['Read(~/P/a/**)', []],
  ['Edit(//home/dev/P/a/**)', ['Edit(/a/**)']],
  ['Edit(//home/Dev/a/**)', ['Edit(~/a/**)']],
])('%s opens a folder whose name differs only in case from one that is open', (added, kept) => {
  const [before, after] = [kept, [...kept, added]].map((rules) =>
    settingsFrom(rules.map((rule) => ({ verdict: 'allow', rule }))),
  );
  expect(mayLoosen(compare(before, after, context))).toBe(true);
});

/** A rule is written as "deny Edit(/a)". */
function compared(before, after, shared = []) {
  const itemOf = (text) => (typeof text === 'string' ? /^(?<verdict>\w+) (?<rule>.*)/.exec(text).groups : text);
  const [from, to] = [before, after].map((items) => settingsFrom([...shared, ...items].map(itemOf)));
  return compare(from, to, context);
}

test.each(
  [
    [['deny Edit(/a/**)'], ['deny Edit(/a)']],
    [['deny Edit(/a/**)'], ['deny Edit(~/p/A/**)']],
    [['deny Edit(a/**)'], ['deny Edit(/a/**)', 'deny Edit(/**/a/**)']],
    [['deny Edit(a/**)'], ['deny Edit(/a/**)', 'deny Edit(/**/a/**)'], [SANDBOXED]],
    [['deny Read(.env)'], ['deny Read(**/.env)']],
    [['allow Edit(/a/**)'], ['allow Edit(./a/**)']],
    [['allow Edit(/[ab])'], ['allow Edit(/a)', 'allow Edit(/b)']],
    [['allow Edit(/a/b/**)'], [], ['deny Edit(/a/**)']],
    [['allow Edit(/a/b/**)'], [], ['allow Edit(/a/**)']],
    [['allow Read(/a/**)'], []],
    [['deny Write(/a/**)'], []],
    [['deny Read(**/*.pem)'], [], [SANDBOXED, 'deny Read(**/*.pem*)']],
    [['allow Bash(make:*)'], ['allow Bash(make *)']],
    [['deny Bash(git push -f *)'], [], ['deny Bash(git push *)']],
    [['allow Bash(git push *)'], [], ['ask Bash(git *)']],
    [['allow Bash(make *)'], [], ['ask Bash']],
    [['allow mcp__a'], ['allow mcp__a', 'allow mcp__a__b']],
    [['deny WebFetch(domain:b.a.test)'], [], ['deny WebFetch(domain:*.test)']],
  ].map(([before, after, shared = []]) => [before, after, shared]),
)('%j is the same as %j beside %j', (before, after, shared) => {
  expect(compared(before, after, shared)).toEqual({ witnesses: [], doubts: [] });
});

test.each([
  ['edit', ['deny Edit(a/**)'], ['deny Edit(/a/**)'], []],
  ['read', ['deny Read(!a.ts)', 'deny Read(*.ts)'], ['deny Read(*.ts)', 'deny Read(!a.ts)'], []],
  ['script', ['deny Edit(a/**)'], ['deny Edit(/**/a/**)'], [SANDBOXED]],
  ['bash', ['deny Edit(/.env)'], [], ['deny Read(/.env)']],
  ['bash', [], ['allow Edit(/a/**)'], ['ask Edit(/a/**)']],
  ['bash', [], ['allow Read(//opt/**)'], ['allow Edit(//opt/**)']],
  ['bash', [], [{ permissions: { additionalDirectories: ['/opt'] } }], ['ask Read']],
  ['bash', [], ['allow Bash(make *)'], ['allow Bash(make*)']],
])('a %s call shows that %j is stricter than %j beside %j', (kind, before, after, shared) => {
  const looser = compared(before, after, shared).witnesses.filter((witness) => directionOf(witness) === 'looser');
  expect(looser.map(({ call }) => call.kind)).toContain(kind);
});

test.each([
  [['deny Read(**/*.pem)'], ['deny Read(*.pem)']],
  [[{ sandbox: { allowUnsandboxedCommands: false } }], []],
  [[], [{ sandbox: { excludedCommands: ['docker *'] } }]],
  [[], [{ sandbox: { network: { allowedDomains: ['a.test'] } } }]],
  [[{ sandbox: { filesystem: { denyRead: ['**/*.pem'] } } }], []],
])('in the sandbox, %j may be stricter than %j', (before, after) => {
  expect(mayLoosen(compared(before, after, [SANDBOXED]))).toBe(true);
  expect(mayLoosen(compared(after, before, [SANDBOXED]))).toBe(false);
  expect(isSame(compared(before, after))).toBe(true);
});

test('hiding a folder from the sandbox loosens nothing', () => {
  expect(mayLoosen(compared([], ['deny Read(~/.ssh/**)'], [SANDBOXED]))).toBe(false);
});
