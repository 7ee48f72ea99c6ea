import { respell } from '../../agents/claude/respell.ts';
import type { ClaudeFile } from '../../agents/claude/settings/file.ts';
import type { ClaudeRule } from '../../agents/claude/settings/rule.ts';
import { RETIRED_TOOLS, TOOLS } from '../../agents/claude/settings/tools.ts';
import { matchesWildcard, starPattern } from '../../patterns/wildcard.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { isLegible } from '../claude-files.ts';
import { writtenRules } from '../claude-rules.ts';
import { type Diagnosis, deadRuleFinding } from '../dead-rule.ts';
import type { Project } from '../project.ts';

/** Which MCP servers a person has is not known, so any name that could be one of their tools counts. */
function namesATool(name: string): boolean {
  if (name.startsWith('mcp__') || TOOLS.includes(name)) return true;
  const star = name.indexOf('*');
  if (star < 0) return false;
  return 'mcp__'.startsWith(name.slice(0, star)) || TOOLS.some((tool) => matchesWildcard(starPattern(name), tool));
}

function diagnose({ text, tool, content, verdict, flaw }: ClaudeRule): Diagnosis | undefined {
  // MultiEdit(path) is left to write-rule.
  if (flaw || namesATool(tool) || (tool === 'MultiEdit' && content !== undefined)) return undefined;
  const spelling = respell(text, verdict);
  if (!RETIRED_TOOLS.includes(tool)) {
    const help = 'name a tool such as Bash, Edit, Read or WebFetch, or an MCP tool as mcp__server__tool';
    return { cause: `Claude Code has no tool "${tool}"`, help, ...spelling };
  }
  const cause = `Claude Code no longer has the tool ${tool}`;
  // To refuse a tool that is gone is no loss, but a path or command that the rule names is now reached another way.
  return spelling && verdict !== 'allow' && content !== undefined
    ? { cause, ...spelling }
    : { cause, isHarmless: true, isGuess: verdict !== 'allow' };
}

function* claudeFindings(project: Project): Generator<Finding> {
  for (const { subject, rule } of writtenRules(project)) {
    const diagnosis = isLegible(rule.file as ClaudeFile) && diagnose(rule);
    if (diagnosis) yield deadRuleFinding(subject, rule, diagnosis);
  }
}

export const unknownTool: Check = {
  id: 'unknown-tool',
  stage: 'text',
  summary: 'a rule for a tool that the agent does not have',
  explanation:
    'Tool names are matched exactly, letter case included, so the rule binds nothing. A deny or ask is an error and an allow a warning. A leftover for a retired tool is only untidy, unless it was to protect a path or a command.',
  example: claudeExample({ deny: ['Shell(git push *)'] }),
  run: claudeFindings,
};
