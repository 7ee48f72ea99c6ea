// Rules that Claude Code skips, or that name no tool, and the valid rule that was most likely meant.

import type { Verdict } from '../../../model/api.d.ts';
import { isSame } from '../../../model/comparison.ts';
import type { AgentCheck, Finding } from '../../../model/lint.ts';
import { VERDICTS } from '../../../model/verdict.ts';
import { matchesWildcard, starPattern } from '../../../patterns/wildcard.ts';
import { itemsOf, nodeAt, rangeOf } from '../../../util/json-tree.ts';
import { about, asIfLoaded, compareInEveryMode, ownFiles, withReplaced } from '../../shared/linting.ts';
import { hostGlob } from '../decide/tools.ts';
import type { ClaudeFile } from '../settings/file.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { type ClaudeRule, PARAMETER_NAME, parseRule, type RuleFlaw } from '../settings/rule.ts';
import { guessTool, RETIRED_TOOLS, TOOLS } from '../settings/tools.ts';
import { type ClaudeSession, hasReliableTree, newlyRestrictedCall } from './faults.ts';
import { writtenRules } from './paths.ts';
import { exampleWith, quoted } from './rewrite.ts';

interface Respelling {
  readonly replacement: string;
  readonly isGuess: boolean;
}

/** Claude Code reads a path only in Edit and Read rules. */
const PATH_TOOLS: Record<string, string> = { Write: 'Edit', NotebookEdit: 'Edit', Glob: 'Read' };

/** The host in a WebFetch pattern. `isWider` where the pattern named only a path or port of that host. */
function hostIn(content: string): { host: string; isWider: boolean } | undefined {
  const address = content
    .trim()
    .replace(/^(?:domain|host|url) *[:=] */i, '')
    .replace(/^[a-z*]+:\/\//i, '');
  const [, host, rest = ''] = /^([\w*-]+(?:\.[\w*-]+)*)([:/?#]\S*)?$/.exec(address) ?? [];
  return host === undefined ? undefined : { host, isWider: !/^[:/]?\**$/.test(rest) };
}

function mcpRule(name: string): Respelling | undefined {
  if (/^mcp__[^\s()]+$/.test(name)) return { replacement: name, isGuess: false };
  const [, server, tool] = /^mcp[_:./-]+([^\s_:./]+)(?:[_:./]+(\S+))?$/i.exec(name) ?? [];
  return server === undefined ? undefined : { replacement: `mcp__${server}${tool ? `__${tool}` : ''}`, isGuess: true };
}

function spell(name: string, content: string): Respelling | undefined {
  const isWhole = content === '' || content === '*';
  if (/^mcp$/i.test(name) && !isWhole) return mcpRule(`mcp:${content}`);
  if (/^mcp/i.test(name)) {
    const rule = mcpRule(name);
    return rule && { ...rule, isGuess: rule.isGuess || !isWhole };
  }
  const found = guessTool(name);
  if (!found) return undefined;
  const { tool, isGuess } = found;
  if (isWhole) return { replacement: tool, isGuess };
  if (tool === 'WebFetch') {
    const address = hostIn(content);
    return address && { replacement: `WebFetch(domain:${address.host})`, isGuess: isGuess || address.isWider };
  }
  const argument = tool === 'Skill' ? content.replace(/^\//, '') : content;
  return { replacement: `${PATH_TOOLS[tool] ?? tool}(${argument})`, isGuess };
}

/** Splits `Tool(x)`, and also `Tool (x`, `Tool[x]`, `Tool: x` and `Tool x`. */
function split(text: string): { name: string; content: string; isGuess: boolean } | undefined {
  const [, name, rest = ''] = /^(mcp[^\s(]*|[\w-]+)\s*(.*)$/is.exec(text) ?? [];
  if (name === undefined) return undefined;
  if (!rest.startsWith('(')) {
    const content = /^[[{<](.*)[\]}>]$/s.exec(rest)?.[1] ?? rest.replace(/^[:=]\s*/, '').replace(/^([^(]*)\)$/, '$1');
    return { name, content, isGuess: rest !== '' };
  }
  const inner = rest.slice(1);
  if (inner.endsWith(')'))
    return { name, content: inner.slice(0, -1).replace(/\\+$/, ''), isGuess: inner === ')' || inner.endsWith('\\)') };
  if (inner.split(')').length <= inner.split('(').length) return { name, content: inner, isGuess: false };
  const close = inner.lastIndexOf(')');
  const [content, after] = [inner.slice(0, close), inner.slice(close + 1)];
  return { name, content: /^[: ]?\*$/.test(after) ? content + after : content, isGuess: !/^[,;]$/.test(after) };
}

/** The nearest valid spelling: `bash: git push` becomes `Bash(git push)`. */
function respell(text: string, verdict: Verdict): Respelling | undefined {
  const parts = split(text.trim());
  const spelt = parts && spell(parts.name, parts.content);
  if (!parts || !spelt || spelt.replacement === text || parseRule(spelt.replacement, verdict).flaw) return undefined;
  // A string with several rules cannot be corrected to a single one.
  if (/\)\s*,\s*[A-Z]\w+\(/.test(text)) return undefined;
  return { replacement: spelt.replacement, isGuess: parts.isGuess || spelt.isGuess };
}

interface Diagnosis extends Partial<Respelling> {
  /** Why the rule has no effect, as the start of a sentence. */
  readonly cause: string;
  /** The help where there is no replacement. */
  readonly help?: string;
  /** The rule was never meant to have an effect, as with a comment. */
  readonly isHarmless?: boolean;
}

const EFFECTS = { deny: 'refuses nothing', ask: 'asks about nothing', allow: 'allows nothing' } as const;

/** The finding for a rule that has no effect. Its severity depends on what is lost. */
function deadRuleFinding(session: ClaudeSession, rule: ClaudeRule, diagnosis: Diagnosis): Finding {
  const { cause, replacement, isGuess, help = 'remove it', isHarmless } = diagnosis;
  const message = `${cause}, so this rule ${EFFECTS[rule.verdict]}`;
  const common = { ...about(rule), message } as const;
  if (isHarmless) return { ...common, severity: 'info', help, replacement: [], isRisky: isGuess };
  const severity = rule.verdict === 'allow' ? 'warning' : 'error';
  if (replacement === undefined) return { ...common, severity, help };
  const fixed = withReplaced(session, rule, [replacement]);
  const comparisons = compareInEveryMode(session, fixed);
  if (comparisons.every(isSame)) {
    const label = `${replacement} would add nothing to the other rules`;
    return { ...common, severity: 'info', label, help: 'remove it', replacement: [], isRisky: isGuess };
  }
  return {
    ...common,
    severity,
    help: `use ${quoted([replacement])}`,
    witness:
      rule.verdict === 'allow'
        ? comparisons.flatMap(({ witnesses }) => witnesses)[0]?.call
        : newlyRestrictedCall(session, fixed),
    replacement: [replacement],
    isRisky: isGuess,
  };
}

function* deadRules(written: ClaudeSession, diagnose: (rule: ClaudeRule) => Diagnosis | undefined): Generator<Finding> {
  const session = asIfLoaded(written);
  for (const rule of writtenRules(session)) {
    const diagnosis = hasReliableTree(rule.file as ClaudeFile) && diagnose(rule);
    if (diagnosis) yield deadRuleFinding(session, rule, diagnosis);
  }
}

const SHAPE = 'write one rule a string, as Tool or Tool(pattern): "Bash(git push *)", "Read(.env)"';
const CAUSES: Record<RuleFlaw, string> = {
  empty: 'Claude Code skips an empty string',
  unclosed: 'Claude Code skips a rule whose parenthesis is not closed',
  'trailing-text': 'Claude Code skips a rule with text after its closing parenthesis',
  'empty-parentheses': 'Claude Code skips a rule with empty parentheses',
  'mcp-argument': 'Claude Code skips an MCP rule that has parentheses',
  'allow-wildcard': 'Claude Code takes a star in an allowed name only after mcp__server__',
};

function diagnoseSyntax(rule: ClaudeRule): Diagnosis | undefined {
  const { text, tool, flaw, verdict } = rule;
  const dead = (cause: string, help = SHAPE): Diagnosis => ({ cause, help, ...respell(text, verdict) });
  if (flaw === 'empty') return { cause: CAUSES.empty, isHarmless: true };
  if (/^\s*(#|\/\/\s|\/\*\s|[-=]{2}|_+comment)/i.test(text))
    return { cause: 'Claude Code takes this comment for the name of a tool', isHarmless: true, isGuess: true };
  if (flaw === 'allow-wildcard')
    return { cause: CAUSES[flaw], help: 'name each tool, or each MCP server as "mcp__server__*"' };
  // To drop the parentheses would allow far more than was written.
  if (verdict === 'allow' && flaw === 'empty-parentheses') return { cause: CAUSES[flaw], help: SHAPE };
  if (verdict === 'allow' && flaw === 'mcp-argument' && rule.content)
    return { cause: CAUSES[flaw], help: 'allow a whole tool, as "mcp__server__tool", or remove it' };
  if (flaw) return dead(CAUSES[flaw]);
  const parameter = tool === 'Bash' && PARAMETER_NAME.exec(rule.content ?? '');
  if (parameter) {
    const cause = `Claude Code takes no "${parameter[1]}:" before a pattern`;
    return { cause, help: SHAPE, ...spell(tool, parameter.input.slice(parameter[0].length)) };
  }
  if (tool === 'WebFetch' && rule.content !== undefined && !hostGlob(rule)) {
    const cause = 'Claude Code matches WebFetch only by "domain:" and a host, with no scheme, port or path';
    return dead(cause, 'write it as "WebFetch(domain:example.com)"');
  }
  if (/^[\w*-]+$/.test(tool) || /^mcp__\S+$/.test(tool)) return undefined;
  return dead(`Claude Code takes ${tool === '' ? 'an empty text' : JSON.stringify(tool)} for the name of a tool`);
}

function* nonStrings(file: ClaudeFile): Generator<Finding> {
  for (const verdict of VERDICTS) {
    for (const item of itemsOf(nodeAt(file.tree, ['permissions', verdict]))) {
      if (item.type === 'string') continue;
      yield {
        severity: item.type === 'null' ? 'info' : verdict === 'allow' ? 'warning' : 'error',
        place: { file, range: rangeOf(item) },
        message: `Claude Code skips this entry of permissions.${verdict}, since it is not a string`,
        help: SHAPE,
      };
    }
  }
}

export const malformedRule: AgentCheck<ClaudeSettings> = {
  id: 'malformed-rule',
  explanation:
    'Claude Code skips such a rule and keeps the rest of the file. A deny or ask is an error, an allow a warning, and one that another rule makes up for is only untidy.',
  example: exampleWith({ deny: ['Bash(git push *'] }),
  *run(session) {
    yield* deadRules(session, diagnoseSyntax);
    for (const file of ownFiles(session).filter(hasReliableTree)) yield* nonStrings(file);
  },
};

/** Which MCP servers a person has is not known, so any name that could be one of their tools counts. */
function namesATool(name: string): boolean {
  if (name.startsWith('mcp__') || TOOLS.includes(name)) return true;
  const star = name.indexOf('*');
  if (star < 0) return false;
  return 'mcp__'.startsWith(name.slice(0, star)) || TOOLS.some((tool) => matchesWildcard(starPattern(name), tool));
}

function diagnoseTool({ text, tool, content, verdict, flaw }: ClaudeRule): Diagnosis | undefined {
  // MultiEdit(path) is left to write-rule.
  if (flaw || namesATool(tool) || (tool === 'MultiEdit' && content !== undefined)) return undefined;
  const spelling = respell(text, verdict);
  if (!RETIRED_TOOLS.includes(tool)) {
    const help = 'name a tool such as Bash, Edit, Read or WebFetch, or an MCP tool as mcp__server__tool';
    return { cause: `Claude Code has no tool "${tool}"`, help, ...spelling };
  }
  const cause = `Claude Code no longer has the tool ${tool}`;
  // A rule for a retired tool is harmless, unless it restricted a path or command that another tool now reaches.
  return spelling && verdict !== 'allow' && content !== undefined
    ? { cause, ...spelling }
    : { cause, isHarmless: true, isGuess: verdict !== 'allow' };
}

export const unknownTool: AgentCheck<ClaudeSettings> = {
  id: 'unknown-tool',
  stage: 'text',
  summary: 'a rule for a tool that the agent does not have',
  explanation:
    'Tool names are matched exactly, letter case included, so the rule binds nothing. A deny or ask is an error and an allow a warning. A leftover for a retired tool is only untidy, unless it was to protect a path or a command.',
  example: exampleWith({ deny: ['Shell(git push *)'] }),
  run: (session) => deadRules(session, diagnoseTool),
};
