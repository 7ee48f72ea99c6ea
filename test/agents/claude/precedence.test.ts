// Two kinds of switch for which the file of the highest precedence does not simply win, as recorded on 2.1.358.
import { expect, test } from 'vitest';
import { claude } from '../../../src/agents/claude/index.ts';
import { HOME, memorySnapshot, ROOT } from '../../support/memory.ts';
import { predict } from '../../support/scenario.ts';

const PATHS = {
  user: '~/.claude/settings.json',
  project: '.claude/settings.json',
  local: '.claude/settings.local.json',
};
const filesWith = (values, settingsFor) =>
  Object.fromEntries(Object.entries(values).map(([scope, value]) => [PATHS[scope], settingsFor(value)]));

test.each([
  [{ user: true }, 'off'],
  [{ user: true, project: false }, 'off'],
  [{ user: false, project: true }, 'off'],
  [{ project: false, local: true }, 'off'],
  [{ project: true, local: false }, 'on'],
  [{ user: true, local: false }, 'on'],
])('with disableAllHooks %j, hooks are %s', async (values, state) => {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: 'guard' }] }] };
  const snapshot = memorySnapshot(filesWith(values, (disableAllHooks) => ({ disableAllHooks, hooks })));
  const settings = await claude.read(
    snapshot,
    { root: ROOT, cwd: ROOT, home: HOME, disk: snapshot },
    Object.keys(PATHS),
  );
  expect(claude.hooks(settings).length > 0 ? 'on' : 'off').toBe(state);
});

test.each([
  [{ user: true, project: false }, 'deny'],
  [{ user: false, project: true }, 'deny'],
  [{ project: true, local: false }, 'deny'],
  [{ user: false, project: false }, 'ask'],
])('with the blocks on outside paths %j, the verdict is %s', async (values, verdict) => {
  const files = filesWith(values, (value) => ({
    permissions: { blockReadsOutsideWorkingDirectories: value, blockWritesOutsideWorkingDirectories: value },
  }));
  const probes = [{ read: '~/notes.txt' }, { write: '~/new.txt' }];
  const decisions = await predict({ files: { ...files, '~/notes.txt': '' }, mode: 'default', probes });
  expect(decisions.map((each) => each.verdict)).toEqual([verdict, verdict]);
});
