import type { Rule } from '../../model/settings.ts';
import { TOOL_ALIASES } from './tools.ts';

/** Why Claude Code drops a single rule. */
export type RuleFlaw = 'empty' | 'unclosed' | 'trailing-text' | 'empty-parentheses' | 'mcp-argument' | 'allow-wildcard';

export interface ParsedRule {
  /** The tool's present name, or a pattern for it. */
  readonly tool: string;
  /** What stands in the parentheses, unescaped. Undefined where the rule names the whole tool. */
  readonly content: string | undefined;
  readonly flaw?: RuleFlaw | undefined;
}

export interface ClaudeRule extends Rule, ParsedRule {}

export function parseRule(text: string, verdict: Rule['verdict']): ParsedRule {
  const open = text.indexOf('(');
  const name = open < 0 ? text : text.slice(0, open);
  const inner = open < 0 ? undefined : text.slice(open + 1, -1);
  return {
    tool: TOOL_ALIASES.get(name) ?? name,
    content: inner === '*' ? undefined : inner?.replace(/\\([()])/g, '$1').replaceAll('\\\\', '\\'),
    flaw: flawOf(text, name, inner, verdict),
  };
}

function flawOf(text: string, name: string, inner: string | undefined, verdict: Rule['verdict']): RuleFlaw | undefined {
  if (text.trim() === '') return 'empty';
  // An allow may use a star only for the tools of one MCP server.
  if (verdict === 'allow' && name.includes('*') && !/^mcp__[^*]+__/.test(name)) return 'allow-wildcard';
  if (inner === undefined) return undefined;
  if (!text.endsWith(')')) return inner.split(')').length > inner.split('(').length ? 'trailing-text' : 'unclosed';
  if (endsInEscape(inner)) return 'unclosed';
  if (name.startsWith('mcp__')) return 'mcp-argument';
  return inner === '' ? 'empty-parentheses' : undefined;
}

function endsInEscape(text: string): boolean {
  let backslashes = 0;
  while (text.charAt(text.length - 1 - backslashes) === '\\') backslashes++;
  return backslashes % 2 === 1;
}
