// Compares two sets of Claude Code's settings. For each rule that only one has, it searches the rule's pattern for a
// call that the two decide differently. If the defaults differ too, such as the mode, it searches everywhere.
import { type Comparison, type Context, withoutLinks } from '../../../model/agent.ts';
import type { PathKind } from '../../../model/call.ts';
import { ComparisonBuilder } from '../../../model/comparison.ts';
import { indexGlobsInAnyCase } from '../../../patterns/indexes.ts';
import { cachedFor } from '../../../util/collections.ts';
import { jsonValue, nodeAt } from '../../../util/json-tree.ts';
import { nameOf } from '../../../util/paths.ts';
import { decide } from '../decide/index.ts';
import { type Runtime, runtimeOf } from '../decide/runtime.ts';
import { unconfinedDecision } from '../decide/sandbox.ts';
import { deniesReads, mayRead, mayWrite } from '../decide/shell/files.ts';
import { type ClaudeSettings, loadedFiles } from '../settings/index.ts';
import { ruleSpelling } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';
import { compareCommands } from './commands.ts';
import { comparePaths, isPathRule, unsharedRules } from './paths.ts';
import { compareSandboxes } from './sandbox.ts';
import { changesBetween, extentsOf, sidesOf } from './sides.ts';
import { compareTools } from './tools.ts';

export function compare(before: ClaudeSettings, after: ClaudeSettings, realContext: Context): Comparison {
  // One example can stand for all paths of a region only if none of them is a link to somewhere else.
  const context = withoutLinks(realContext);
  const found = new ComparisonBuilder((call) => [decide(before, call, context), decide(after, call, context)]);
  const runtimes = [runtimeOf(before, context), runtimeOf(after, context)] as const;
  const defaultsDiffer = defaultsOf(runtimes[0]) !== defaultsOf(runtimes[1]);
  const changed = unsharedRules(before, after);
  const paths = changed.filter(isPathRule);
  if (defaultsDiffer || paths.length > 0) comparePaths(found, runtimes, defaultsDiffer ? undefined : paths);
  const commands = changed.filter(({ tool }) => tool === 'Bash');
  const readDeniesDiffer =
    paths.some(({ tool }) => tool === 'Read') && deniesReads(runtimes[0]) !== deniesReads(runtimes[1]);
  if (defaultsDiffer || commands.length > 0 || readDeniesDiffer) compareCommands(found, runtimes, defaultsDiffer);
  if (defaultsDiffer || changed.length > paths.length + commands.length) compareTools(found, runtimes, defaultsDiffer);
  compareSandboxes(found, runtimes);
  return found.build();
}

/**
 * The defaults decide a call that no pattern matches: the mode, the working folders, whole-tool rules and the sandbox.
 * This gives them as text to compare.
 */
function defaultsOf({ mode, workingFolders, settings }: Runtime): string {
  return `${mode} ${JSON.stringify(workingFolders.toSorted())} ${defaultsIn(settings)}`;
}

const defaultsIn = cachedFor((settings: ClaudeSettings): string => {
  const bare = settings.rules.filter((rule) => rule.content === undefined && !rule.tool.startsWith('mcp__'));
  const sandboxes = loadedFiles(settings).flatMap((file) => nodeAt(file.tree, ['sandbox']) ?? []);
  const names = [...new Set(bare.map((rule) => `${rule.verdict} ${rule.text}`))].sort();
  return JSON.stringify([names, sandboxes.map(jsonValue)]);
});

/** A quick filter for `perms diff`. A file is affected only if a changed rule matches its path or its link's target. */
export function affected(
  before: ClaudeSettings,
  after: ClaudeSettings,
  context: Context,
): (path: string) => readonly PathKind[] {
  const [was, is] = [runtimeOf(before, context), runtimeOf(after, context)];
  const changed = (['Edit', 'Read'] as const)
    .flatMap((tool) => changesBetween(...sidesOf([was, is], (each, verdict) => extentsOf(each, [tool], verdict))))
    .map(({ extent }) => extent);
  if (defaultsOf(was) !== defaultsOf(is) || changed.some(({ automata }) => !automata))
    return () => ['read', 'edit', 'script'];

  // The sandbox reads paths in its own way, so nothing is ruled out for a script inside it.
  const wasUnconfined = unconfinedDecision(was);
  const always: PathKind[] = wasUnconfined && wasUnconfined.reason === unconfinedDecision(is)?.reason ? [] : ['script'];
  if (changed.length === 0) return () => always;
  const matchesOf = indexGlobsInAnyCase(changed.flatMap(({ glob }) => (glob ? [[glob, true] as const] : [])));
  const isMatched = (path: string): boolean => matchesOf(ruleSpelling(path).slice(1)).length > 0;
  const start = context.root.replace(/\/?$/, '/');
  const matched: PathKind[] = ['read', 'edit', ...always];
  return (path) => {
    const written = start + path;
    const real = context.disk.realPath(written);
    return isMatched(written) || (real !== written && isMatched(real)) ? matched : always;
  };
}

/** A line of plain words and `&&`, with no quote, expansion or redirect. */
const PLAIN_LINE = /^[\w@:./ &=+-]*$/;

function keysOf({ rules }: ClaudeSettings, tool: string): Map<string, ClaudeRule> {
  const own = rules.filter((rule) => rule.tool === tool);
  return new Map(own.map((rule) => [`${rule.verdict} ${rule.text}`, rule]));
}

/** A plain line is affected only if it has every word of a changed Bash rule, or uses files and a path rule changed. */
export function affectedCommands(
  before: ClaudeSettings,
  after: ClaudeSettings,
  context: Context,
): (command: string) => boolean {
  if (defaultsOf(runtimeOf(before, context)) !== defaultsOf(runtimeOf(after, context))) return () => true;
  const [was, is] = [keysOf(before, 'Bash'), keysOf(after, 'Bash')];
  const changedWords = [...was, ...is]
    .filter(([key]) => !was.has(key) || !is.has(key))
    .map(([, { content }]) => content?.match(/\w+/g) ?? []);
  // The order and the file of a path rule count too, since an exception reaches only those before it.
  const listOf = ({ rules }: ClaudeSettings, tool: string): string =>
    JSON.stringify(
      rules.filter((rule) => rule.tool === tool).map(({ verdict, text, file }) => [verdict, text, file.path]),
    );
  const [reads, writes] = ['Read', 'Edit'].map((tool) => listOf(before, tool) !== listOf(after, tool));
  const usesChanged = (program: string): boolean =>
    (reads && mayRead(program)) || (writes && mayWrite(program)) || false;
  return (command) =>
    !PLAIN_LINE.test(command) ||
    changedWords.some((words) => words.every((word) => command.includes(word))) ||
    command.split(/[ &=]/).some((word) => usesChanged(nameOf(word)));
}
