import type { Context } from '../../model/agent.ts';
import type { Verdict } from '../../model/verdict.ts';
import { matchesWildcard, starPattern } from '../../patterns/wildcard.ts';
import { cachedFor, getOrCreate } from '../../util/collections.ts';
import { isInside, resolvePath } from '../../util/paths.ts';
import { isDroppedInAuto } from './auto-mode.ts';
import { type Mode, modeOf } from './mode.ts';
import type { ClaudeRule } from './rule.ts';
import { type ClaudeSettings, settingList } from './settings.ts';

/** Claude Code as it runs with these settings in this place. */
export interface Session {
  readonly settings: ClaudeSettings;
  readonly context: Context;
  readonly mode: Mode;
  /** The folder where it started, and its additional directories. */
  readonly workingFolders: readonly string[];
}

const sessions = cachedFor((settings: ClaudeSettings) =>
  cachedFor((context: Context): Session => {
    const additional = settingList(settings, ['permissions', 'additionalDirectories']).map((folder) =>
      resolvePath(
        context.cwd,
        folder.replace(/^~(?=\/|$)/, () => context.home),
      ),
    );
    const folders = [context.cwd, ...additional].flatMap((folder) => [folder, context.disk.realPath(folder)]);
    return { settings, context, mode: modeOf(settings, context.mode), workingFolders: [...new Set(folders)] };
  }),
);

export function sessionOf(settings: ClaudeSettings, context: Context): Session {
  return sessions(settings)(context);
}

export function isInWorkingFolder(session: Session, path: string): boolean {
  return session.workingFolders.some((folder) => isInside(folder, path));
}

const listsStartingWith = cachedFor((_: ClaudeRule) => new Map<number, ClaudeRule[]>());

/** Amended settings leave most lists as they were. Giving those the same array keeps their indexes. */
function reused(rules: ClaudeRule[]): ClaudeRule[] {
  const byLength = listsStartingWith(rules[0] as ClaudeRule);
  const known = byLength.get(rules.length);
  if (known?.every((rule, index) => rule === rules[index])) return known;
  if (!known) byLength.set(rules.length, rules);
  return rules;
}

const ruleIndex = cachedFor(({ rules }: ClaudeSettings) => {
  const withContent: Record<Verdict, Map<string, ClaudeRule[]>> = {
    allow: new Map(),
    ask: new Map(),
    deny: new Map(),
  };
  const bare: ClaudeRule[] = [];
  for (const rule of rules) {
    if (rule.content === undefined) bare.push(rule);
    else getOrCreate(withContent[rule.verdict], rule.tool, () => []).push(rule);
  }
  for (const lists of Object.values(withContent)) lists.forEach((list, tool) => void lists.set(tool, reused(list)));
  return { withContent, bare, bareByTool: new Map<string, ClaudeRule[]>() };
});

const NONE: readonly ClaudeRule[] = [];

const keptInAuto = cachedFor((rules: readonly ClaudeRule[]) => rules.filter((rule) => !isDroppedInAuto(rule)));

function inForce({ mode }: Session, rules: readonly ClaudeRule[]): readonly ClaudeRule[] {
  return mode === 'auto' ? keptInAuto(rules) : rules;
}

/** The rules for a tool that have something in their parentheses. The same list is returned every time. */
export function rulesFor(session: Session, tool: string, verdict: Verdict): readonly ClaudeRule[] {
  return inForce(session, ruleIndex(session.settings).withContent[verdict].get(tool) ?? NONE);
}

/** The rules that bind every use of a tool: by its name, by a pattern, or by its MCP server. */
export function wholeToolRules(session: Session, tool: string, verdict: Verdict): readonly ClaudeRule[] {
  const { bare, bareByTool } = ruleIndex(session.settings);
  if (bare.length === 0) return NONE;
  const rules = getOrCreate(bareByTool, `${verdict} ${tool}`, () =>
    bare.filter(
      (rule) => rule.verdict === verdict && toolPatterns(rule).some((name) => matchesWildcard(starPattern(name), tool)),
    ),
  );
  return inForce(session, rules);
}

/** The tool names, with stars, that a bare rule stands for. */
export function toolPatterns({ tool }: ClaudeRule): string[] {
  const isServer = tool.startsWith('mcp__') && !tool.includes('__', 'mcp__'.length);
  return isServer ? [tool, `${tool}__*`] : [tool];
}
