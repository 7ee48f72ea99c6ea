// Commands that the settings run with no prompt, and the scripts behind them.

import { AGENTS } from '../../agents/index.ts';
import { telltaleText } from '../../facts/file-kind.ts';
import { scriptsRunBy } from '../../facts/hook-scripts.ts';
import type { Hook } from '../../model/agent.ts';
import type { Cause } from '../../model/api.d.ts';
import { groupBy, uniqueBy } from '../../util/collections.ts';
import { codeSpan } from '../../util/words.ts';
import type { Effect } from '../types.ts';
import { settingCause } from './causes.ts';
import type { Pair, SettingChange } from './pair.ts';

/** A hook on one of these can refuse something, so losing it may let that through. */
const GUARDING =
  /^(PreToolUse|PermissionRequest|UserPromptSubmit|UserPromptExpansion|ConfigChange|Stop|SubagentStop)\b/;
const SHOWN_LENGTH = 100;

const keyOf = ({ event, command, terms }: Hook): string => JSON.stringify([event, command, terms]);

function commandOf({ command }: Hook): string {
  // Cut between words, since half of a secret would no longer be known for one, and masked.
  const end = command.indexOf(' ', SHOWN_LENGTH);
  return codeSpan(end < 0 ? command : `${command.slice(0, end)} …`);
}

function onlyIn(hooks: readonly Hook[], others: readonly Hook[]): Hook[] {
  const known = new Set(others.map(keyOf));
  return uniqueBy(hooks, keyOf).filter((hook) => !known.has(keyOf(hook)));
}

export function effectOfLosing(hooks: readonly Hook[]): Effect {
  return hooks.some(({ event }) => GUARDING.test(event)) ? 'may-widen' : 'narrows';
}

async function scriptChanges(pair: Pair, hooks: readonly Hook[]): Promise<SettingChange[]> {
  const { base, head, folder } = pair;
  const run = hooks.flatMap((hook) =>
    [base, head]
      .flatMap(({ snapshot }) => scriptsRunBy(hook.command, snapshot, AGENTS, folder))
      .map((path) => ({ hook, path })),
  );
  const changes: SettingChange[] = [];
  for (const { hook, path } of uniqueBy(run, (each) => each.path)) {
    const [was, is] = await Promise.all(
      [base, head].map(async ({ snapshot }) => (await telltaleText(snapshot, path)).replaceAll('\r\n', '\n')),
    );
    if (was === is) continue;
    const title = `${codeSpan(path)} ${is ? 'changes' : 'is gone'}, and the ${codeSpan(hook.event)} hook runs it unasked`;
    changes.push({ title, effect: 'may-widen', cause: settingCause(pair, 'head', hook, hook.event) });
  }
  return changes;
}

export async function hookChanges(
  pair: Pair,
  before: readonly Hook[],
  after: readonly Hook[],
): Promise<SettingChange[]> {
  const [added, removed] = [onlyIn(after, before), onlyIn(before, after)];
  const change = (side: Cause['side'], hook: Hook, effect: Effect, title: string): SettingChange => ({
    title,
    effect,
    cause: settingCause(pair, side, hook, hook.event),
  });
  const unpaired = groupBy(removed, ({ event }) => event.replace(/\(.*/s, ''));
  const arrivals = added.map((hook) => {
    const old = unpaired.get(hook.event.replace(/\(.*/s, ''))?.shift();
    const [event, command] = [codeSpan(hook.event), commandOf(hook)];
    if (!old) return change('head', hook, 'may-widen', `A new ${event} hook runs ${command} unasked`);
    const what =
      old.command !== hook.command
        ? `runs ${command} instead of ${commandOf(old)}`
        : `that runs ${command} ${old.event === hook.event ? 'has other options' : `becomes ${event}`}`;
    return change('head', hook, 'may-widen', `The ${codeSpan(old.event)} hook ${what}`);
  });
  const departures = [...unpaired.values()]
    .flat()
    .map((hook) =>
      change(
        'base',
        hook,
        effectOfLosing([hook]),
        `The ${codeSpan(hook.event)} hook no longer runs ${commandOf(hook)}`,
      ),
    );
  return [...arrivals, ...departures, ...(await scriptChanges(pair, onlyIn(after, added)))];
}
