import { type Comparison, type Context, withoutLinks } from '../../../model/agent.ts';
import { ComparisonBuilder } from '../../../model/comparison.ts';
import { cachedFor } from '../../../util/collections.ts';
import { jsonValue, nodeAt } from '../../../util/json-tree.ts';
import { decide } from '../decide/index.ts';
import { type Runtime, runtimeOf } from '../decide/runtime.ts';
import { deniesReads } from '../decide/shell/files.ts';
import { type ClaudeSettings, loadedFiles } from '../settings/index.ts';
import { compareCommands } from './commands.ts';
import { comparePaths, isOfPaths, loneRules } from './paths.ts';
import { compareSandboxes } from './sandbox.ts';
import { compareTools } from './tools.ts';

export function compare(before: ClaudeSettings, after: ClaudeSettings, realContext: Context): Comparison {
  // An example stands for a whole region only while no link leads out of it.
  const context = withoutLinks(realContext);
  const found = new ComparisonBuilder((call) => [decide(before, call, context), decide(after, call, context)]);
  const runtimes = [runtimeOf(before, context), runtimeOf(after, context)] as const;
  const everywhere = groundOf(runtimes[0]) !== groundOf(runtimes[1]);
  const lone = loneRules(before, after);
  const paths = lone.filter(isOfPaths);
  if (everywhere || paths.length > 0) comparePaths(found, runtimes, everywhere ? undefined : paths);
  const commands = lone.filter(({ tool }) => tool === 'Bash');
  const hasOtherReads =
    paths.some(({ tool }) => tool === 'Read') && deniesReads(runtimes[0]) !== deniesReads(runtimes[1]);
  if (everywhere || commands.length > 0 || hasOtherReads) compareCommands(found, runtimes, everywhere);
  if (everywhere || lone.length > paths.length + commands.length) compareTools(found, runtimes, everywhere);
  compareSandboxes(found, runtimes);
  return found.build();
}

/** All that decides a call which no pattern matches. */
export function groundOf({ mode, workingFolders, settings }: Runtime): string {
  return `${mode} ${JSON.stringify(workingFolders.toSorted())} ${groundIn(settings)}`;
}

const groundIn = cachedFor((settings: ClaudeSettings): string => {
  const bare = settings.rules.filter((rule) => rule.content === undefined && !rule.tool.startsWith('mcp__'));
  const sandboxes = loadedFiles(settings).flatMap((file) => nodeAt(file.tree, ['sandbox']) ?? []);
  const names = [...new Set(bare.map((rule) => `${rule.verdict} ${rule.text}`))].sort();
  return JSON.stringify([names, sandboxes.map(jsonValue)]);
});
