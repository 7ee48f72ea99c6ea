import { isSettingsPath } from '../../agents/index.ts';
import type { StagedMoves } from '../../lint/project.ts';
import type { FindingJson, LintOptions, LintResult } from '../../model/api.d.ts';
import { resolveCommit } from '../../repo/git.ts';
import { mergeBase, requireCommit } from '../../repo/refs.ts';
import { movesBetween } from '../../repo/renames.ts';
import { commitTree, stagedTree } from '../../repo/stored-tree.ts';
import { workingTreeWithIgnored } from '../../repo/working-tree.ts';
import { PermsError } from '../../util/errors.ts';
import { count } from '../../util/words.ts';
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

/** Stays the same when lines move. A finding that becomes graver, or names other files, is a new one. */
function identityOf({ check, severity, file, rule, message }: FindingJson): string {
  return JSON.stringify([check, severity, file, rule ?? message.replace(/:\d+/g, '')]);
}

export async function lint(options: LintOptions = {}): Promise<LintResult> {
  refuseConflicts(options);
  const place = await findFolders(options);
  const open = options.staged ? stagedTree : workingTreeWithIgnored;
  // The checks load while git lists the files. simple-git starts git only after a few promises, so they wait for that.
  const [snapshot, moves, { lintWorkspace }] = await Promise.all([
    open(place.root, isSettingsPath),
    options.staged ? stagedMoves(place.root) : undefined,
    new Promise(setImmediate).then(() => import('./workspace.ts')),
  ]);
  const result = await lintWorkspace(workspaceAt(place, snapshot), options, moves);
  if (options.base === undefined) return result;
  const { commit } = await mergeBase(place.root, options.base, await requireCommit(place.root, 'HEAD'));
  const earlier = await lintWorkspace(workspaceAt(place, await commitTree(place.root, commit, isSettingsPath)), {});
  const known = new Set(earlier.findings.map(identityOf));
  const findings = result.findings.filter((finding) => !known.has(identityOf(finding)));
  const left = result.findings.length - findings.length;
  const notes = left > 0 ? [`Left out: ${count(left, 'finding')} that ${options.base} has too.`] : [];
  return { ...result, findings, notes: [...result.notes, ...notes] };
}
