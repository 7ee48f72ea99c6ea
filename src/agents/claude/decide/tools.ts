// Decides a call of WebFetch, of an MCP tool, or of any other tool that acts on neither a path nor a Bash command.

import type { Decision } from '../../../model/agent.ts';
import { ANY_FOLDERS, type Glob, matchesGlob, type Step } from '../../../patterns/glob.ts';
import { matchesWildcard, STAR, starPattern, type Wildcard } from '../../../patterns/wildcard.ts';
import { PermsError } from '../../../util/errors.ts';
import { mayAllow } from '../../shared/decision.ts';
import { type ClaudeRule, commandPattern, parseRule } from '../settings/rule.ts';
import { UNPROMPTED_TOOLS } from '../settings/tools.ts';
import {
  byStrictestRule,
  type Matches,
  matchesBy,
  type Runtime,
  rulesFor,
  unmatched,
  wholeToolRules,
  withoutRule,
} from './runtime.ts';

/** What a rule's parentheses match. PowerShell's are written as Bash's are, and ignore letter case. */
export function argumentPatterns({ tool, content = '' }: ClaudeRule): Wildcard[] {
  return tool === 'PowerShell' ? commandPattern(content.toLowerCase()).forms : [starPattern(content)];
}

function matchesArgument(rule: ClaudeRule, argument: string): boolean {
  const matches = (text: string): boolean => argumentPatterns(rule).some((pattern) => matchesWildcard(pattern, text));
  if (rule.tool !== 'PowerShell') return matches(argument);
  const line = argument.toLowerCase();
  const parts = line.split(/[;|&\n]/).flatMap((part) => part.trim().replace(/^(\S+)\.exe\b/, '$1') || []);
  return rule.verdict === 'allow' && parts.length > 1 ? parts.every(matches) : [line, ...parts].some(matches);
}

/** `call` is a tool's name, perhaps with what it acts on: `mcp__db__query`, `Agent(Explore)`. */
export function decideTool(runtime: Runtime, call: string): Decision {
  const { tool, content } = parseRule(call, 'deny');
  const matches = toolMatches(runtime, tool, (rule) => content !== undefined && matchesArgument(rule, content));
  const needsNoRule = UNPROMPTED_TOOLS.includes(tool) && !(tool === 'Agent' && runtime.mode === 'auto');
  return byStrictestRule(matches) ?? (needsNoRule ? withoutRule('allow', `${tool} needs no rule`) : unmatched(runtime));
}

/**
 * Hosts are matched as paths, since a star stops at a dot as it does at a slash: `a.example.com` is `a/example/com/$`.
 * The last step keeps `example.com` from matching `example.com.evil.org`.
 */
const HOST_END = '$';

function labelsOf(host: string): string[] {
  return host.toLowerCase().replace(/\.$/, '').split('.');
}

/** The host that such a path stands for, if it is one that a URL can have. */
export function hostOfPath(path: string): string | undefined {
  const host = path.slice(0, -`/${HOST_END}`.length).replaceAll('/', '.');
  return path.endsWith(`/${HOST_END}`) && URL.parse(`https://${host}/`)?.hostname === host ? host : undefined;
}

/** The hosts that a WebFetch rule matches. Without `domain:`, or with a port or a path, it matches none. */
export function hostGlob({ content }: ClaudeRule): Glob | undefined {
  const domain = /^domain:((?:\[[\da-f:]+\])|[^/:\s]+)$/i.exec(content ?? '')?.[1];
  if (domain === undefined || !content?.startsWith('domain:')) return undefined;
  const [first = '', ...others] = labelsOf(domain);
  const start: Step[] = first === '*' ? [ANY_FOLDERS, [STAR]] : [starPattern(first)];
  return { steps: [...start, ...[...others, HOST_END].map(starPattern)] };
}

export function decideFetch(runtime: Runtime, url: string): Decision {
  const host = URL.parse(url)?.hostname;
  if (!host) throw new PermsError(`"${url}" is not a URL`, 'give it whole, as in https://example.com/page');
  const path = [...labelsOf(host), HOST_END].join('/');
  const matchesHost = (glob: Glob | undefined): boolean => glob !== undefined && matchesGlob(glob, path);
  const ruled = byStrictestRule(toolMatches(runtime, 'WebFetch', (rule) => matchesHost(hostGlob(rule))));
  if (ruled) return ruled;
  const otherwise = unmatched(runtime);
  if (otherwise.verdict === 'allow' || !isDocumentationHost(host)) return otherwise;
  return mayAllow('no rule matches, but Claude Code fetches some documentation sites unasked');
}

/** Claude Code fetches an unpublished list of documentation sites with no prompt. This errs towards matching. */
const LIKELY_DOCUMENTATION =
  /^(docs?|developers?|dev|devcenter|learn|platform|code|cloud)\.|\.(org|dev|io|net|ai)$|(^|\.)(docker|symfony|laravel|ansible|microsoft|expressjs|jquery|tailwindcss|getbootstrap|palletsprojects|tiangolo|cppreference|mongodb|netlify|vercel|claude)\.com$/;

const RESERVED = /(^|\.)(test|invalid|localhost|example(\.\w+)?)$/;

function isDocumentationHost(host: string): boolean {
  const name = host.replace(/\.$/, '');
  return LIKELY_DOCUMENTATION.test(name) && !RESERVED.test(name);
}

/** The rules for a tool that match a call: those for the whole tool, and those whose content passes the test. */
function toolMatches(runtime: Runtime, tool: string, test: (rule: ClaudeRule) => boolean): Matches {
  return matchesBy((verdict) => [
    ...wholeToolRules(runtime, tool, verdict),
    ...rulesFor(runtime, tool, verdict).filter(test),
  ]);
}
