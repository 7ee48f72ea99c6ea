import { isNegation } from '../../agents/claude/decide/paths.ts';
import { splitAnchor } from '../../agents/claude/settings/path-rule.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import {
  filesNamedBy,
  isPathRule,
  missedBy,
  nodeUnder,
  pathsOf,
  quoted,
  respelt,
  treeOf,
  writtenRules,
} from '../claude-rules.ts';
import { codexFindings } from '../codex/unmatched-path.ts';
import { isGenerated } from '../fix.ts';
import { corrected } from '../near-miss.ts';
import type { Project } from '../project.ts';

async function claudeFindings(project: Project): Promise<Finding[]> {
  const [tree, paths] = await Promise.all([treeOf(project), pathsOf(project)]);
  return [...writtenRules(project)].flatMap(({ subject, rule }): Finding[] => {
    if (!isPathRule(rule) || rule.file.scope === 'user' || isNegation(rule)) return [];
    const { kind, pattern } = splitAnchor(rule.content);
    if (kind === 'disk' || kind === 'home') return [];
    const near = corrected(pattern, nodeUnder(tree, subject.folder));
    if (near === undefined || isGenerated(project, rule) || filesNamedBy(rule, subject, paths).length > 0) return [];
    const meant = [respelt(rule, { content: rule.content.startsWith('./') ? `./${near}` : near })];
    const missed = missedBy(subject, rule, meant, paths);
    if (!missed.witness) return [];
    const real = near.replace(/^\//, '').replace(/(?<=\/)\*\*$/, '');
    const message = `${rule.content} matches nothing in this repository, so ${real} is not ${rule.verdict === 'allow' ? 'allowed' : 'protected'}`;
    return [{ ...missed, message, help: `did you mean ${quoted(meant)}?`, meant, isRisky: true }];
  });
}

export const unmatchedPath: Check = {
  id: 'unmatched-path',
  stage: 'text',
  summary: 'a path that matches nothing, and nearly matches something',
  explanation:
    'A rule for something that is not there yet is fine, so only a near miss of a real path is reported, and only while no other rule does the job for that path. An error in a deny or an ask, and a warning in an allow. For Codex, another letter case is a near miss too.',
  example: claudeExample({ deny: ['Edit(/src/paymnets/**)'] }, { 'src/payments/charge.ts': '' }),
  run: async (project) => [...(await claudeFindings(project)), ...(await codexFindings(project))],
};
