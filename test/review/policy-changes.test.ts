import { expect, test } from 'vitest';
import { openWorkspace } from '../../src/commands/shared/workspace.ts';
import { CONFIG_FILE } from '../../src/project/config.ts';
import { EMPTY_LOCK, formatLock, LOCK_FILE } from '../../src/project/lock.ts';
import { withChanges } from '../../src/repo/overlay.ts';
import { policyChanges } from '../../src/review/policy-changes.ts';
import { sideOf } from '../../src/review/side.ts';
import { repository } from '../support/repository.ts';

const workspace = await openWorkspace({ cwd: repository({ 'src/a.js': 'a\n', 'src/b.js': 'b\n' }).root });

async function changes(before, after) {
  const side = (files) => sideOf(withChanges(workspace.snapshot, new Map(Object.entries(files))), workspace.context);
  return policyChanges(await side(before), await side(after));
}
const config = (keys) => ({ [CONFIG_FILE]: JSON.stringify({ version: 1, ...keys }, null, 2) });
const lock = (keys) => ({ [LOCK_FILE]: formatLock({ ...EMPTY_LOCK, ...keys }) });
const effects = async (before, after) => (await changes(before, after)).map(({ effect }) => effect);

const feature = (globs) => ({ byFeature: { names: ['pay'] }, features: { pay: globs } });
const deploy = (more) => ({ tests: [{ bash: 'make deploy', expect: 'deny', ...more }] });
const exception = (more) => ({ lint: { exceptions: [{ check: 'broad-allow', reason: 'ours', ...more }] } });

test.each([
  [{ byCoverage: {} }, { byCoverage: { allowAt: 60 } }, 'narrows'],
  [{ byCoverage: {} }, { byCoverage: { denyBelow: 10 } }, 'narrows'],
  [{ byCoverage: {} }, {}, 'may-widen'],
  [{}, { pins: { src: 'allow' } }, 'narrows'],
  [{ pins: { src: 'deny' } }, { pins: { 'src/**': 'ask' } }, 'narrows'],
  [{ readPins: { src: 'ask' } }, {}, 'narrows'],
  [{}, { gates: { deploy: 'off' } }, 'narrows'],
  [{ gates: { deploy: 'deny' } }, {}, 'narrows'],
  [{}, { commands: { allow: ['curl *'] } }, 'narrows'],
  [{ commands: { ask: ['acme *'] } }, {}, 'narrows'],
  [{ commands: { deny: ['acme *'] } }, {}, 'narrows'],
  [{ commands: { wrappers: ['rtk'] } }, {}, 'may-widen'],
  [{}, { cap: true }, 'narrows'],
  [{ sandbox: true }, {}, 'narrows'],
  [{ unattended: true }, { unattended: false }, 'narrows'],
  [feature(['src/a.js']), feature({ globs: ['src/a.js', 'src/b.js'] }), 'narrows'],
  [feature(['src', '!src/b.js']), feature(['src']), 'narrows'],
  [{ byFeature: { names: ['pay'] } }, { byFeature: { names: ['pay', 'auth'] } }, 'narrows'],
  [{ byFeature: { names: ['pay'] } }, { byFeature: { names: ['pay'], withRelated: true } }, 'narrows'],
  [{ byCoverage: {}, byCommits: { paths: ['src'] } }, { byCoverage: {} }, 'narrows'],
  [deploy(), {}, undefined],
  [deploy(), deploy({ expect: ['ask', 'deny'] }), undefined],
  [deploy(), deploy({ agent: 'codex' }), undefined],
  [deploy({ mode: 'all' }), deploy(), undefined],
  [{}, exception(), undefined],
  [exception({ rule: 'Bash(npm *)' }), exception(), undefined],
  [{}, { lint: { severity: { 'write-rule': 'off' } } }, 'narrows'],
])('%j to %j widens, and the way back does not', async (strict, loose, back) => {
  const found = await changes(config(strict), config(loose));
  expect(found).toMatchObject([{ effect: 'widens', kind: 'policy', cause: { file: CONFIG_FILE } }]);
  expect(await effects(config(loose), config(strict))).toEqual(back ? [back] : []);
});

test('a rewrite is no change', async () => {
  const before = config({ byCoverage: {}, pins: { src: 'deny', 'x.md': 'allow' }, ...deploy() });
  const after = config({
    ...deploy({ expect: ['deny'], reason: 'costly' }),
    pins: { './x.md': 'allow', 'src/**': 'deny' },
    byCoverage: { allowAt: 80 },
    gates: { deploy: 'ask' },
    sandbox: false,
  });
  after[CONFIG_FILE] = `\uFEFF// ours\n${after[CONFIG_FILE]}`.replaceAll('\n', '\r\n');
  expect(await changes(before, after)).toEqual([]);
});

test('a config that is lost or cannot be read is never taken for safe', async () => {
  expect(await effects(config({}), {})).toEqual(['widens']);
  for (const broken of [{ [CONFIG_FILE]: '{' }, config({ version: 2 }), config({ byCoverage: { denyBelow: 90 } })]) {
    expect(await effects(config({}), broken)).toEqual(['may-widen']);
    expect(await effects(broken, config({}))).toEqual(['may-widen']);
    expect(await effects(broken, broken)).toEqual([]);
  }
});

test('a pin to ask widens only where a deny stood', async () => {
  const deny = { file: '.claude/settings.json', at: 'permissions.deny', kind: 'rule', text: 'Edit(/src/a.js)' };
  const locked = lock({ entries: [{ ...deny, edit: 'src/a.js', origin: 'coverage', evidence: 'covered 0%' }] });
  const pinned = (glob) => effects({ ...config({}), ...locked }, { ...config({ pins: { [glob]: 'ask' } }), ...locked });
  expect(await pinned('src')).toEqual(['widens']);
  expect(await pinned('src/b.js')).toEqual(['narrows']);
});

test('figures in the lock count when they pass a threshold', async () => {
  const figures = (a, b) =>
    lock({ coverage: new Map([['src/a.js', [a, 100]], ...(b ? [['src/b.js', [b, 100]]] : [])]) });
  expect(await changes(figures(55, 90), figures(75, 20))).toEqual([]);
  expect(await changes(figures(55, 10), figures(95))).toMatchObject([
    { effect: 'may-widen', files: ['src/a.js', 'src/b.js'] },
  ]);
  expect(await effects(figures(55), {})).toEqual(['may-widen']);
});
