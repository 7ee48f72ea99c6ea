import type { Origin } from '../model/api.d.ts';
import type { PathEntry, PathPattern } from '../model/policy.ts';
import type { Verdict } from '../model/verdict.ts';

export function editEntry(verdict: Verdict, origin: Origin, pattern: PathPattern, evidence: string): PathEntry {
  return { access: 'edit', verdict, pattern, reason: { origin, evidence } };
}

/** Denied in every repository, whether they exist or not. No pin lifts them. */
export const ALWAYS_DENIED: readonly PathEntry[] = [
  editEntry('deny', 'deploy', '.github/workflows/**', 'GitHub Actions'),
  editEntry('deny', 'guard', '.perms/**', "the team's policy"),
  editEntry('deny', 'guard', '.claude/settings.json', "Claude Code's permissions"),
  editEntry('deny', 'guard', '.claude/settings.local.json', "Claude Code's permissions"),
  editEntry('deny', 'guard', '.codex/**', "Codex's permissions"),
];
