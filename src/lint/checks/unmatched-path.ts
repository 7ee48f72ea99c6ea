import { splitAnchor } from '../../agents/claude/paths/anchor.ts';
import { isNegation } from '../../agents/claude/paths/match.ts';
import { words } from '../../catalog/names.ts';
import type { TreeNode } from '../../core/file-tree.ts';
import { nameOf } from '../../core/paths.ts';
import { editDistance } from '../../core/spelling.ts';
import { foldCase } from '../../core/wildcard.ts';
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
import { isGenerated } from '../fix.ts';

/** People name these before they exist, and they are spelt right however close a neighbour is. */
const USUAL_NAMES = words(`
  .env .envrc .venv .npmrc .nvmrc .netrc .yarnrc .pypirc .secrets secrets credentials certs keys .git .github .gitlab
  .vscode .claude .codex .next .nuxt build dist vendor target coverage node_modules`);

/** Whether one name looks like a slip for the other, and not like another word or another version. */
function isSlip(written: string, real: string): boolean {
  if (written.normalize() === real.normalize()) return true;
  const withoutDigits = (name: string): string => name.replace(/\d+/g, '');
  if (USUAL_NAMES.includes(written) || written.startsWith('.env.') || withoutDigits(written) === withoutDigits(real)) {
    return false;
  }
  const stem = (name: string): string => name.replace(/(?<=.)\.\w+$/, '');
  const length = Math.min(stem(written).length, stem(real).length);
  const distance = editDistance(written, real, length >= 9 ? 2 : 1);
  if (distance === Infinity) return false;
  if (length >= 6 || stem(written) === stem(real)) return true;
  // Short words lie close together, so only a swap or a letter more or less counts.
  const letters = (name: string): string => [...name].sort().join('');
  return length >= 3 && (written.length === real.length ? letters(written) === letters(real) : written[0] === real[0]);
}

/** The pattern with each plain name that is missing replaced by its near neighbour, if all have one. */
function corrected(pattern: string, start: TreeNode<unknown> | undefined): string | undefined {
  const steps = pattern.split('/');
  let node = start;
  for (const [index, step] of steps.entries()) {
    if (step === '') continue;
    if (/[*?[\\]/.test(step)) break;
    const name = foldCase(step);
    const exact = node?.children.get(name);
    node = exact ?? [...(node?.children ?? [])].find(([real]) => isSlip(name, real))?.[1];
    if (!node) return undefined;
    if (!exact) steps[index] = nameOf(node.path).replace(/[[\]*]/g, '\\$&');
  }
  return steps.join('/') === pattern ? undefined : steps.join('/');
}

export const unmatchedPath: Check = {
  id: 'unmatched-path',
  stage: 'text',
  summary: 'a path that matches nothing, and nearly matches something',
  explanation:
    'A rule for something that is not there yet is fine, so only a near miss of a real path is reported, and only while no other rule does the job for that path. An error in a deny or an ask, and a warning in an allow.',
  example: claudeExample({ deny: ['Edit(/src/paymnets/**)'] }, { 'src/payments/charge.ts': '' }),
  async run(project): Promise<Finding[]> {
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
  },
};
