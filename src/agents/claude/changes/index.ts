import type { Revision, SettingChange, Update } from '../../../model/changes.ts';
import { isRecord, uniqueBy } from '../../../util/collections.ts';
import { jsonValue, nodeAt, parseJson, propertiesOf, rangeOf } from '../../../util/json-tree.ts';
import { refuseLargeSettings } from '../../../util/limits.ts';
import { joinPath } from '../../../util/paths.ts';
import { effectOfRemoving, hookChanges, scriptChanges } from '../../shared/hook-changes.ts';
import { keyChanges } from '../../shared/key-changes.ts';
import {
  describeChange,
  hasChanged,
  leafKeys,
  loadingChanges,
  type SettingValue,
  type SettingVersions,
  serverChanges,
  undoneIn,
} from '../../shared/setting-changes.ts';
import { parseSettingsFile } from '../settings/file.ts';
import { hooks, hooksOffBy } from '../settings/hooks.ts';
import { type ClaudeSettings, isSandboxOn, loadedFiles, settingsOf } from '../settings/index.ts';
import { MCP_FILE } from '../settings/locations.ts';
import { MODE_PATH, modeOf } from '../settings/mode.ts';
import { KEYS } from './keys.ts';
import { pluginHooks, serverHooks } from './plugins.ts';
import { skillChanges } from './skills.ts';

type ClaudeUpdate = Update<ClaudeSettings>;

/** Lists from several files are joined. For any other value, the last file wins. */
function valueIn(settings: ClaudeSettings, keys: readonly string[]): SettingValue | undefined {
  const values = loadedFiles(settings).flatMap((file): SettingValue[] => {
    const node = nodeAt(file.tree, keys);
    return node ? [{ file, range: rangeOf(node), value: jsonValue(node) }] : [];
  });
  const last = values.at(-1);
  return last && Array.isArray(last.value) ? { ...last, value: values.flatMap(({ value }) => value) } : last;
}

function versionsAt({ before, after }: ClaudeUpdate, keys: readonly string[]): SettingVersions {
  return { key: keys.join('.'), was: valueIn(before.settings, keys), now: valueIn(after.settings, keys) };
}

function withValue(json: unknown, [key, ...rest]: readonly string[], value: unknown): unknown {
  if (key === undefined) return value;
  const table = isRecord(json) ? json : {};
  return { ...table, [key]: withValue(table[key], rest, value) };
}

/** For a setting that `decide` reads. Its change explains the differences that vanish with the old value. */
function modelledChanges(update: ClaudeUpdate, keys: readonly string[]): SettingChange[] {
  const { after } = update;
  const versions = versionsAt(update, keys);
  const reverted = settingsOf(
    loadedFiles(after.settings).map(({ path, tree, scope }) => {
      const text = JSON.stringify(withValue(tree && jsonValue(tree), keys, versions.was?.value));
      return parseSettingsFile({ path, text }, scope);
    }),
  );
  const isUndone = undoneIn(after.withSettings(reverted));
  return describeChange(versions, {
    explains: (difference) => difference.doubt?.setting === versions.key || isUndone(difference),
  });
}

function modeChanges(update: ClaudeUpdate): SettingChange[] {
  const { before, after } = update;
  const versions = versionsAt(update, MODE_PATH);
  const [was, is] = [modeOf(before.settings, undefined), modeOf(after.settings, undefined)];
  const written = versions.now?.value;
  const isIgnored = hasChanged(versions) && (written === 'bypassPermissions' || written === 'auto');
  const note = isIgnored
    ? " (which current releases ignore in a repository's file)"
    : versions.was && !versions.now
      ? ' (and without one, some plans start in auto mode)'
      : '';
  return describeChange(versions, {
    effect: note ? 'may-widen' : undefined,
    explains: was === is ? undefined : undoneIn(after.withContext({ ...after.context, mode: was })),
  }).map((change) => ({ ...change, title: change.title + note }));
}

async function allHookChanges(update: ClaudeUpdate): Promise<SettingChange[]> {
  const [before, after] = [update.before.settings, update.after.settings];
  const [was, is] = [hooks(before), hooks(after)];
  if (hooksOffBy(before) || !hooksOffBy(after)) return hookChanges(update, was, is);
  const isKept = ({ event }: { event: string }): boolean => is.some((hook) => hook.event === event);
  const lost = was.filter((hook) => !isKept(hook));
  const title = '`disableAllHooks` turns every hook off';
  return [
    ...describeChange(versionsAt(update, ['disableAllHooks']), { title, effect: lost[0] && effectOfRemoving(lost) }),
    ...(await hookChanges(update, was.filter(isKept), is)),
  ];
}

async function serversIn({ snapshot }: Revision, path: string): Promise<Map<string, SettingValue>> {
  const file = { path, text: (await snapshot.read(path)) ?? '' };
  refuseLargeSettings(file);
  const servers = propertiesOf(nodeAt(parseJson(file, 'jsonc').tree, ['mcpServers']));
  return new Map(servers.map(({ name, key, value }) => [name, { file, range: rangeOf(key), value: jsonValue(value) }]));
}

async function mcpChanges(update: ClaudeUpdate): Promise<SettingChange[]> {
  const path = joinPath(update.after.folder, MCP_FILE);
  const [was, is] = await Promise.all([serversIn(update.base, path), serversIn(update.head, path)]);
  const file = [...was.values()][0]?.file;
  const kept = file && is.size > 0 ? serverHooks(file, parseJson(file, 'jsonc').tree) : [];
  return [
    ...[...new Set([...is.keys(), ...was.keys()])].flatMap((name) =>
      serverChanges(name, { key: `mcpServers.${name}`, was: was.get(name), now: is.get(name) }),
    ),
    ...(await scriptChanges(update, kept)),
  ];
}

export async function settingChanges(update: ClaudeUpdate): Promise<SettingChange[]> {
  const [before, after] = [update.before.settings, update.after.settings];
  const leaves = [before, after].flatMap(loadedFiles).flatMap(({ tree }) => leafKeys(tree && jsonValue(tree)));
  // `sandbox.enabled` comes first, since the sandbox's other keys do nothing without it.
  const changed = uniqueBy([['sandbox', 'enabled'], ...leaves], (keys) => keys.join('\0')).filter((keys) =>
    hasChanged(versionsAt(update, keys)),
  );
  const hasSandbox = [before, after].some(isSandboxOn);
  const isModelled = ([top, key]: readonly string[]): boolean =>
    top === 'sandbox' ? hasSandbox : top === 'permissions' && key === 'additionalDirectories';
  const others = changed.filter((keys) => !isModelled(keys));
  return [
    ...loadingChanges(update, (old) => {
      const rest = after.files.filter(({ path }) => path !== old.path);
      return settingsOf(old.scope === 'project' ? [old, ...rest] : [...rest, old]);
    }),
    ...modeChanges(update),
    ...changed.filter(isModelled).flatMap((keys) => modelledChanges(update, keys)),
    ...keyChanges(
      others.map((keys) => versionsAt(update, keys)),
      KEYS,
    ),
    ...(await allHookChanges(update)),
    ...(await hookChanges(
      update,
      await pluginHooks(update.before, update.base.snapshot),
      await pluginHooks(update.after, update.head.snapshot),
    )),
    ...(await mcpChanges(update)),
    ...(await skillChanges(update)),
  ];
}
