// Asks `decide` what a script could do under the settings that are about to be written.
import { openToNewFiles, sandboxGaps } from '../../agents/claude/compile/sandbox-gaps.ts';
import { claude } from '../../agents/claude/index.ts';
import { settingValue } from '../../agents/claude/settings/index.ts';
import type { Policy } from '../../model/policy.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { parentOf, resolvePath } from '../../util/paths.ts';
import { count, sample } from '../../util/words.ts';
import type { Generated } from './generate.ts';
import type { Request } from './request.ts';
import type { InitResult } from './types.ts';

/** `after` has the unwritten settings on top. */
export async function sandboxSummary(
  { workspace: { context }, teamLock, warnings }: Request,
  after: Snapshot,
  policy: Policy,
  generated: readonly Generated[],
): Promise<Pick<InitResult, 'sandbox' | 'sandboxGaps'>> {
  const ours = generated.find(({ agent }) => agent.id === 'claude');
  if (!ours) {
    if (policy.isSandboxed) warnings.push("--sandbox is for Claude Code. Codex's profile already holds its scripts.");
    return {};
  }
  const settings = await claude.read(after, context, ['project', 'local']);
  // One person's run also meets what the team's run wrote.
  const entries = [...ours.merged.owned, ...(teamLock?.entries ?? [])];
  const texts = new Set(entries.flatMap((entry) => (entry.kind === 'rule' ? entry.text : [])));
  const gaps = policy.isSandboxed
    ? sandboxGaps(await claude.read(after, context, ['user', 'project', 'local']), texts, ours.wanted)
    : undefined;
  warnings.push(...(gaps ?? []));
  if (settingValue(settings, ['sandbox', 'enabled']) !== true) return { sandboxGaps: gaps };

  const canWrite = (target: string): boolean => {
    const { verdict, certain } = claude.decide(settings, { kind: 'script', target }, context);
    return verdict === 'allow' && certain;
  };
  const writable = [...ours.actual].flatMap(([path, { verdict, rule }]) => {
    if (verdict !== 'deny' || !rule) return [];
    const target = resolvePath(after.root, path);
    // The sandbox closes what a link leads to. The link itself can be replaced, unless its folder is closed.
    const isLink = after.realPath(target) !== target;
    return canWrite(target) || (isLink && canWrite(parentOf(target))) ? [path] : [];
  });
  if (policy.isSandboxed && writable.length > 0)
    warnings.push(`A sandboxed script can still write ${count(writable.length, 'denied file')}: ${sample(writable)}.`);
  const autoAllow = settingValue(settings, ['sandbox', 'autoAllowBashIfSandboxed']) === true;
  return { sandbox: { autoAllow, writable, openToNewFiles: openToNewFiles(settings) }, sandboxGaps: gaps };
}
