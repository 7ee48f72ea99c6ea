import type { Context } from '../../core/agent.ts';
import { cachedFor, getOrCreate, groupBy } from '../../core/collections.ts';
import { isInside, resolvePath } from '../../core/paths.ts';
import type { Verdict } from '../../core/verdict.ts';
import { matchesWildcard, starPattern } from '../../core/wildcard.ts';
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

function byTool({ rules }: ClaudeSettings, verdict: Verdict): Map<string, ClaudeRule[]> {
  return groupBy(
    rules.filter((rule) => rule.verdict === verdict && rule.content !== undefined),
    ({ tool }) => tool,
  );
}

const ruleIndex = cachedFor((settings: ClaudeSettings) => ({
  withContent: { allow: byTool(settings, 'allow'), ask: byTool(settings, 'ask'), deny: byTool(settings, 'deny') },
  bare: settings.rules.filter((rule) => rule.content === undefined),
  bareByTool: new Map<string, ClaudeRule[]>(),
}));

const NONE: readonly ClaudeRule[] = [];

/** The rules for a tool that have something in their parentheses. The same list is returned every time. */
export function rulesFor(session: Session, tool: string, verdict: Verdict): readonly ClaudeRule[] {
  return ruleIndex(session.settings).withContent[verdict].get(tool) ?? NONE;
}

/** The rules that bind every use of a tool: by its name, by a pattern, or by its MCP server. */
export function wholeToolRules(session: Session, tool: string, verdict: Verdict): readonly ClaudeRule[] {
  const { bare, bareByTool } = ruleIndex(session.settings);
  if (bare.length === 0) return NONE;
  return getOrCreate(bareByTool, `${verdict} ${tool}`, () =>
    bare.filter(
      (rule) => rule.verdict === verdict && toolPatterns(rule).some((name) => matchesWildcard(starPattern(name), tool)),
    ),
  );
}

/** The tool names, with stars, that a bare rule stands for. */
export function toolPatterns({ tool }: ClaudeRule): string[] {
  const isServer = tool.startsWith('mcp__') && !tool.includes('__', 'mcp__'.length);
  return isServer ? [tool, `${tool}__*`] : [tool];
}
