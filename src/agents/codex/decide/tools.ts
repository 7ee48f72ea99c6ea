// Decides a fetch, or a call of an MCP tool.

import type { Decision } from '../../../model/agent.ts';
import { locationOf } from '../../../model/settings.ts';
import { valueAt } from '../../../util/collections.ts';
import { allows, asks, denies, mayAllow } from '../../shared/decision.ts';
import type { CodexSettings } from '../settings/index.ts';
import { type Setting, settingAt } from '../settings/profile.ts';
import { entriesOf } from '../settings/table.ts';
import type { Sandbox } from './sandbox.ts';

/** Codex has no tool that fetches a URL, so this is about a command that does. */
export function decideFetch({ name, hasNetwork, limitsHosts, mayAsk }: Sandbox): Decision {
  if (hasNetwork) {
    const limit = limitsHosts ? ', and its list of domains is not analysed' : '';
    return { verdict: 'allow', certain: !limitsHosts, reason: `${name} gives commands the network${limit}` };
  }
  const reason = `${name} gives commands no network${mayAsk ? '' : ', and approval_policy refuses instead of asking'}`;
  return mayAsk ? asks(reason) : denies(reason);
}

function serversOf({ layers }: CodexSettings): string[] {
  return [...new Set(layers.flatMap(({ value }) => entriesOf(value.mcp_servers).map(([name]) => name)))];
}

/** Example tools: each one that the settings name, and for each server one that they do not. */
export function namedTools(settings: CodexSettings): string[] {
  return serversOf(settings).flatMap((server) => {
    const names = settings.layers.flatMap(({ value }) => {
      const at = (key: string): unknown => valueAt(value, ['mcp_servers', server, key]);
      return [at('enabled_tools'), at('disabled_tools'), entriesOf(at('tools')).map(([name]) => name)].flat();
    });
    return [...names, 'any_other_tool'].flatMap((name) => (typeof name === 'string' ? `mcp__${server}__${name}` : []));
  });
}

export function decideTool(settings: CodexSettings, name: string): Decision {
  const server = serversOf(settings).find((each) => `${name}__`.startsWith(`mcp__${each}__`));
  if (server === undefined) return mayAllow('no setting of Codex names this tool');
  const tool = name.slice(`mcp__${server}__`.length);
  const option = (...keys: string[]): Setting | undefined =>
    settingAt(settings.layers, ['mcp_servers', server, ...keys]);
  const has = ({ value }: Setting): boolean => Array.isArray(value) && value.includes(tool);
  const off = [
    [option('enabled'), ({ value }: Setting): boolean => value === false] as const,
    [option('disabled_tools'), has] as const,
    [option('enabled_tools'), (list: Setting): boolean => !has(list)] as const,
  ].find(([setting, isOff]) => setting && isOff(setting))?.[0];
  if (off) return denies(`${locationOf(off)} turns it off`);

  const mode = option('tools', tool, 'approval_mode') ?? option('default_tools_approval_mode');
  if (mode?.value === 'approve') return allows(`${locationOf(mode)} approves it`);
  if (mode?.value !== 'prompt') return mayAllow('whether Codex asks depends on how the server describes the tool');
  return settings.approvals.isNever
    ? mayAllow('under approval_policy = "never" a tool that would prompt is refused in a sandbox, and runs without one')
    : asks(`${locationOf(mode)} prompts for it`);
}
