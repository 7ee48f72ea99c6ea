import fc from 'fast-check';
import { expect, test } from 'vitest';
import { codex } from '../../../src/agents/codex/index.ts';
import { readConfigFile } from '../../../src/agents/codex/settings/file.ts';
import { settingsOf } from '../../../src/agents/codex/settings/index.ts';
import { directionOf, isSame, mayLoosen } from '../../../src/model/comparison.ts';
import { profile } from '../../support/codex.ts';

const ROOT = '/home/dev/project';
const FOLDERS = ['a', 'A', 'b', 'a/a', 'a/b', 'b/a', 'a/b/a', '.git', 'a/.git'];
const PATHS = ['', ...FOLDERS.map((folder) => `${folder}/`), '../'].flatMap((folder) =>
  ['x', 'k.pem', 'K.PEM', '.env'].map((name) => folder + name),
);
const folders = new Set([ROOT, ...FOLDERS.map((folder) => `${ROOT}/${folder}`)]);
const files = new Set(['k.pem', 'a/k.pem', 'a/b/.env'].map((path) => `${ROOT}/${path}`));
const kindOf = (path) => (folders.has(path) ? 'folder' : files.has(path) ? 'file' : undefined);
const context = { root: ROOT, cwd: ROOT, home: '/home/dev', disk: { kindOf, realPath: (path) => path } };

function load(text) {
  const layers = [readConfigFile({ path: '.codex/config.toml', text }, 'project')];
  return settingsOf({ layers, ruleFiles: [], hookFiles: [] });
}
const compared = (before, after) => codex.compare(load(before), load(after), context);

const entry = fc.oneof(
  fc.tuple(fc.constantFrom('.', 'a/', ...FOLDERS), fc.constantFrom('read', 'write', 'deny')),
  fc.tuple(fc.constantFrom('a/k.pem', '.env'), fc.constantFrom('read', 'deny')),
  fc.tuple(
    fc.constantFrom('**/*.pem', '*.pem', '**/*.PEM', 'a/**', 'a/*', '*/k.*', '**/.env', '**/[!x]*', '**/*.{pem,PEM}'),
    fc.constant('deny'),
  ),
);
const options = fc.record({
  base: fc.constantFrom(':workspace', ':read-only'),
  top: fc.constantFrom('', '', 'approval_policy = "never"\n'),
  depth: fc.constantFrom(undefined, 1, 2),
});
const entries = (maxLength) => fc.array(entry, { maxLength });

test('every difference on any path has a witness in its direction, and every witness is real', () => {
  const sides = fc.tuple(entries(4), entries(2), entries(2), options, fc.option(options, { freq: 2 }));
  fc.assert(
    fc.property(sides, ([shared, removed, added, first, second]) => {
      const before = load(profile(Object.fromEntries([...shared, ...removed]), first));
      const after = load(profile(Object.fromEntries([...shared, ...added]), second ?? first));
      const directionOn = (call) =>
        directionOf({ before: codex.decide(before, call, context), after: codex.decide(after, call, context) });
      const { witnesses } = codex.compare(before, after, context);
      for (const witness of witnesses) expect(directionOn(witness.call)).toBe(directionOf(witness));
      const shown = witnesses.map(directionOf);
      // An edit of a file that both sides hide is never unasked, so it does not count.
      const isHidden = (target) =>
        files.has(`${ROOT}/${target}`) &&
        [before, after].every((side) => codex.decide(side, { kind: 'read', target }, context).verdict === 'deny') &&
        [before, after].every((side) => codex.decide(side, { kind: 'edit', target }, context).verdict !== 'allow');
      const missed = ['edit', 'read', 'script']
        .flatMap((kind) => PATHS.filter((target) => !isHidden(target)).map((target) => ({ kind, target })))
        .filter((call) => directionOn(call) && !shown.includes(directionOn(call)));
      expect(missed).toEqual([]);
    }),
    { numRuns: 300 },
  );
});

test('settings that are spelt differently and mean the same are the same', () => {
  expect(isSame(compared('sandbox_mode = "workspace-write"', profile({})))).toBe(true);
  expect(isSame(compared(profile({ a: 'deny', 'a/**/*.pem': 'deny' }), profile({ 'a/': 'deny' })))).toBe(true);
  expect(isSame(compared(profile({ '**/*.pem': 'deny', '*.pem': 'deny' }), profile({ '**/*.pem': 'deny' })))).toBe(
    true,
  );
});

test('letter case, and the depth of the search, tell globs apart', () => {
  const hidden = { '**/*.pem': 'deny' };
  expect(mayLoosen(compared(profile(hidden), profile({ '**/*.PEM': 'deny' })))).toBe(true);
  const { witnesses } = compared(profile(hidden, { depth: 8 }), profile(hidden, { depth: 7 }));
  expect(witnesses.map(({ call }) => call.target.split('/').length)).toEqual([8]);
});

test('freeing a folder to be renamed may loosen, though no verdict changes', () => {
  const { doubts } = compared(profile({ a: 'write', 'a/b': 'read' }), profile({ 'a/b': 'read' }));
  expect(doubts).toMatchObject([{ mayLoosen: true, reason: expect.stringContaining('by renaming a') }]);
});

test('the network, a tool and a start that was refused all count', () => {
  expect(mayLoosen(compared('', '[sandbox_workspace_write]\nnetwork_access = true'))).toBe(true);
  expect(mayLoosen(compared('[mcp_servers.db]\ndisabled_tools = ["drop"]', '[mcp_servers.db]'))).toBe(true);
  expect(mayLoosen(compared('default_permissions = "gone"', ''))).toBe(true);
});
