// The syntax of a rule, `Tool` or `Tool(content)`, and what the content of a `Bash(…)` rule matches.
import type { Rule } from '../../../model/settings.ts';
import { literal, matchesWildcard, plainStart, STAR, type Wildcard } from '../../../patterns/wildcard.ts';
import { TOOL_ALIASES } from './tools.ts';

/** Why Claude Code drops a single rule. */
export type RuleFlaw = 'empty' | 'unclosed' | 'trailing-text' | 'empty-parentheses' | 'mcp-argument' | 'allow-wildcard';

interface ParsedRule {
  /** The tool's present name, or a pattern for it. */
  readonly tool: string;
  /** The text in the parentheses, unescaped. Undefined for `Bash` and `Bash(*)`, which name the whole tool. */
  readonly content: string | undefined;
  readonly flaw?: RuleFlaw | undefined;
}

export interface ClaudeRule extends Rule, ParsedRule {}

/** The name of a tool's parameter before a path or a command, as in `Read(file_path:.env)`. Such a rule binds nothing. */
export const PARAMETER_NAME = /^(command|file_path|notebook_path):\s*(?!\*$)/;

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

/** What the content of a `Bash(…)` rule matches. */
export interface CommandPattern {
  /** `make test`, `make test:*`, or anything else with a star. */
  readonly kind: 'exact' | 'prefix' | 'wildcard';
  /** A command matches if its text matches any of these. `make *` has two, because it also matches a bare `make`. */
  readonly forms: Wildcard[];
}

export function commandPattern(content: string): CommandPattern {
  if (content.length > 2 && content.endsWith(':*')) {
    // In `make *-x:*` only the last star is a wildcard.
    const prefix = literal(singleSpaced(content.slice(0, -2)));
    return { kind: 'prefix', forms: [prefix, [...prefix, ' ', STAR]] };
  }
  const tokens = (singleSpaced(content.trim()).match(/\\[\\*]|[\s\S]/g) ?? []).map((token) =>
    token === '*' ? STAR : token.slice(-1),
  );
  const stars = tokens.filter((token) => token === STAR).length;
  if (stars === 0) return { kind: 'exact', forms: [literal(content)] };
  const argumentsOptional = stars === 1 && tokens.at(-1) === STAR && tokens.at(-2) === ' ';
  return { kind: 'wildcard', forms: argumentsOptional ? [tokens.slice(0, -2), tokens] : [tokens] };
}

export function matchesCommand({ kind, forms }: CommandPattern, text: string): boolean {
  const compared = kind === 'exact' ? text : singleSpaced(text);
  return forms.some((form) => matchesWildcard(form, compared));
}

/** What every command that the pattern matches starts with, once it is single-spaced. */
export function commandStart({ forms }: CommandPattern): string {
  return singleSpaced(plainStart(forms[0] ?? []));
}

export function singleSpaced(text: string): string {
  return text.replace(/[ \t]{2,}|\t/g, ' ');
}
