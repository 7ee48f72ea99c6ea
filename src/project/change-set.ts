// Every file that perms changes in a repository is written here, so that a crash or a race loses nothing.
import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { realInside, type Snapshot } from '../model/snapshot.ts';
import { PermsError } from '../util/errors.ts';
import { foldersAbove, parentOf, resolvePath } from '../util/paths.ts';
import { lineEndOf } from '../util/source-file.ts';
import { isSameLock } from './lock.ts';
import { removeTempFiles, writeWhole } from './write-whole.ts';

export interface FileChange {
  /** From the repository's root. */
  readonly path: string;
  /** Undefined where there is no file. */
  readonly before: string | undefined;
  readonly after: string | undefined;
}

/** Each file is replaced whole or not at all, and nothing is written unless all of it can be. */
export class ChangeSet {
  readonly changes: readonly FileChange[];
  private readonly snapshot: Snapshot;
  private readonly steps: readonly Omit<FileChange, 'before'>[];

  private constructor(snapshot: Snapshot, changes: FileChange[], steps: Omit<FileChange, 'before'>[]) {
    for (const { path } of steps) {
      refuseOutsideRepository(snapshot, path);
      refuseObstacle(snapshot, path);
    }
    this.snapshot = snapshot;
    this.changes = changes;
    this.steps = steps;
  }

  /**
   * With a lock, the order is: a lock that knows the old entries and the new, the other files, the final lock.
   * A crash at any point then leaves no rule that the next run would take for a person's.
   */
  static async of(
    snapshot: Snapshot,
    texts: ReadonlyMap<string, string | undefined>,
    lock?: { path: string; interim: string; final: string | undefined },
  ): Promise<ChangeSet> {
    const changed = async (path: string, after: string | undefined): Promise<FileChange[]> => {
      const before = await snapshot.read(path);
      return before === after ? [] : [{ path, before, after }];
    };
    const targets = (await Promise.all([...texts].map(([path, after]) => changed(path, after)))).flat();
    if (!lock) return new ChangeSet(snapshot, targets, targets);
    const old = await snapshot.read(lock.path);
    const final = lock.final && (old && isSameLock(old, lock.final) ? old : inStyleOf(old, lock.final));
    const changes = [...targets, ...(await changed(lock.path, final))];
    // The config goes first, so that a plain rerun after a crash finishes what the flags began.
    const rank = ({ path }: FileChange): number => Number(parentOf(path) !== parentOf(lock.path));
    const ordered = [
      { path: lock.path, after: inStyleOf(old, lock.interim) },
      ...targets.toSorted((a, b) => rank(a) - rank(b)),
      { path: lock.path, after: final },
    ];
    return new ChangeSet(snapshot, changes, targets.length > 0 ? ordered : changes);
  }

  apply(): void {
    const { root } = this.snapshot;
    for (const change of this.changes) refuseChangedFile(resolvePath(root, change.path), change);
    for (const { path, after } of this.steps) {
      try {
        if (after === undefined) removeFile(this.snapshot, path);
        else writeWhole(this.snapshot.realPath(resolvePath(root, path)), after);
      } catch (error) {
        const cause = error instanceof Error ? error.message : String(error);
        throw new PermsError(
          `cannot write ${path}: ${cause}`,
          'no file is half written; mend the cause and run the command again',
        );
      }
    }
  }
}

/** Removes what a killed run left beside these files, and the folders that are then empty. */
export function removeDrafts(snapshot: Snapshot, paths: readonly string[]): void {
  for (const path of paths) {
    const location = snapshot.realPath(resolvePath(snapshot.root, path));
    if (
      !realInside(snapshot, path) ||
      snapshot.kindOf(parentOf(location)) !== 'folder' ||
      !existsSync(parentOf(location))
    )
      continue;
    if (removeTempFiles(location) && !existsSync(location)) removeFile(snapshot, path);
  }
}

/** The text with the old file's byte-order mark and line ends, so that a checkout on Windows is no change. */
function inStyleOf(old: string | undefined, text: string): string {
  return (old?.startsWith('\uFEFF') ? '\uFEFF' : '') + text.replaceAll('\n', lineEndOf(old ?? ''));
}

function refuseObstacle({ root, kindOf }: Snapshot, path: string): void {
  const file = foldersAbove(path).find((folder) => kindOf(resolvePath(root, folder)) === 'file');
  if (file === undefined && kindOf(resolvePath(root, path)) !== 'folder') return;
  throw new PermsError(
    `cannot write ${path}: ${file === undefined ? 'it is a folder' : `${file} is a file, not a folder`}`,
    'nothing was written; move it away and try again',
  );
}

function refuseOutsideRepository(snapshot: Snapshot, path: string): void {
  const real = realInside(snapshot, path);
  if (!real || /(^|\/)\.git(\/|$)/i.test(real)) {
    throw new PermsError(
      `will not write ${path}, which leads out of the repository's files`,
      'replace the link with a file or folder',
    );
  }
}

/** Bytes that differ from the text that was read were changed meanwhile, or were never UTF-8. */
function refuseChangedFile(location: string, { path, before }: FileChange): void {
  const bytes = existsSync(location) ? readFileSync(location) : undefined;
  if (before === undefined ? !bytes : bytes?.equals(Buffer.from(before))) return;
  throw bytes?.toString() === before
    ? new PermsError(`${path} is not UTF-8, so rewriting it would damage it`, 'save it as UTF-8 and try again')
    : new PermsError(`${path} changed while perms was running`, 'nothing was written; run the command again');
}

/** Also removes the folders that become empty, unless the path goes through a symlink, which a person made. */
function removeFile({ root, realPath }: Snapshot, path: string): void {
  const location = resolvePath(root, path);
  removeTempFiles(realPath(location));
  rmSync(realPath(location), { force: true });
  if (realPath(location) !== location) return;
  for (const folder of foldersAbove(path)
    .reverse()
    .map((each) => resolvePath(root, each))) {
    if (readdirSync(folder).length > 0) return;
    rmdirSync(folder);
  }
}
