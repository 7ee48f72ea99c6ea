// Decides which folders and runs in a log belong to this repository.
import { AGENTS } from '../agents/index.ts';
import { loggedPath } from '../agents/shared/log-fields.ts';
import { diskKind, realFolder } from '../repo/disk.ts';
import { git } from '../repo/git.ts';
import { isInside, nameOf, parentOf } from '../util/paths.ts';
import { memoize } from './session.ts';

/** An agent removes its own worktrees when the work is done, so git no longer lists them. */
const AGENT_WORKTREE_FOLDERS = AGENTS.flatMap(({ manifest }) => manifest.worktreeFolder ?? []);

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

/** The innermost of the checkouts that contains a path. */
export function checkoutOf(checkouts: readonly string[], path: string): string | undefined {
  const [checkout] = checkouts.filter((each) => isInside(each, path)).sort((a, b) => b.length - a.length);
  if (!checkout) return checkout;
  const folder = AGENT_WORKTREE_FOLDERS.map((each) => `${checkout}/${each}/`).find((each) => path.startsWith(each));
  return folder ? folder + path.slice(folder.length).split('/')[0] : checkout;
}

/** Like `checkoutOf` for a folder on this machine, where a repository nested in a worktree can be seen and left out. */
export function worktreeOf(worktrees: readonly string[], folder: string): string | undefined {
  const worktree = checkoutOf(worktrees, folder);
  for (let inner = folder; worktree && inner.length > worktree.length; inner = parentOf(inner)) {
    if (diskKind(`${inner}/.git`)) return undefined;
  }
  return worktree;
}

/** The innermost folder with one of the names, since GitHub Actions checks out into `work/NAME/NAME`. */
function namedCheckout(names: ReadonlySet<string>, folder: string): string | undefined {
  for (let outer = folder; outer !== ''; outer = parentOf(outer)) {
    if (names.has(nameOf(outer))) return checkoutOf([outer], folder);
  }
  return undefined;
}

/** Tracks which runs took place in this repository, as their events are read. */
export class RunLocator {
  /** The checkout of each run that is ours. */
  readonly checkouts = new Map<string, string>();
  /** The folder where each of the other runs began. Such a run may still `cd` into this repository later. */
  readonly elsewhere = new Map<string, string>();
  private readonly names: ReadonlySet<string>;
  private readonly locate: (folder: string) => string | undefined;

  /** `locate` finds the checkout that contains a folder. `names` are what one on another machine may be called. */
  constructor(names: ReadonlySet<string>, locate: (folder: string) => string | undefined) {
    this.names = names;
    this.locate = memoize((folder) => locate(loggedPath(folder)));
  }

  /** Notes that a run is in a folder, and gives its checkout if it has one. */
  visit(run: string, cwd: string): string | undefined {
    // A run stays ours when the agent changes to a folder outside.
    const earlier = this.checkouts.get(run);
    // A folder's name counts only where the run begins, since a package in the repository may have the same name.
    const isNew = earlier === undefined && !this.elsewhere.has(run);
    const checkout = this.locate(cwd) ?? (isNew ? namedCheckout(this.names, loggedPath(cwd)) : earlier);
    if (checkout !== undefined) this.checkouts.set(run, checkout);
    else if (isNew) this.elsewhere.set(run, loggedPath(cwd));
    return checkout;
  }
}
