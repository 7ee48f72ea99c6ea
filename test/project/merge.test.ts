import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AGENTS } from '../../src/agents/index.ts';
import { EMPTY_LOCK, formatLock, interimLock, readLock } from '../../src/project/lock.ts';
import { mergeEntries } from '../../src/project/merge.ts';

const file = '.claude/settings.json';
const LISTS = ['allow', 'ask', 'deny'];
const reason = { file, origin: 'pin', evidence: 'test' };
const holding = (text) => ({ read: async () => text });
const parsed = (text) => JSON.parse(text?.trim() || '{}');

const theirRules = fc.shuffledSubarray(['Bash(a, b)', 'Bash(echo "]")', 'Read(é\\*)', 'Edit(/0)', 'Edit(/1)']);
const permissions = fc.record(
  { allow: theirRules, defaultMode: fc.constantFrom('plan', 'default'), deny: theirRules, ask: theirRules },
  { requiredKeys: [], noNullPrototype: true },
);
const settings = fc.record(
  { env: fc.constant({ A: '{,}' }), permissions, model: fc.constant('x') },
  { requiredKeys: [] },
);
const gaps = fc.array(fc.constantFrom('', '', ' ', '\n', '\n  ', '\n\t\t', '\r\n    ', '\n\n '), {
  minLength: 1,
  maxLength: 9,
});
const handWritten = fc.tuple(settings, gaps, fc.constantFrom('', '\uFEFF')).map(([value, spaces, mark]) => {
  const tokens = JSON.stringify(value).match(/"(?:[^"\\]|\\.)*"|./g);
  return mark + tokens.map((token, index) => token + spaces[index % spaces.length]).join('');
});
const start = fc.oneof({ weight: 9, arbitrary: handWritten }, fc.constantFrom(undefined, '', '\n', '\uFEFF'));
const rule = fc
  .tuple(fc.constantFrom(...LISTS), fc.nat(5), fc.boolean())
  .map(([list, n, leads]) => ({ ...reason, kind: 'rule', at: `permissions.${list}`, text: `Edit(/${n})`, leads }));
const mode = fc
  .constantFrom('default', 'dontAsk')
  .map((value) => ({ ...reason, kind: 'key', at: 'permissions.defaultMode', value }));
const run = fc.record({
  wanted: fc.array(fc.oneof({ weight: 5, arbitrary: rule }, mode), { maxLength: 8 }),
  crash: fc.constantFrom('none', 'none', 'before the settings', 'after the settings'),
});
const edit = fc.record({ list: fc.constantFrom(...LISTS), place: fc.nat(9), isDeletion: fc.boolean() });

async function afterRun({ text, lock }, { wanted, crash = 'none' }) {
  const { texts, owned, made } = await mergeEntries(holding(text), lock, wanted);
  const next = { entries: owned, made, reports: [] };
  return {
    text: crash === 'before the settings' || !texts.has(file) ? text : texts.get(file),
    lock: await readLock(holding(formatLock(crash === 'none' ? next : interimLock(lock, next))), AGENTS),
  };
}

test('after any runs and crashes, a rerun changes nothing and removal gives the same bytes', async () => {
  await fc.assert(
    fc.asyncProperty(start, fc.array(run, { maxLength: 4 }), async (text, runs) => {
      let state = { text, lock: EMPTY_LOCK };
      for (const each of runs) {
        state = await afterRun(state, each);
        if (each.crash === 'none') expect(await afterRun(state, each)).toEqual(state);
      }
      expect((await afterRun(state, { wanted: [] })).text).toBe(text);
    }),
    { numRuns: 400 },
  );
});

test("no run loses or reorders a person's rule, whatever they edit in between", async () => {
  await fc.assert(
    fc.asyncProperty(start, fc.array(fc.oneof(run, edit), { maxLength: 8 }), async (text, steps) => {
      let state = { text, lock: EMPTY_LOCK };
      const listOf = (list) => parsed(state.text).permissions?.[list] ?? [];
      const theirs = Object.fromEntries(LISTS.map((list) => [list, listOf(list)]));
      const stillTheirs = (list) => listOf(list).filter((each) => theirs[list].includes(each));
      for (const [index, step] of steps.entries()) {
        if ('wanted' in step) {
          state = await afterRun(state, step);
          for (const list of LISTS) expect(stillTheirs(list)).toEqual(theirs[list]);
          continue;
        }
        const { list, place, isDeletion } = step;
        const added = `Bash(new ${index})`;
        const rules = isDeletion ? listOf(list).toSpliced(place, 1) : listOf(list).toSpliced(place, 0, added);
        const value = parsed(state.text);
        state.text = JSON.stringify({ ...value, permissions: { ...value.permissions, [list]: rules } }, null, place);
        theirs[list] = rules.filter((each) => each === added || theirs[list].includes(each));
      }
      state = await afterRun(state, { wanted: [] });
      for (const list of LISTS) expect(listOf(list)).toEqual(theirs[list]);
    }),
    { numRuns: 400 },
  );
});
