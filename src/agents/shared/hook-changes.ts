// Describes changed hooks to `perms diff`. A hook runs with no prompt, so a change to it or its script may widen.

import { textOrEmpty } from '../../facts/file-kind.ts';
import { scriptsRunBy } from '../../facts/hook-scripts.ts';
import type { Hook } from '../../model/agent.ts';
import type { Effect } from '../../model/api.d.ts';
import type { SettingChange, SettingSource, Update } from '../../model/changes.ts';
import { groupBy, uniqueBy } from '../../util/collections.ts';
import { codeSpan } from '../../util/words.ts';

/** A hook on one of these events can block an action, so removing it may let the action through. */
const BLOCKING_EVENTS =
  /^(PreToolUse|PermissionRequest|UserPromptSubmit|UserPromptExpansion|ConfigChange|Stop|SubagentStop)\b/;
const SHOWN_LENGTH = 100;

const keyOf = ({ event, command, terms }: Hook): string => JSON.stringify([event, command, terms]);

function commandOf({ command }: Hook): string {
  // Cut between words: half of a secret would not be recognised, and so not masked.
  const end = command.indexOf(' ', SHOWN_LENGTH);
  return codeSpan(end < 0 ? command : `${command.slice(0, end)} …`);
}

function onlyIn(hooks: readonly Hook[], others: readonly Hook[]): Hook[] {
  const known = new Set(others.map(keyOf));
  return uniqueBy(hooks, keyOf).filter((hook) => !known.has(keyOf(hook)));
}

export function effectOfRemoving(hooks: readonly Hook[]): Effect {
  return hooks.some(({ event }) => BLOCKING_EVENTS.test(event)) ? 'may-widen' : 'narrows';
}

/** Scripts that changed, while the hook that runs them did not. */
async function scriptChanges(update: Update, hooks: readonly Hook[]): Promise<SettingChange[]> {
  const { base, head } = update;
  const { folder } = update.after;
  const run = hooks.flatMap((hook) =>
    [base, head]
      .flatMap(({ snapshot }) => scriptsRunBy(hook.command, snapshot, update.agents, folder))
      .map((path) => ({ hook, path })),
  );
  const changes: SettingChange[] = [];
  for (const { hook, path } of uniqueBy(run, (each) => each.path)) {
    const [was, is] = await Promise.all(
      [base, head].map(async ({ snapshot }) => (await textOrEmpty(snapshot, path)).replaceAll('\r\n', '\n')),
    );
    // A script that is too large to read has an empty text on both sides, so git's word counts too.
    if (was === is && (is !== '' || !head.changed?.has(path))) continue;
    const title = `${codeSpan(path)} ${is || was === is ? 'changes' : 'is gone'}, and the ${codeSpan(hook.event)} hook runs it unasked`;
    changes.push({ title, effect: 'may-widen', source: { side: 'head', place: hook, name: hook.event } });
  }
  return changes;
}

export async function hookChanges(
  update: Update,
  before: readonly Hook[],
  after: readonly Hook[],
): Promise<SettingChange[]> {
  const [added, removed] = [onlyIn(after, before), onlyIn(before, after)];
  const change = (side: SettingSource['side'], hook: Hook, effect: Effect, title: string): SettingChange => ({
    title,
    effect,
    source: { side, place: hook, name: hook.event },
  });
  // An added and a removed hook on the same event are reported as one hook that changed.
  const unpaired = groupBy(removed, ({ event }) => event.replace(/\(.*/s, ''));
  const additions = added.map((hook) => {
    const old = unpaired.get(hook.event.replace(/\(.*/s, ''))?.shift();
    const [event, command] = [codeSpan(hook.event), commandOf(hook)];
    if (!old) return change('head', hook, 'may-widen', `A new ${event} hook runs ${command} unasked`);
    const what =
      old.command !== hook.command
        ? `runs ${command} instead of ${commandOf(old)}`
        : `that runs ${command} ${old.event === hook.event ? 'has other options' : `becomes ${event}`}`;
    return change('head', hook, 'may-widen', `The ${codeSpan(old.event)} hook ${what}`);
  });
  const removals = [...unpaired.values()].flat().map((hook) => {
    const title = `The ${codeSpan(hook.event)} hook no longer runs ${commandOf(hook)}`;
    return change('base', hook, effectOfRemoving([hook]), title);
  });
  return [...additions, ...removals, ...(await scriptChanges(update, onlyIn(after, added)))];
}
