import { type Comparison, type Context, withoutLinks } from '../../../model/agent.ts';
import { ComparisonBuilder } from '../../../model/comparison.ts';
import { cachedFor } from '../../../util/collections.ts';
import { jsonValue, nodeAt } from '../../../util/json-tree.ts';
import { deniesReads } from '../commands/files.ts';
import { decide } from '../decide.ts';
import { type Session, sessionOf } from '../session.ts';
import { type ClaudeSettings, loadedFiles } from '../settings.ts';
import { compareCommands } from './commands.ts';
import { isOfPaths, loneRules } from './narrow.ts';
import { comparePaths } from './paths.ts';
import { compareSandboxes } from './sandbox.ts';
import { compareTools } from './tools.ts';

export function compare(before: ClaudeSettings, after: ClaudeSettings, realContext: Context): Comparison {
  // An example stands for a whole region only while no link leads out of it.
  const context = withoutLinks(realContext);
  const found = new ComparisonBuilder((call) => [decide(before, call, context), decide(after, call, context)]);
  const sessions = [sessionOf(before, context), sessionOf(after, context)] as const;
  const everywhere = groundOf(sessions[0]) !== groundOf(sessions[1]);
  const lone = loneRules(before, after);
  const paths = lone.filter(isOfPaths);
  if (everywhere || paths.length > 0) comparePaths(found, sessions, everywhere ? undefined : paths);
  const commands = lone.filter(({ tool }) => tool === 'Bash');
  const hasOtherReads =
    paths.some(({ tool }) => tool === 'Read') && deniesReads(sessions[0]) !== deniesReads(sessions[1]);
  if (everywhere || commands.length > 0 || hasOtherReads) compareCommands(found, sessions, everywhere);
  if (everywhere || lone.length > paths.length + commands.length) compareTools(found, sessions, everywhere);
  compareSandboxes(found, sessions);
  return found.build();
}

/** All that decides a call which no pattern matches. */
export function groundOf({ mode, workingFolders, settings }: Session): string {
  return `${mode} ${JSON.stringify(workingFolders.toSorted())} ${groundIn(settings)}`;
}

const groundIn = cachedFor((settings: ClaudeSettings): string => {
  const bare = settings.rules.filter((rule) => rule.content === undefined && !rule.tool.startsWith('mcp__'));
  const sandboxes = loadedFiles(settings).flatMap((file) => nodeAt(file.tree, ['sandbox']) ?? []);
  const names = [...new Set(bare.map((rule) => `${rule.verdict} ${rule.text}`))].sort();
  return JSON.stringify([names, sandboxes.map(jsonValue)]);
});
