import { hostGlob } from '../../agents/claude/decide/tools.ts';
import { respell } from '../../agents/claude/respell.ts';
import type { ClaudeFile } from '../../agents/claude/settings/file.ts';
import type { ClaudeRule, RuleFlaw } from '../../agents/claude/settings/rule.ts';
import { VERDICTS } from '../../model/verdict.ts';
import { itemsOf, nodeAt, rangeOf } from '../../util/json-tree.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { isLegible, legibleFiles } from '../claude-files.ts';
import { writtenRules } from '../claude-rules.ts';
import { malformedCodexRules } from '../codex/rules-faults.ts';
import { type Diagnosis, deadRuleFinding } from '../dead-rule.ts';
import type { Project } from '../project.ts';

const SHAPE = 'write one rule a string, as Tool or Tool(pattern): "Bash(git push *)", "Read(.env)"';

const CAUSES: Record<RuleFlaw, string> = {
  empty: 'Claude Code skips an empty string',
  unclosed: 'Claude Code skips a rule whose parenthesis is not closed',
  'trailing-text': 'Claude Code skips a rule with text after its closing parenthesis',
  'empty-parentheses': 'Claude Code skips a rule with empty parentheses',
  'mcp-argument': 'Claude Code skips an MCP rule that has parentheses',
  'allow-wildcard': 'Claude Code takes a star in an allowed name only after mcp__server__',
};

function diagnose(rule: ClaudeRule): Diagnosis | undefined {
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
        agent: 'claude',
        severity: item.type === 'null' ? 'info' : verdict === 'allow' ? 'warning' : 'error',
        place: { file, range: rangeOf(item) },
        message: `Claude Code skips this entry of permissions.${verdict}, since it is not a string`,
        help: SHAPE,
      };
    }
  }
}

function* claudeFindings(project: Project): Generator<Finding> {
  for (const { subject, rule } of writtenRules(project)) {
    const diagnosis = isLegible(rule.file as ClaudeFile) && diagnose(rule);
    if (diagnosis) yield deadRuleFinding(subject, rule, diagnosis);
  }
  for (const { file } of legibleFiles(project)) yield* nonStrings(file);
}

export const malformedRule: Check = {
  id: 'malformed-rule',
  stage: 'text',
  summary: 'a rule that the agent cannot read',
  explanation:
    'Claude Code skips such a rule and keeps the rest of the file. A deny or ask is an error, an allow a warning, and one that another rule makes up for is only untidy. In Codex one bad argument, unknown name or failing example drops every rule of every `.rules` file, which is always an error. Starlark that `perms` does not analyse, such as a function, is info.',
  example: claudeExample({ deny: ['Bash(git push *'] }),
  run: (project) => [...claudeFindings(project), ...malformedCodexRules(project)],
};
