// What changes for Codex apart from its rules.

import { sandboxOf } from '../../agents/codex/decide/sandbox.ts';
import { type CodexSettings, isConfigFile, settingsOf } from '../../agents/codex/settings/index.ts';
import { settingAt } from '../../agents/codex/settings/profile.ts';
import { dottedKey, entriesOf } from '../../agents/codex/settings/table.ts';
import type { Hook } from '../../model/agent.ts';
import { isPathKind } from '../../model/call.ts';
import { uniqueBy } from '../../util/collections.ts';
import { codeSpan } from '../../util/words.ts';
import { settingCause } from './causes.ts';
import { hookChanges } from './hooks.ts';
import { lapses } from './lapses.ts';
import { type Difference, type Pair, type SettingChange, undoneBy } from './pair.ts';
import {
  canonical,
  changeOf,
  hasMoved,
  leavesOf,
  type Moved,
  serverChanges,
  type Value,
  type Watched,
  watchedChanges,
} from './values.ts';

type CodexPair = Pair<CodexSettings>;

// biome-ignore format: one setting a line
const WATCHED: readonly Watched[] = [
  { keys: /^shell_environment_policy\./, sense: 'either', does: 'decides which variables commands get', isSecret: true },
  { keys: /^(web_search|tools\.web_search)$/, sense: 'either', does: 'decides whether Codex searches the web' },
  { keys: /^features\./, sense: 'either', does: 'switches a part of Codex on or off' },
  { keys: /^(apps|plugins|marketplaces)\./, sense: 'either', does: 'decides which outside tools Codex has', isSecret: true },
  { keys: /^agents\..*config_file$/, sense: 'either', does: 'gives a subagent settings of its own' },
];

/** The keys of a server that `decide` reads, or that give it no power. */
const NOT_LAUNCH = /^(tools|(en|dis)abled_tools|default_tools_approval_mode|enabled|required|\w+_timeout_\w+)$/;

function movedAt({ before, after }: CodexPair, keys: readonly string[]): Moved {
  return { key: dottedKey(keys), was: settingAt(before.layers, keys), now: settingAt(after.layers, keys) };
}

function refusalChanges(pair: CodexPair): SettingChange[] {
  const [was, is] = [pair.before.refusal, pair.after.refusal];
  if (is && !was) {
    const cause = settingCause(pair, 'head', is, is.message);
    return [{ title: `Codex no longer starts (${is.message})`, effect: 'narrows', cause }];
  }
  if (!was || is) return [];
  const cause = settingCause(pair, 'base', was, was.message);
  return [{ title: 'Codex starts again, and can do all that its settings allow', effect: 'widens', cause }];
}

/** A setting of the selected profile, or its counterpart beside `sandbox_mode`. */
function sandboxSetting(pair: CodexPair, inProfile: readonly string[], otherwise: readonly string[]): Moved {
  const [was, now] = [pair.before, pair.after].map(({ layers, selection }) => {
    const places = selection.isProfile
      ? selection.chain.map((name) => ['permissions', name, ...inProfile])
      : [otherwise];
    const keys = places.find((each) => each.length > 0 && settingAt(layers, each));
    return keys && { key: dottedKey(keys), value: settingAt(layers, keys) };
  });
  return { key: (now ?? was)?.key ?? '', was: was?.value, now: now?.value };
}

function sandboxChanges(pair: CodexPair): SettingChange[] {
  const { agent, before, after, context } = pair;
  const undoneWith = (old: Partial<CodexSettings>): SettingChange['explains'] => {
    const reverted = { ...after, ...old };
    return undoneBy((call) => agent.decide(reverted, call, context));
  };
  const changes: SettingChange[] = [];
  const [was, is] = [before.selection, after.selection];
  if (was.base !== is.base) {
    const sourceOf = ({ layers, selection: { chain, source } }: CodexSettings): Value | undefined =>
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
      (is.base === ':danger-full-access' && each.call !== undefined && isPathKind(each.call.kind)) ||
      isUndone?.(each) === true;
    changes.push(...changeOf(pair, { key, was: sourceOf(before), now: sourceOf(after) }, { title, explains }));
  }
  if (canonical(before.approvals) !== canonical(after.approvals)) {
    const explains = undoneWith({ approvals: before.approvals });
    changes.push(...changeOf(pair, movedAt(pair, ['approval_policy']), { explains }));
  }
  if (sandboxOf(before, context).hasNetwork !== sandboxOf(after, context).hasNetwork) {
    const moved = sandboxSetting(pair, ['network', 'enabled'], ['sandbox_workspace_write', 'network_access']);
    const explains = (each: Difference): boolean =>
      each.call !== undefined &&
      (each.call.kind === 'fetch' ||
        (each.call.kind === 'bash' && each.before.verdict === each.after.verdict && !each.doubt?.rule));
    changes.push(...changeOf(pair, moved, { explains }));
  }
  const withOldLayers = undoneWith({ layers: before.layers });
  const reaches = [
    sandboxSetting(pair, ['workspace_roots'], ['sandbox_workspace_write', 'writable_roots']),
    sandboxSetting(pair, ['filesystem', 'glob_scan_max_depth'], []),
    ...['exclude_slash_tmp', 'exclude_tmpdir_env_var'].map((key) => movedAt(pair, ['sandbox_workspace_write', key])),
  ];
  const isOnDisk = (each: Difference): boolean =>
    each.call !== undefined && !/^(bash|tool|fetch)$/.test(each.call.kind);
  const doubted = [
    ['network', sandboxSetting(pair, ['network'], [])],
    ['approvals_reviewer', movedAt(pair, ['approvals_reviewer'])],
  ] as const;
  return [
    ...changes,
    ...reaches
      .filter(hasMoved)
      .flatMap((moved) =>
        changeOf(pair, moved, { explains: (each) => isOnDisk(each) && withOldLayers?.(each) === true }),
      ),
    ...doubted.flatMap(([name, moved]) => changeOf(pair, moved, { explains: ({ doubt }) => doubt?.setting === name })),
  ];
}

function mcpChanges(pair: CodexPair): SettingChange[] {
  const layers = [...pair.after.layers, ...pair.before.layers];
  const names = new Set(layers.flatMap(({ value }) => entriesOf(value.mcp_servers).map(([name]) => name)));
  return [...names].flatMap((name): SettingChange[] => {
    const moved = movedAt(pair, ['mcp_servers', name]);
    const explains = ({ call }: Difference): boolean =>
      call?.kind === 'tool' && call.target.startsWith(`mcp__${name}__`);
    const [was, now] = [moved.was, moved.now].map((server) => {
      const launch = entriesOf(server?.value).filter(([key]) => !NOT_LAUNCH.test(key));
      return server && { ...server, value: Object.fromEntries(launch) };
    });
    const launches = serverChanges(pair, name, { ...moved, was, now });
    if (!was || !now) return launches.map((change) => ({ ...change, explains, isWhole: true }));
    const title = `The gates of the MCP server ${codeSpan(name)} change`;
    return [...launches, ...changeOf(pair, moved, { title, explains }, true)];
  });
}

function withFile({ after }: CodexPair, old: CodexSettings['files'][number]): CodexSettings {
  const others = <File extends { path: string }>(files: readonly File[]): File[] =>
    files.filter(({ path }) => path !== old.path);
  return settingsOf(
    isConfigFile(old)
      ? { ...after, layers: [...others(after.layers), old] }
      : { ...after, ruleFiles: [...others(after.ruleFiles), old] },
  );
}

/** A new rules file with an error drops the rules of all the others. */
function brokenArrivals(pair: CodexPair): SettingChange[] {
  const { agent, before, after, context } = pair;
  const known = new Set(before.ruleFiles.map(({ path }) => path));
  const mended = settingsOf({ ...after, ruleFiles: after.ruleFiles.filter(({ faults }) => faults.length === 0) });
  return after.ruleFiles.flatMap((file) =>
    file.faults.slice(0, known.has(file.path) ? 0 : 1).map(({ range, message }) => ({
      title: `${codeSpan(file.path)} has an error (${message}), which drops every command rule`,
      cause: settingCause(pair, 'head', { file, range }, message),
      explains: undoneBy((call) => agent.decide(mended, call, context)),
    })),
  );
}

export async function codexSettingChanges(pair: CodexPair): Promise<SettingChange[]> {
  const { agent, before, after } = pair;
  if (before.refusal || after.refusal) return refusalChanges(pair);
  const leaves = [...before.layers, ...after.layers].flatMap(({ value }) => leavesOf(value));
  const hooksOf = (settings: CodexSettings): Hook[] =>
    agent.hooks(settings).filter(({ event }) => !event.startsWith('mcp_servers.'));
  return [
    ...lapses(pair, (old) => withFile(pair, old)),
    ...brokenArrivals(pair),
    ...sandboxChanges(pair),
    ...mcpChanges(pair),
    ...uniqueBy(leaves, dottedKey).flatMap((keys) => watchedChanges(pair, movedAt(pair, keys), WATCHED)),
    ...(await hookChanges(pair, hooksOf(before), hooksOf(after))),
  ];
}
