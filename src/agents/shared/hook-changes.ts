// Describes changed hooks to `perms diff`. A hook runs with no prompt, so a change to it or its script may widen.

import { textOrEmpty } from '../../facts/file-kind.ts';
import { filesRunBy, isServer } from '../../facts/hook-scripts.ts';
import type { Hook } from '../../model/agent.ts';
import type { Effect } from '../../model/api.d.ts';
import type { SettingChange, SettingSource, Update } from '../../model/changes.ts';
import { isOwnCommand } from '../../model/hook.ts';
import { realInside } from '../../model/snapshot.ts';
import { hasFile } from '../../repo/listing.ts';
import { groupBy, uniqueBy } from '../../util/collections.ts';
import { codeSpan, sample } from '../../util/words.ts';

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

/** How a script has changed, if it has. Other line endings are no change. */
async function fateOf({ base, head }: Update, path: string): Promise<string | undefined> {
  if (head.changed?.has(path) === false && realInside(base.snapshot, path) === path) return undefined;
  const [was = '', is = ''] = await Promise.all([base, head].map(({ snapshot }) => textOrEmpty(snapshot, path)));
  if (was.replaceAll('\r\n', '\n') !== is.replaceAll('\r\n', '\n')) return is ? 'changes' : 'is gone';
  const [old, now] = await Promise.all([base, head].map(({ snapshot }) => (is ? snapshot.read(path) : '')));
  if (old !== now || !head.changed?.has(path)) return undefined;
  // Git says that it changed, and its text did not. A script that is too large to read has no text on either side.
  return is ? 'gains or loses its run bit' : 'changes';
}

/** Scripts and their helpers that changed, while the hook or server that runs them did not. */
export async function scriptChanges(update: Update, hooks: readonly Hook[]): Promise<SettingChange[]> {
  const { base, head } = update;
  // Where a script no longer reaches a helper, the script has changed too. Only a deleted file needs the base.
  const hasDeletions = !head.changed || [...head.changed].some((path) => !hasFile(head.snapshot.files, path));
  const seen = new Set<string>();
  const changed: { hook: Hook; path: string; fate: string }[] = [];
  for (const hook of uniqueBy(hooks, ({ command }) => command)) {
    for (const { snapshot } of hasDeletions ? [base, head] : [head]) {
      for (const path of await filesRunBy(hook.command, snapshot, update.agents, update.after.folder)) {
        const fate = seen.size < seen.add(path).size && (await fateOf(update, path));
        if (fate) changed.push({ hook, path, fate });
      }
    }
  }
  return changed.slice(0, 1).map(({ hook, fate }) => {
    const runners = [...new Set(changed.map((each) => runnerOf(each.hook)))];
    const paths = sample(
      changed.map(({ path }) => codeSpan(path)),
      10,
    );
    const [verb, them] = changed.length > 1 ? ['change', 'them'] : [fate, 'it'];
    const title = `${paths} ${verb}, and ${sample(runners, 2)} ${runners.length > 1 ? 'run' : 'runs'} ${them} unasked`;
    return { title, effect: 'may-widen', source: { side: 'head', place: hook, name: hook.event } };
  });
}

function runnerOf(hook: Hook): string {
  return isServer(hook)
    ? `the MCP server ${codeSpan(hook.event.replace(/^\w+\./, ''))}`
    : `the ${codeSpan(hook.event)} hook`;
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
  const pairs = new Map(added.map((hook) => [hook, unpaired.get(hook.event.replace(/\(.*/s, ''))?.shift()]));
  const fresh = groupBy(
    added.filter((hook) => !pairs.get(hook)),
    ({ command }) => command,
  );
  const additions = [...pairs].flatMap(([hook, old]) => {
    const [event, command] = [codeSpan(hook.event), commandOf(hook)];
    if (!old) {
      const alike = fresh.get(hook.command) ?? [];
      if (alike[0] !== hook) return [];
      const events = sample(alike.map((each) => codeSpan(each.event)));
      // What this hook allows is compared call by call, and reported by itself.
      if (isOwnCommand(update.after.agent.id, hook.command))
        return change('head', hook, 'narrows', `\`perms enforce\` now runs on ${events}`);
      return change('head', hook, 'may-widen', `A new ${events} hook runs ${command} unasked`);
    }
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
