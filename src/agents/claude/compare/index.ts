// Compares two sets of Claude Code's settings. For each rule that only one has, it searches the rule's pattern for a
// call that the two decide differently. If the baseline differs too, such as the mode, it searches isBaselineChanged.
import { type Comparison, type Context, withoutLinks } from '../../../model/agent.ts';
import { ComparisonBuilder } from '../../../model/comparison.ts';
import { cachedFor } from '../../../util/collections.ts';
import { jsonValue, nodeAt } from '../../../util/json-tree.ts';
import { decide } from '../decide/index.ts';
import { type Runtime, runtimeOf } from '../decide/runtime.ts';
import { deniesReads } from '../decide/shell/files.ts';
import { type ClaudeSettings, loadedFiles } from '../settings/index.ts';
import { compareCommands } from './commands.ts';
import { comparePaths, isPathRule, unsharedRules } from './paths.ts';
import { compareSandboxes } from './sandbox.ts';
import { compareTools } from './tools.ts';

export function compare(before: ClaudeSettings, after: ClaudeSettings, realContext: Context): Comparison {
  // One example can stand for all paths of a region only if none of them is a link to somewhere else.
  const context = withoutLinks(realContext);
  const found = new ComparisonBuilder((call) => [decide(before, call, context), decide(after, call, context)]);
  const runtimes = [runtimeOf(before, context), runtimeOf(after, context)] as const;
  const isBaselineChanged = baselineOf(runtimes[0]) !== baselineOf(runtimes[1]);
  const changed = unsharedRules(before, after);
  const paths = changed.filter(isPathRule);
  if (isBaselineChanged || paths.length > 0) comparePaths(found, runtimes, isBaselineChanged ? undefined : paths);
  const commands = changed.filter(({ tool }) => tool === 'Bash');
  const hasOtherReads =
    paths.some(({ tool }) => tool === 'Read') && deniesReads(runtimes[0]) !== deniesReads(runtimes[1]);
  if (isBaselineChanged || commands.length > 0 || hasOtherReads) compareCommands(found, runtimes, isBaselineChanged);
  if (isBaselineChanged || changed.length > paths.length + commands.length)
    compareTools(found, runtimes, isBaselineChanged);
  compareSandboxes(found, runtimes);
  return found.build();
}

/**
 * The baseline is all that decides a call which no pattern matches: the mode, the working folders, whole-tool rules and
 * the sandbox. This gives it as text to compare.
 */
export function baselineOf({ mode, workingFolders, settings }: Runtime): string {
  return `${mode} ${JSON.stringify(workingFolders.toSorted())} ${baselineIn(settings)}`;
}

const baselineIn = cachedFor((settings: ClaudeSettings): string => {
  const bare = settings.rules.filter((rule) => rule.content === undefined && !rule.tool.startsWith('mcp__'));
  const sandboxes = loadedFiles(settings).flatMap((file) => nodeAt(file.tree, ['sandbox']) ?? []);
  const names = [...new Set(bare.map((rule) => `${rule.verdict} ${rule.text}`))].sort();
  return JSON.stringify([names, sandboxes.map(jsonValue)]);
});
