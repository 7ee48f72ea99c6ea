import { pathFault } from '../../agents/codex/settings/path-rule.ts';
import type { NameTree } from '../../patterns/file-tree.ts';
import type { Finding } from '../check.ts';
import { nameTreeOf } from '../claude-rules.ts';
import { corrected } from '../near-miss.ts';
import type { Project } from '../project.ts';
import { isRelative, missedBy, respelling, writtenEntries } from './config-files.ts';

export async function codexFindings(project: Project): Promise<Finding[]> {
  if (project.codex.length === 0) return [];
  const tree = await nameTreeOf(project);
  const findings: Finding[] = [];
  for (const { subject, rule } of writtenEntries(project)) {
    if (!isRelative(rule) || rule.file.scope === 'user') continue;
    const start = subject.folder
      .split('/')
      .filter(Boolean)
      .reduce<NameTree | undefined>((node, name) => node?.children.get(name), tree);
    const near = corrected(rule.path, start, (name) => name);
    if (near === undefined || pathFault({ ...rule, path: near })) continue;
    const missed = await missedBy(project, subject, rule, [near]);
    if (!missed.witness) continue;
    const { meant, help } = respelling(rule, [near]);
    const cause = near.toLowerCase() === rule.path.toLowerCase() ? 'letter case matters to Codex, and ' : '';
    const message = `${cause}${rule.path} matches nothing in this repository, so ${near} is not ${rule.access === 'write' ? 'writable' : 'protected'}`;
    findings.push({ ...missed, message, help, meant, isRisky: true });
  }
  return findings;
}
