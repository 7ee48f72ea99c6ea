// What git may do in the sandbox.
import type { Loss } from '../../../model/agent.ts';
import type { Policy } from '../../../model/policy.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { resolvePath } from '../../../util/paths.ts';
import type { Grant } from './grants.ts';
import { hiddenMatcher } from './hidden.ts';

/**
 * `.git/commondir` cannot be listed: Codex mounts an empty file on a missing path, and git refuses an empty one. Other
 * paths that are often missing, such as `.git/modules`, are left out because such a mount can fail as Codex starts.
 */
const OPEN_GIT: readonly Grant[] = [
  { path: '.git', access: 'write', reason: { origin: 'build', evidence: '"openGit" is set in the config' } },
  { path: '.git/config', access: 'read', reason: { origin: 'build', evidence: 'it can point git at other hooks' } },
  { path: '.git/hooks', access: 'read', reason: { origin: 'build', evidence: 'git hooks' } },
];

const SHUT: Loss = {
  message:
    'Git cannot write .git, so each branch and commit asks. `"openGit": true` in the config lifts that, but lets scripts change history and run code through your git',
  paths: [],
};
const OPEN: Loss = {
  message:
    '"openGit" lets any script that Codex runs destroy local history. It can also make your own next git command run its code outside the sandbox, through .git/commondir, although .git/hooks and .git/config stay read-only. On Linux, Codex will not start in a linked worktree',
  paths: [],
};
const LINKED: Loss = {
  message: 'Here .git is a file, so with "openGit" Codex will not start on Linux. Use a full clone, or remove that key',
  paths: [],
  isGrave: true,
};

export function gitGrants({ isGitOpen, paths }: Policy, tree: Snapshot): { grants: readonly Grant[]; losses: Loss[] } {
  const losses = [isGitOpen ? OPEN : SHUT];
  if (isGitOpen && tree.kindOf(resolvePath(tree.root, '.git')) === 'file') losses.push(LINKED);
  const hidden = tree.files.filter(hiddenMatcher(paths));
  if (hidden.length > 0) {
    const message =
      '`git diff` and `git add -A` fail on a hidden file that git does not ignore. Untrack and ignore these, or run `git update-index --assume-unchanged` on them';
    losses.push({ message, paths: hidden });
  }
  return { grants: isGitOpen ? OPEN_GIT : [], losses };
}
