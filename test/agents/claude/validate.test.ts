import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  PERMISSION_KEYS,
  SANDBOX_KEYS,
  TOP_LEVEL_KEYS,
  valueFaults,
} from '../../../src/agents/claude/settings/validate.ts';
import { parseJson } from '../../../src/util/json-tree.ts';

function faultsOf(settings) {
  const text = typeof settings === 'string' ? settings : JSON.stringify(settings);
  return valueFaults(parseJson({ path: 'settings.json', text }, 'json').tree, 'project').map(({ range, message }) => ({
    at: text.slice(range.offset, range.offset + range.length),
    message,
  }));
}

const guard = (hook) => ({ hooks: { PreToolUse: [{ hooks: [hook] }] } });

describe('valueFaults', () => {
  test.each([
    [
      { permissions: { defaultMode: 'yolo' } },
      '"yolo"',
      'permissions.defaultMode must be one of "default", "manual", "acceptEdits", "plan", "auto", "dontAsk" or "bypassPermissions"',
    ],
    [
      { permissions: { deny: 'Bash' } },
      '"Bash"',
      'permissions.deny must be a list of rules, such as ["Edit(/src/**)"]',
    ],
    [{ cleanupPeriodDays: -0.5 }, '-0.5', 'cleanupPeriodDays must be a whole number from 1'],
    [{ statusLine: {} }, '{}', 'statusLine lacks "type" and "command"'],
    [{ sandbox: { excludedCommands: ['a', 2] } }, '2', 'sandbox.excludedCommands[1] must be a string'],
    [{ enabledPlugins: { 'a/b~c': 'yes' } }, '"yes"', 'enabledPlugins["a/b~c"] must be true or false'],
    [guard({ type: 'command' }), '{"type":"command"}', 'hooks.PreToolUse[0].hooks[0] lacks "command"'],
    [[], '[]', 'the settings must be an object'],
  ])('gives one fault, at the value, for %j', (settings, at, message) => {
    expect(faultsOf(settings)).toEqual([{ at, message }]);
  });

  test.each([
    { hooks: { PreToolUse: [{ matcher: 'Bash', command: 'make' }] } },
    { hooks: [{ event: 'Stop', command: 'make' }] },
    { PreToolUse: [{ hooks: [{ type: 'command', command: 'make' }] }] },
  ])('shows the right shape for the hook in %j', (settings) => {
    expect(faultsOf(settings).map(({ message }) => message)).toEqual([
      expect.stringContaining('"hooks": [{"type": "command", "command": "…"}]'),
    ]);
  });

  test('lists separate causes in the order of the file', () => {
    expect(faultsOf({ verbose: 1, sandbox: 2, model: 3 }).map(({ at }) => at)).toEqual(['1', '2', '3']);
  });

  test('judges only the last of a repeated key', () => {
    expect(faultsOf('{"model": 1, "model": "opus"}')).toEqual([]);
    expect(faultsOf('{"model": "opus", "model": 1}')).toEqual([{ at: '1', message: 'model must be a string' }]);
  });

  test('stops at a hundred faults', () => {
    expect(faultsOf({ availableModels: Array(5000).fill(1) })).toHaveLength(100);
  });

  test('words every fault, and never quotes a value', () => {
    const keys = fc.constantFrom(...PERMISSION_KEYS, ...SANDBOX_KEYS, 'PreToolUse', 'hooks', 'type', 'source', 'url');
    const value = fc.anything({ key: keys, values: [fc.constantFrom('s3cret', null, true, -1.5)], maxDepth: 4 });
    const top = fc.oneof(fc.constantFrom(...TOP_LEVEL_KEYS), fc.constantFrom('hooks', 'sandbox', 'permissions'));
    fc.assert(
      fc.property(fc.dictionary(top, value), (settings) => {
        for (const { message } of faultsOf(settings)) {
          expect(message).toMatch(/ (must be|lacks|looks like) \S/);
          expect(message).not.toMatch(/s3cret|undefined/);
        }
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

test('the known keys are plain names, tolerated ones among them', () => {
  expect(TOP_LEVEL_KEYS).toEqual(expect.arrayContaining(['$schema', 'hooks', 'model', 'sandbox', 'theme']));
  expect(PERMISSION_KEYS).toEqual(expect.arrayContaining(['allow', 'ask', 'deny', 'defaultMode']));
  expect(SANDBOX_KEYS).toEqual(expect.arrayContaining(['enabled', 'filesystem', 'limits']));
  expect([...TOP_LEVEL_KEYS, ...PERMISSION_KEYS, ...SANDBOX_KEYS].filter((key) => !/^\$?\w+$/.test(key))).toEqual([]);
});
