// What every decision starts from: the mode, the working folders and the rules in force. Among the rules that match a
// call, a deny beats an ask and an ask beats an allow, however specific each is.

import type { Context, Decision } from '../../../model/agent.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { matchesWildcard, starPattern } from '../../../patterns/wildcard.ts';
import { cachedFor, getOrCreate } from '../../../util/collections.ts';
import { nodeAt } from '../../../util/json-tree.ts';
import { isInside, resolvePath } from '../../../util/paths.ts';
import { expandHome } from '../../shared/settings.ts';
import { type ClaudeSettings, loadedFiles, settingList, settingValue } from '../settings/index.ts';
import { isDroppedInAuto, type Mode, modeOf } from '../settings/mode.ts';
import type { ClaudeRule } from '../settings/rule.ts';

/** The state of Claude Code once it has started with these settings in this folder. */
export interface Runtime {
  readonly settings: ClaudeSettings;
  readonly context: Context;
  readonly mode: Mode;
  /** The folder where it started, and its additional directories. */
  readonly workingFolders: readonly string[];
  /** The kinds of access that are blocked outside the working folders, whatever the rules allow. */
  readonly blocksOutside: { readonly read: boolean; readonly write: boolean };
  /** From `autoMemoryDirectory`. Its files are read, and its Markdown written, with no rule. */
  readonly memoryFolder: string | undefined;
}

const cachedRuntimes = cachedFor((settings: ClaudeSettings) =>
  cachedFor((context: Context): Runtime => {
    const additional = settingList(settings, ['permissions', 'additionalDirectories']).map((folder) =>
      resolvePath(context.cwd, expandHome(folder, context.home)),
    );
    const folders = [context.cwd, ...additional].flatMap((folder) => [folder, context.disk.realPath(folder)]);
    // No file's `false` undoes another's `true`.
    const blocks = (what: string): boolean =>
      loadedFiles(settings).some(
        ({ tree }) => nodeAt(tree, ['permissions', `block${what}OutsideWorkingDirectories`])?.value === true,
      );
    const memory = settingValue(settings, ['autoMemoryDirectory']);
    return {
      settings,
      context,
      mode: modeOf(settings, context.mode),
      workingFolders: [...new Set(folders)],
      blocksOutside: { read: blocks('Reads'), write: blocks('Writes') },
      memoryFolder:
        typeof memory === 'string' && /^[~/]/.test(memory)
          ? resolvePath(context.cwd, expandHome(memory, context.home))
          : undefined,
    };
  }),
);

export function runtimeOf(settings: ClaudeSettings, context: Context): Runtime {
  return cachedRuntimes(settings)(context);
}

export function isInWorkingFolder(runtime: Runtime, path: string): boolean {
  return runtime.workingFolders.some((folder) => isInside(folder, path));
}

const listsStartingWith = cachedFor((_: ClaudeRule) => new Map<number, ClaudeRule[]>());

/** Returns the earlier array with the same rules, so that its cached index survives each change that lint tries. */
function interned(rules: ClaudeRule[]): ClaudeRule[] {
  const byLength = listsStartingWith(rules[0] as ClaudeRule);
  const known = byLength.get(rules.length);
  if (known?.every((rule, index) => rule === rules[index])) return known;
  if (!known) byLength.set(rules.length, rules);
  return rules;
}

const ruleIndex = cachedFor(({ rules }: ClaudeSettings) => {
  const withContent = {
    allow: new Map<string, ClaudeRule[]>(),
    ask: new Map<string, ClaudeRule[]>(),
    deny: new Map<string, ClaudeRule[]>(),
  };
  const bare: ClaudeRule[] = [];
  for (const rule of rules) {
    if (rule.content === undefined) bare.push(rule);
    else getOrCreate(withContent[rule.verdict], rule.tool, () => []).push(rule);
  }
  for (const lists of Object.values(withContent)) for (const [tool, list] of lists) lists.set(tool, interned(list));
  return { withContent, bare, bareByTool: new Map<string, ClaudeRule[]>() };
});

const NONE: readonly ClaudeRule[] = [];

const keptInAuto = cachedFor((rules: readonly ClaudeRule[]) => rules.filter((rule) => !isDroppedInAuto(rule)));

function inForce({ mode }: Runtime, rules: readonly ClaudeRule[]): readonly ClaudeRule[] {
  return mode === 'auto' ? keptInAuto(rules) : rules;
}

/** The rules for a tool that have something in their parentheses. The same list is returned every time. */
export function rulesFor(runtime: Runtime, tool: string, verdict: Verdict): readonly ClaudeRule[] {
  return inForce(runtime, ruleIndex(runtime.settings).withContent[verdict].get(tool) ?? NONE);
}

/** The rules that match every use of a tool: by its name, by a pattern, or by its MCP server. */
export function wholeToolRules(runtime: Runtime, tool: string, verdict: Verdict): readonly ClaudeRule[] {
  const { bare, bareByTool } = ruleIndex(runtime.settings);
  if (bare.length === 0) return NONE;
  const rules = getOrCreate(bareByTool, `${verdict} ${tool}`, () =>
    bare.filter(
      (rule) => rule.verdict === verdict && toolPatterns(rule).some((name) => matchesWildcard(starPattern(name), tool)),
    ),
  );
  return inForce(runtime, rules);
}

/** The tool names that a rule with no parentheses matches. `mcp__db` also matches `mcp__db__*`. */
export function toolPatterns({ tool }: ClaudeRule): string[] {
  const isServer = tool.startsWith('mcp__') && !tool.includes('__', 'mcp__'.length);
  return isServer ? [tool, `${tool}__*`] : [tool];
}

/** The rules that match one call. */
export type Matches = Readonly<Record<Verdict, readonly ClaudeRule[]>>;

export function matchesBy(find: (verdict: Verdict) => readonly ClaudeRule[]): Matches {
  return { deny: find('deny'), ask: find('ask'), allow: find('allow') };
}

/** The decision of the first matching rule with this verdict, if there is one. */
export function byRule(matches: Matches, verdict: Verdict): Decision | undefined {
  const rule = matches[verdict][0];
  if (!rule) return undefined;
  const all = matches.deny.concat(matches.ask, matches.allow);
  const beaten = all.length === 1 ? [] : [...new Set(all)].filter((each) => each !== rule);
  return { verdict, certain: true, reason: `${verdict === 'deny' ? 'a' : 'an'} ${verdict} rule matches`, rule, beaten };
}

export function byStrictestRule(matches: Matches): Decision | undefined {
  return byRule(matches, 'deny') ?? byRule(matches, 'ask') ?? byRule(matches, 'allow');
}

export function withoutRule(verdict: Verdict, reason: string, beaten: readonly ClaudeRule[] = []): Decision {
  return { verdict, certain: true, reason, beaten };
}

export function unmatched(runtime: Runtime): Decision {
  return runtime.mode === 'bypassPermissions'
    ? withoutRule('allow', 'no rule matches, and bypassPermissions mode skips the prompt')
    : withoutRule('ask', 'no rule matches');
}
