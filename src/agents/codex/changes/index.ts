// What `perms diff` reports for Codex apart from rules: the sandbox, approvals, hooks and MCP servers.

import { isServer } from '../../../facts/hook-scripts.ts';
import type { Hook } from '../../../model/agent.ts';
import { isPathKind } from '../../../model/call.ts';
import type { Difference, SettingChange, Update } from '../../../model/changes.ts';
import { uniqueBy, valueAt } from '../../../util/collections.ts';
import { codeSpan } from '../../../util/words.ts';
import { hookChanges, scriptChanges } from '../../shared/hook-changes.ts';
import { keyChanges } from '../../shared/key-changes.ts';
import {
  canonical,
  describeChange,
  hasChanged,
  leafKeys,
  loadingChanges,
  type SettingValue,
  type SettingVersions,
  serverChanges,
  undoneIn,
} from '../../shared/setting-changes.ts';
import { sandboxOf } from '../decide/sandbox.ts';
import { hooks } from '../settings/hooks.ts';
import { type CodexSettings, isConfigFile, settingsOf } from '../settings/index.ts';
import { settingAt } from '../settings/profile.ts';
import { dottedKey, entriesOf } from '../settings/table.ts';
import { KEYS, REQUIREMENT_KEYS } from './keys.ts';

type CodexUpdate = Update<CodexSettings>;

/** The keys of an MCP server that do not affect how it is started. */
const NOT_LAUNCH_KEYS = /^(tools|(en|dis)abled_tools|default_tools_approval_mode|enabled|required|\w+_timeout_\w+)$/;

function versionsAt({ before, after }: CodexUpdate, keys: readonly string[]): SettingVersions {
  return {
    key: dottedKey(keys),
    was: settingAt(before.settings.layers, keys),
    now: settingAt(after.settings.layers, keys),
  };
}

/** A setting of the selected permission profile, or the equivalent key where `sandbox_mode` is used instead. */
function sandboxSetting(
  update: CodexUpdate,
  inProfile: readonly string[],
  otherwise: readonly string[],
): SettingVersions {
  const [was, now] = [update.before, update.after].map(({ settings: { layers, selection } }) => {
    const places = selection.isProfile
      ? selection.chain.map((name) => ['permissions', name, ...inProfile])
      : [otherwise];
    const keys = places.find((each) => each.length > 0 && settingAt(layers, each));
    return keys && { key: dottedKey(keys), value: settingAt(layers, keys) };
  });
  return { key: (now ?? was)?.key ?? '', was: was?.value, now: now?.value };
}

function sandboxChanges(update: CodexUpdate): SettingChange[] {
  const [before, after] = [update.before.settings, update.after.settings];
  const { context } = update.after;
  const undoneWith = (old: Partial<CodexSettings>): ((difference: Difference) => boolean) =>
    undoneIn(update.after.withSettings({ ...after, ...old }));
  const changes: SettingChange[] = [];
  const [was, is] = [before.selection, after.selection];
  if (was.base !== is.base) {
    const sourceOf = ({ layers, selection: { chain, source } }: CodexSettings): SettingValue | undefined =>
      settingAt(layers, ['permissions', chain.at(-1) ?? '', 'extends']) ?? source;
    const { chain, isProfile } = is.source ? is : was;
    const key = chain.length > 0 ? 'extends' : isProfile ? 'default_permissions' : 'sandbox_mode';
    const [from, to] = [was, is].map(({ base }) => (base ? codeSpan(base) : 'no access'));
    const title =
      is.base === ':danger-full-access'
        ? 'The sandbox is turned off'
        : `The sandbox starts from ${to} instead of ${from}`;
    const isUndone = undoneWith({ selection: { ...is, base: was.base } });
    // With no sandbox, no entry of a profile matters, whether it stays or goes.
    const explains = (each: Difference): boolean =>
      (is.base === ':danger-full-access' && each.call !== undefined && isPathKind(each.call.kind)) || isUndone(each);
    changes.push(...describeChange({ key, was: sourceOf(before), now: sourceOf(after) }, { title, explains }));
  }
  if (canonical(before.approvals) !== canonical(after.approvals)) {
    const explains = undoneWith({ approvals: before.approvals });
    changes.push(...describeChange(versionsAt(update, ['approval_policy']), { explains }));
  }
  if (sandboxOf(before, context).hasNetwork !== sandboxOf(after, context).hasNetwork) {
    const versions = sandboxSetting(update, ['network', 'enabled'], ['sandbox_workspace_write', 'network_access']);
    const explains = (each: Difference): boolean =>
      each.call !== undefined &&
      (each.call.kind === 'fetch' ||
        (each.call.kind === 'bash' && each.before.verdict === each.after.verdict && !each.doubt?.rule));
    changes.push(...describeChange(versions, { explains }));
  }
  const withOldLayers = undoneWith({ layers: before.layers });
  const pathSettings = [
    sandboxSetting(update, ['workspace_roots'], ['sandbox_workspace_write', 'writable_roots']),
    sandboxSetting(update, ['filesystem', 'glob_scan_max_depth'], []),
    ...['exclude_slash_tmp', 'exclude_tmpdir_env_var'].map((key) =>
      versionsAt(update, ['sandbox_workspace_write', key]),
    ),
  ];
  const isOnDisk = ({ call }: Difference): boolean => call !== undefined && isPathKind(call.kind);
  // `compare` cannot show what these do, and reports a doubt under these names.
  const doubted = [
    ['network', sandboxSetting(update, ['network'], [])],
    ['approvals_reviewer', versionsAt(update, ['approvals_reviewer'])],
  ] as const;
  return [
    ...changes,
    ...pathSettings
      .filter(hasChanged)
      .flatMap((versions) => describeChange(versions, { explains: (each) => isOnDisk(each) && withOldLayers(each) })),
    ...doubted.flatMap(([name, versions]) =>
      describeChange(versions, { explains: ({ doubt }) => doubt?.setting === name }),
    ),
  ];
}

function mcpChanges(update: CodexUpdate): SettingChange[] {
  const layers = [...update.after.settings.layers, ...update.before.settings.layers];
  const names = new Set(layers.flatMap(({ value }) => entriesOf(value.mcp_servers).map(([name]) => name)));
  return [...names].flatMap((name): SettingChange[] => {
    const versions = versionsAt(update, ['mcp_servers', name]);
    const explains = ({ call }: Difference): boolean =>
      call?.kind === 'tool' && call.target.startsWith(`mcp__${name}__`);
    const [was, now] = [versions.was, versions.now].map((server) => {
      const launch = entriesOf(server?.value).filter(([key]) => !NOT_LAUNCH_KEYS.test(key));
      return server && { ...server, value: Object.fromEntries(launch) };
    });
    const launches = serverChanges(name, { ...versions, was, now });
    if (!was || !now) return launches.map((change) => ({ ...change, explains, hidesDifferences: true }));
    const title = `The gates of the MCP server ${codeSpan(name)} change`;
    return [...launches, ...describeChange(versions, { title, explains })];
  });
}

function withFile(after: CodexSettings, old: CodexSettings['files'][number]): CodexSettings {
  const others = <File extends { path: string }>(files: readonly File[]): File[] =>
    files.filter(({ path }) => path !== old.path);
  return settingsOf(
    isConfigFile(old)
      ? { ...after, layers: [...others(after.layers), old] }
      : { ...after, ruleFiles: [...others(after.ruleFiles), old] },
  );
}

/** A new rules file with an error drops the rules of all the others. */
function newBrokenFiles(update: CodexUpdate): SettingChange[] {
  const [before, after] = [update.before.settings, update.after.settings];
  const known = new Set(before.ruleFiles.map(({ path }) => path));
  const valid = settingsOf({ ...after, ruleFiles: after.ruleFiles.filter(({ faults }) => faults.length === 0) });
  return after.ruleFiles.flatMap((file) =>
    file.faults.slice(0, known.has(file.path) ? 0 : 1).map(({ range, message }) => ({
      title: `${codeSpan(file.path)} has an error (${message}), which drops every command rule`,
      source: { side: 'head', place: { file, range }, name: message },
      explains: undoneIn(update.after.withSettings(valid)),
    })),
  );
}

function requirementChanges({ before, after }: CodexUpdate): SettingChange[] {
  const files = [before, after].map(({ settings }) => settings.ruleFiles.find(({ toml }) => toml));
  const leaves = files.flatMap((file) => leafKeys(file?.toml?.value));
  const versions = uniqueBy(leaves, dottedKey).map((keys): SettingVersions => {
    const [was, now] = files.map((file) => {
      const range = file?.toml?.placeOf(keys)?.value;
      return file && range && { file, range, value: valueAt(file.toml?.value, keys) };
    });
    return { key: dottedKey(keys), was, now };
  });
  return keyChanges(versions, REQUIREMENT_KEYS);
}

export async function settingChanges(update: CodexUpdate): Promise<SettingChange[]> {
  const [before, after] = [update.before.settings, update.after.settings];
  const leaves = [...before.layers, ...after.layers].flatMap(({ value }) => leafKeys(value));
  const hooksOf = (settings: CodexSettings): Hook[] => hooks(settings).filter((hook) => !isServer(hook));
  return [
    ...loadingChanges(update, (old) => withFile(after, old)),
    ...newBrokenFiles(update),
    ...requirementChanges(update),
    ...sandboxChanges(update),
    ...mcpChanges(update),
    ...keyChanges(
      uniqueBy(leaves, dottedKey).map((keys) => versionsAt(update, keys)),
      KEYS,
    ),
    ...(await scriptChanges(update, hooks(before).filter(isServer))),
    ...(await hookChanges(update, hooksOf(before), hooksOf(after))),
  ];
}
