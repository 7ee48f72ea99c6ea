// Turns the policy into entries for Claude Code's settings.json, and lists what those cannot express.
import type { Compiled, Target } from '../../../model/agent.ts';
import type { KeyEntry, RuleEntry } from '../../../model/entry.ts';
import type { Policy, ToolEntry } from '../../../model/policy.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { LOCAL_FILE, MCP_FILE, PROJECT_FILE } from '../settings/locations.ts';
import { MODE_PATH } from '../settings/mode.ts';
import { commandRules } from './commands.ts';
import { holdScope } from './outside-scope.ts';
import { absoluteRules, pathRules } from './paths.ts';
import { withProse } from './prose.ts';
import { sandboxEntries } from './sandbox.ts';
import { chooseScope } from './scope.ts';
import { compileForFolder } from './start-folder.ts';

export function compile(policy: Policy, target: Target<ClaudeSettings>, budget: number): Compiled {
  if (!target.start) return compileFile(policy, target, target.isLocal ? LOCAL_FILE : PROJECT_FILE, budget);
  return compileForFolder(policy, target, target.start, (...within) => compileFile(...within, budget));
}

function compileFile(whole: Policy, target: Target<ClaudeSettings>, file: string, wholeBudget: number): Compiled {
  const { kept, tree, isLocal, previous } = target;
  const { policy, budget } = withProse(whole, wholeBudget);
  const chosen = policy.scope ? chooseScope(policy.scope, policy.paths, budget) : [];
  const given = [...policy.paths, ...chosen];
  // This run creates .gitignore for the sandbox's placeholders. Counting it now makes the next run give the same rules.
  const addsIgnoreFile = policy.isSandboxed && file === PROJECT_FILE && !tree.files.includes('.gitignore');
  const files = addsIgnoreFile ? [...tree.files, '.gitignore'].sort() : tree.files;
  const outside = holdScope(policy, given, files, previous, budget);
  const wanted = [...given, ...outside.entries];
  const { entries, losses } = isLocal ? absoluteRules(wanted, file, tree) : pathRules(wanted, file, kept.rules);
  const mode: KeyEntry = {
    kind: 'key',
    file,
    at: MODE_PATH.join('.'),
    value: 'default',
    origin: 'mode',
    evidence: 'so that an edit outside the scope asks',
  };
  const commands = commandRules(policy, file);
  const sandbox = policy.isSandboxed ? sandboxEntries(policy, given, file, target) : undefined;
  return {
    entries: [
      ...(outside.setsMode ? [mode] : []),
      ...entries,
      ...commands.entries,
      ...toolRules(policy.tools, file),
      ...(sandbox?.entries ?? []),
    ],
    losses: [...losses, ...commands.losses, ...outside.losses, ...(sandbox?.losses ?? [])],
  };
}

function mcpRuleText(server: string): string {
  // As Claude Code spells a server in its tools' names.
  const name = server.replace(/[^\w-]/g, '_');
  // `mcp__a__b` would mean the tool `b` of the server `a`, so such a server needs the form with a star.
  return /__|^_|_$/.test(name) ? `mcp__${name}__*` : `mcp__${name}`;
}

function toolRules(tools: readonly ToolEntry[], file: string): RuleEntry[] {
  return tools
    .filter((tool) => tool.file === MCP_FILE)
    .map(({ server, verdict, reason }) => {
      return { kind: 'rule', file, at: `permissions.${verdict}`, text: mcpRuleText(server), ...reason };
    });
}
