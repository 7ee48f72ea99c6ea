// Writes the gates on MCP servers. Each is a key in the table that a person wrote for the server, since TOML cannot
// open a table twice.
import type { Compiled, Loss } from '../../../model/agent.ts';
import type { Entry } from '../../../model/entry.ts';
import type { ToolEntry } from '../../../model/policy.ts';
import { type ConfigFile, headerOf } from '../settings/file.ts';
import type { CodexSettings } from '../settings/index.ts';
import { CONFIG_FILE } from '../settings/locations.ts';
import { entriesOf, valueAt } from '../settings/table.ts';

function gate(config: ConfigFile, { server, verdict, reason }: ToolEntry): Compiled {
  const option = (key: string): unknown => valueAt(config.value, ['mcp_servers', server, key]);
  const [key, value] = verdict === 'deny' ? ['enabled', false] : ['default_tools_approval_mode', 'prompt'];
  const text = `${key} = ${JSON.stringify(value)}`;
  const loss = (message: string, paths: string[] = []): Loss => ({ message, paths, isGrave: true });
  if (option('enabled') === false) return { entries: [], losses: [] };

  const excepted = entriesOf(option('tools'))
    .filter(([, tool]) => verdict === 'ask' && (valueAt(tool, ['approval_mode']) ?? 'prompt') !== 'prompt')
    .map(([name]) => name);
  const losses =
    excepted.length > 0
      ? [loss(`Your own approval_mode lifts the gate on the MCP server ${server} for`, excepted)]
      : [];
  if (option(key) === value) return { entries: [], losses };
  const under = headerOf(config, ['mcp_servers', server]);
  if (option(key) !== undefined || !under) {
    const cause = under ? `your own ${key} was left in force` : 'it has no table header to write under';
    return { entries: [], losses: [loss(`The MCP server ${server} is not gated: ${cause}. Give it \`${text}\``)] };
  }
  const at = `mcp_${server.replace(/[^a-z0-9]/gi, (char) => `_${char.charCodeAt(0).toString(16)}_`)}`;
  const entries: Entry[] = [{ kind: 'block', file: CONFIG_FILE, at, text, under, ...reason }];
  return { entries, losses };
}

/** `kept` is what people wrote, with the generated text taken out. */
export function compileToolGates(tools: readonly ToolEntry[], kept: CodexSettings): Compiled {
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
