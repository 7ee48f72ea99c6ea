import { isSettingsPath } from '../../agents/index.ts';
import type { StagedMoves } from '../../lint/project.ts';
import type { LintOptions, LintResult } from '../../model/api.d.ts';
import { resolveCommit } from '../../repo/git.ts';
import { movesBetween } from '../../repo/renames.ts';
import { commitTree, stagedTree } from '../../repo/stored-tree.ts';
import { workingTreeWithIgnored } from '../../repo/working-tree.ts';
import { PermsError } from '../../util/errors.ts';
import { findFolders, workspaceAt } from '../shared/workspace.ts';

function refuseConflicts({ staged, user, fix, unsafeFixes, dryRun }: LintOptions): void {
  if (staged && user) throw new PermsError('--staged reads the index alone, so it cannot be combined with --user');
  if (staged && (fix || unsafeFixes))
    throw new PermsError(
      '--staged reads the index, which --fix does not change',
      'run `perms lint --fix`, then `git add`',
    );
  if (dryRun && !fix && !unsafeFixes) throw new PermsError('--dry-run shows what --fix would change', 'add --fix');
}

async function stagedMoves(root: string): Promise<StagedMoves | undefined> {
  const head = await resolveCommit(root, 'HEAD');
  if (!head) return undefined;
  const moves = await movesBetween(root, head);
  return moves.length > 0 ? { moves, before: await commitTree(root, head, isSettingsPath) } : undefined;
}

export async function lint(options: LintOptions = {}): Promise<LintResult> {
  refuseConflicts(options);
  const place = await findFolders(options);
  const open = options.staged ? stagedTree : workingTreeWithIgnored;
  // The checks load while git lists the files.
  const [snapshot, moves, { lintWorkspace }] = await Promise.all([
    open(place.root, isSettingsPath),
    options.staged ? stagedMoves(place.root) : undefined,
    import('./workspace.ts'),
  ]);
  return lintWorkspace(workspaceAt(place, snapshot), options, moves);
}
