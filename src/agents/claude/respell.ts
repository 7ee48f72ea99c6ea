// The nearest valid spelling of a rule that binds nothing.
import type { Verdict } from '../../model/verdict.ts';
import { parseRule } from './settings/rule.ts';
import { toolMeantBy } from './settings/tools.ts';

export interface Respelling {
  readonly meant: string;
  readonly isGuess: boolean;
}

/** Paths bind only under Edit and Read. */
const PATH_TOOLS: Record<string, string> = { Write: 'Edit', NotebookEdit: 'Edit', Glob: 'Read' };

/** The host in what was written for WebFetch, and whether it named only a part of that host. */
function hostIn(content: string): { host: string; isWider: boolean } | undefined {
  const address = content
    .trim()
    .replace(/^(?:domain|host|url) *[:=] */i, '')
    .replace(/^[a-z*]+:\/\//i, '');
  const [, host, rest = ''] = /^([\w*-]+(?:\.[\w*-]+)*)([:/?#]\S*)?$/.exec(address) ?? [];
  return host === undefined ? undefined : { host, isWider: !/^[:/]?\**$/.test(rest) };
}

function mcpRule(name: string): Respelling | undefined {
  if (/^mcp__[^\s()]+$/.test(name)) return { meant: name, isGuess: false };
  const [, server, tool] = /^mcp[_:./-]+([^\s_:./]+)(?:[_:./]+(\S+))?$/i.exec(name) ?? [];
  return server === undefined ? undefined : { meant: `mcp__${server}${tool ? `__${tool}` : ''}`, isGuess: true };
}

function spell(name: string, content: string): Respelling | undefined {
  const isWhole = content === '' || content === '*';
  if (/^mcp$/i.test(name) && !isWhole) return mcpRule(`mcp:${content}`);
  if (/^mcp/i.test(name)) {
    const rule = mcpRule(name);
    return rule && { ...rule, isGuess: rule.isGuess || !isWhole };
  }
  const found = toolMeantBy(name);
  if (!found) return undefined;
  const { tool, isGuess } = found;
  if (isWhole) return { meant: tool, isGuess };
  if (tool === 'WebFetch') {
    const address = hostIn(content);
    return address && { meant: `WebFetch(domain:${address.host})`, isGuess: isGuess || address.isWider };
  }
  const argument = tool === 'Skill' ? content.replace(/^\//, '') : content;
  return { meant: `${PATH_TOOLS[tool] ?? tool}(${argument})`, isGuess };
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

export function respell(text: string, verdict: Verdict): Respelling | undefined {
  const parts = split(text.trim());
  const spelt = parts && spell(parts.name, parts.content);
  if (!parts || !spelt || spelt.meant === text || parseRule(spelt.meant, verdict).flaw) return undefined;
  // Several rules in one string have no one spelling.
  if (/\)\s*,\s*[A-Z]\w+\(/.test(text)) return undefined;
  return { meant: spelt.meant, isGuess: parts.isGuess || spelt.isGuess };
}
