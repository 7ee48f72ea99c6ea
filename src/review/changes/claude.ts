// What changes for Claude Code apart from its rules.

import { parseSettingsFile } from '../../agents/claude/settings/file.ts';
import { type ClaudeSettings, loadedFiles, settingsOf, settingValue } from '../../agents/claude/settings/index.ts';
import { MCP_FILE } from '../../agents/claude/settings/locations.ts';
import { MODE_PATH, modeOf } from '../../agents/claude/settings/mode.ts';
import { isTable } from '../../agents/codex/settings/table.ts';
import { uniqueBy } from '../../util/collections.ts';
import { jsonValue, nodeAt, parseJson, propertiesOf, rangeOf } from '../../util/json-tree.ts';
import { refuseLargeSettings } from '../../util/limits.ts';
import { joinPath } from '../../util/paths.ts';
import type { Side } from '../types.ts';
import { effectOfLosing, hookChanges } from './hooks.ts';
import { lapses } from './lapses.ts';
import { type Pair, type SettingChange, undoneBy } from './pair.ts';
import { skillChanges } from './skills.ts';
import {
  changeOf,
  hasMoved,
  leavesOf,
  type Moved,
  serverChanges,
  type Value,
  type Watched,
  watchedChanges,
} from './values.ts';

type ClaudePair = Pair<ClaudeSettings>;

// biome-ignore format: one setting a line
const WATCHED: readonly Watched[] = [
  { keys: /^env\./, sense: 'either', does: 'reaches the agent and every command that it runs', isSecret: true },
  { keys: /^(enableAllProjectMcpServers|enabledMcpjsonServers)$/, sense: 'permits', does: 'starts MCP servers without asking' },
  { keys: /^(disabledMcpjsonServers|deniedMcpServers)$/, sense: 'restricts', does: 'keeps MCP servers from starting' },
  { keys: /^(enabledPlugins|extraKnownMarketplaces|additionalMarketplaces)\./, sense: 'permits', does: 'brings in plugins, which can have hooks and servers' },
  { keys: /^(permissions\.)?disable(BypassPermissions|Auto)Mode$/, sense: 'restricts', does: 'rules out a mode that skips prompts' },
  { keys: /^disableSkillShellExecution$/, sense: 'restricts', does: 'keeps skills from running commands' },
  { keys: /^(allowedHttpHookUrls|httpHookAllowedEnvVars)$/, sense: 'either', does: 'limits what hooks may send' },
  { keys: /^agent$/, sense: 'either', does: 'picks an agent with tools and a mode of its own' },
  { keys: /^(gcpAuthRefresh|proxyAuthHelper|subagentStatusLine\.command|lspServers\..*)$/, sense: 'permits', does: 'runs a command unasked', isSecret: true },
];

/** Lists are joined over the files, and of other values the last counts. */
function valueIn(settings: ClaudeSettings, keys: readonly string[]): Value | undefined {
  const values = loadedFiles(settings).flatMap((file): Value[] => {
    const node = nodeAt(file.tree, keys);
    return node ? [{ file, range: rangeOf(node), value: jsonValue(node) }] : [];
  });
  const last = values.at(-1);
  return last && Array.isArray(last.value) ? { ...last, value: values.flatMap(({ value }) => value) } : last;
}

function movedAt({ before, after }: ClaudePair, keys: readonly string[]): Moved {
  return { key: keys.join('.'), was: valueIn(before, keys), now: valueIn(after, keys) };
}

function withValue(json: unknown, [key, ...rest]: readonly string[], value: unknown): unknown {
  if (key === undefined) return value;
  const table = isTable(json) ? json : {};
  return { ...table, [key]: withValue(table[key], rest, value) };
}

/** A setting whose effect `decide` knows. */
function modelledChanges(pair: ClaudePair, keys: readonly string[]): SettingChange[] {
  const { agent, after, context } = pair;
  const moved = movedAt(pair, keys);
  const reverted = settingsOf(
    loadedFiles(after).map(({ path, tree, scope }) => {
      const text = JSON.stringify(withValue(tree && jsonValue(tree), keys, moved.was?.value));
      return parseSettingsFile({ path, text }, scope);
    }),
  );
  const isUndone = undoneBy((call) => agent.decide(reverted, call, context));
  return changeOf(pair, moved, {
    explains: (difference) => difference.doubt?.setting === moved.key || isUndone(difference),
  });
}

function modeChanges(pair: ClaudePair): SettingChange[] {
  const { agent, before, after, context } = pair;
  const moved = movedAt(pair, MODE_PATH);
  const [was, is] = [modeOf(before, undefined), modeOf(after, undefined)];
  const asBefore = { ...context, mode: was };
  const written = moved.now?.value;
  const isIgnored = hasMoved(moved) && (written === 'bypassPermissions' || written === 'auto');
  const note = isIgnored
    ? " (which current releases ignore in a repository's file)"
    : moved.was && !moved.now
      ? ' (and without one, some plans start in auto mode)'
      : '';
  return changeOf(pair, moved, {
    effect: note ? 'may-widen' : undefined,
    explains: was === is ? undefined : undoneBy((call) => agent.decide(after, call, asBefore)),
  }).map((change) => ({ ...change, title: change.title + note }));
}

async function allHookChanges(pair: ClaudePair): Promise<SettingChange[]> {
  const { agent, before, after } = pair;
  const [was, is] = [agent.hooks(before), agent.hooks(after)];
  const areOff = (settings: ClaudeSettings): boolean => settingValue(settings, ['disableAllHooks']) === true;
  if (areOff(before) || !areOff(after)) return hookChanges(pair, was, is);
  const isKept = ({ event }: { event: string }): boolean => is.some((hook) => hook.event === event);
  const lost = was.filter((hook) => !isKept(hook));
  const title = '`disableAllHooks` turns every hook off';
  return [
    ...changeOf(pair, movedAt(pair, ['disableAllHooks']), { title, effect: lost[0] && effectOfLosing(lost) }),
    ...(await hookChanges(pair, was.filter(isKept), is)),
  ];
}

async function serversIn({ snapshot }: Side, path: string): Promise<Map<string, Value>> {
  const file = { path, text: (await snapshot.read(path)) ?? '' };
  refuseLargeSettings(file);
  const servers = propertiesOf(nodeAt(parseJson(file, 'jsonc').tree, ['mcpServers']));
  return new Map(servers.map(({ name, key, value }) => [name, { file, range: rangeOf(key), value: jsonValue(value) }]));
}

async function mcpChanges(pair: ClaudePair): Promise<SettingChange[]> {
  const path = joinPath(pair.folder, MCP_FILE);
  const [was, is] = await Promise.all([serversIn(pair.base, path), serversIn(pair.head, path)]);
  return [...new Set([...is.keys(), ...was.keys()])].flatMap((name) =>
    serverChanges(pair, name, { key: `mcpServers.${name}`, was: was.get(name), now: is.get(name) }),
  );
}

export async function claudeSettingChanges(pair: ClaudePair): Promise<SettingChange[]> {
  const { before, after } = pair;
  const leaves = [before, after].flatMap(loadedFiles).flatMap(({ tree }) => leavesOf(tree && jsonValue(tree)));
  // `sandbox.enabled` leads, since the other keys of the sandbox act only through it.
  const changed = uniqueBy([['sandbox', 'enabled'], ...leaves], (keys) => keys.join('\0')).filter((keys) =>
    hasMoved(movedAt(pair, keys)),
  );
  const isModelled = ([top, key]: readonly string[]): boolean =>
    top === 'sandbox' || (top === 'permissions' && key === 'additionalDirectories');
  return [
    ...lapses(pair, (old) => {
      const others = after.files.filter(({ path }) => path !== old.path);
      return settingsOf(old.scope === 'project' ? [old, ...others] : [...others, old]);
    }),
    ...modeChanges(pair),
    ...changed.flatMap((keys) =>
      isModelled(keys) ? modelledChanges(pair, keys) : watchedChanges(pair, movedAt(pair, keys), WATCHED),
    ),
    ...(await allHookChanges(pair)),
    ...(await mcpChanges(pair)),
    ...(await skillChanges(pair)),
  ];
}
