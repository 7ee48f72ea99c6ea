// Turns the policy into entries for Codex's config.toml and rules file, and lists what those cannot express.

import type { Compiled, Target } from '../../../model/agent.ts';
import type { Entry } from '../../../model/entry.ts';
import type { Policy, ToolEntry } from '../../../model/policy.ts';
import { valueAt } from '../../../util/collections.ts';
import { lossOn } from '../../shared/compile.ts';
import type { ConfigFile } from '../settings/file.ts';
import type { CodexSettings } from '../settings/index.ts';
import { CONFIG_FILE } from '../settings/locations.ts';
import { entriesOf } from '../settings/table.ts';
import { compileCommands } from './commands.ts';
import { compileProfile } from './profile.ts';

export function compile(policy: Policy, target: Target<CodexSettings>, budget: number): Compiled {
  const profile = compileProfile(policy, target, budget);
  // The root's command rules and MCP servers load in a subfolder too.
  if (target.start) return profile;
  const parts = [profile, compileCommands(policy.commands, target.kept), compileToolGates(policy.tools, target.kept)];
  return {
    ...profile,
    entries: parts.flatMap(({ entries }) => entries),
    losses: parts.flatMap(({ losses }) => losses),
  };
}

/** The gate on one MCP server: a key in the table that a person wrote for it, since TOML cannot open a table twice. */
function gate(config: ConfigFile, { server, verdict, reason }: ToolEntry): Compiled {
  const option = (key: string): unknown => valueAt(config.value, ['mcp_servers', server, key]);
  const [key, value] = verdict === 'deny' ? ['enabled', false] : ['default_tools_approval_mode', 'prompt'];
  const text = `${key} = ${JSON.stringify(value)}`;

  if (option('enabled') === false) return { entries: [], losses: [] };

  const excepted = entriesOf(option('tools'))
    .filter(([, tool]) => verdict === 'ask' && (valueAt(tool, ['approval_mode']) ?? 'prompt') !== 'prompt')
    .map(([name]) => name);
  const losses = lossOn(excepted, `Your own approval_mode lifts the gate on the MCP server ${server} for`, true);
  if (option(key) === value) return { entries: [], losses };
  const under = config.headerOf(['mcp_servers', server]);
  if (option(key) !== undefined || !under) {
    const cause = under ? `your own ${key} was left in force` : 'it has no table header to write under';
    const message = `The MCP server ${server} is not gated: ${cause}. Give it \`${text}\``;
    return { entries: [], losses: [{ message, paths: [], isGrave: true }] };
  }
  const at = `mcp_${server.replace(/[^a-z0-9]/gi, (char) => `_${char.charCodeAt(0).toString(16)}_`)}`;
  const entries: Entry[] = [{ kind: 'block', file: CONFIG_FILE, at, text, under, ...reason }];
  return { entries, losses };
}

function compileToolGates(tools: readonly ToolEntry[], kept: CodexSettings): Compiled {
  const config = kept.layers.find(({ path }) => path === CONFIG_FILE);
  const gates = config ? tools.filter(({ file }) => file === CONFIG_FILE).map((tool) => gate(config, tool)) : [];
  const losses = gates.flatMap((each) => each.losses);
  const asking = tools.filter(({ file, verdict }) => file === CONFIG_FILE && verdict === 'ask');
  if (asking.length > 0 && kept.approvals.isNever && kept.selection.base === ':danger-full-access') {
    const message = 'With no sandbox and approval_policy = "never", these MCP servers run in spite of their gate';
    losses.push({ message, paths: asking.map(({ server }) => server), isGrave: true });
  }
  return { entries: gates.flatMap(({ entries }) => entries), losses };
}
