// Which folders in a log are this repository.

import { diskKind, realFolder } from '../repo/disk.ts';
import { git } from '../repo/git.ts';
import { isInside, nameOf, parentOf } from '../util/paths.ts';

/** Claude Code makes worktrees here, and removes them when the work is done. */
const AGENT_WORKTREE = /^\/\.claude\/worktrees\/[^/]+/;

/** The main worktree comes first. */
export async function worktreesOf(root: string): Promise<string[]> {
  const lines = (await git(root, ['worktree', 'list', '--porcelain'])).matchAll(/^worktree (.+)$/gm);
  return [...new Set([...[...lines].map(([, path = '']) => realFolder(path)), root])];
}

/** What a clone of the repository would be called. */
export async function cloneNames(root: string, worktrees: readonly string[]): Promise<Set<string>> {
  const urls = (await git(root, ['config', '--get-regexp', '^remote\\..*\\.url$'])).split('\n');
  const remotes = urls.flatMap((line) => /([^/:\\ ]+?)(?:\.git)?\/?$/.exec(line)?.[1] ?? []);
  return new Set([nameOf(worktrees[0] ?? root), ...remotes]);
}

/** The innermost of the checkouts that holds a path. */
export function checkoutOf(checkouts: readonly string[], path: string): string | undefined {
  const [checkout] = checkouts.filter((each) => isInside(each, path)).sort((a, b) => b.length - a.length);
  return checkout && checkout + (AGENT_WORKTREE.exec(path.slice(checkout.length))?.[0] ?? '');
}

/** The same on this machine, where a repository nested in a worktree is another one. */
export function worktreeOf(worktrees: readonly string[], folder: string): string | undefined {
  const worktree = checkoutOf(worktrees, folder);
  for (let inner = folder; worktree && inner.length > worktree.length; inner = parentOf(inner)) {
    if (diskKind(`${inner}/.git`)) return undefined;
  }
  return worktree;
}

/** The innermost, since GitHub Actions checks out into `work/NAME/NAME`. */
export function namedCheckout(names: ReadonlySet<string>, folder: string): string | undefined {
  for (let outer = folder; outer !== ''; outer = parentOf(outer)) {
    if (names.has(nameOf(outer))) return checkoutOf([outer], folder);
  }
  return undefined;
}
