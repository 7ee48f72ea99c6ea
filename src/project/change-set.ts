import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { PermsError } from '../core/errors.ts';
import { foldersAbove, relativeInside, resolvePath } from '../core/paths.ts';
import type { Snapshot } from '../core/snapshot.ts';

export interface FileChange {
  /** From the repository's root. */
  readonly path: string;
  /** Undefined where there is no file. */
  readonly before: string | undefined;
  readonly after: string | undefined;
}

/** The one writer. Each file is replaced whole or not at all, and nothing is written unless all of it can be. */
export class ChangeSet {
  readonly changes: readonly FileChange[];
  private readonly snapshot: Snapshot;
  private readonly steps: readonly Omit<FileChange, 'before'>[];

  private constructor(snapshot: Snapshot, changes: FileChange[], steps: Omit<FileChange, 'before'>[]) {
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
    const changes = lock ? [...targets, ...(await changed(lock.path, lock.final))] : targets;
    const isStaged = lock && targets.length > 0;
    const steps = isStaged
      ? [{ path: lock.path, after: lock.interim }, ...targets, { path: lock.path, after: lock.final }]
      : changes;
    for (const { path } of steps) refuseEscape(snapshot, path);
    return new ChangeSet(snapshot, changes, steps);
  }

  apply(): void {
    const { root } = this.snapshot;
    for (const change of this.changes) refuseStale(resolvePath(root, change.path), change);
    for (const { path, after } of this.steps) {
      try {
        if (after === undefined) removeFile(root, path);
        else writeFile(this.snapshot.realPath(resolvePath(root, path)), after);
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

function refuseEscape({ root, realPath }: Snapshot, path: string): void {
  const real = relativeInside(root, realPath(resolvePath(root, path)));
  if (!real || /(^|\/)\.git(\/|$)/i.test(real)) {
    throw new PermsError(
      `will not write ${path}, which leads out of the repository's files`,
      'replace the link with a file or folder',
    );
  }
}

/** Bytes that differ from the text that was read were changed meanwhile, or were never UTF-8. */
function refuseStale(location: string, { path, before }: FileChange): void {
  const bytes = existsSync(location) ? readFileSync(location) : undefined;
  if (before === undefined ? !bytes : bytes?.equals(Buffer.from(before))) return;
  throw bytes?.toString() === before
    ? new PermsError(`${path} is not UTF-8, so rewriting it would damage it`, 'save it as UTF-8 and try again')
    : new PermsError(`${path} changed while perms was running`, 'nothing was written; run the command again');
}

function writeFile(location: string, text: string): void {
  mkdirSync(resolvePath(location, '..'), { recursive: true });
  writeFileAtomic.sync(location, text);
}

function removeFile(root: string, path: string): void {
  rmSync(resolvePath(root, path), { force: true });
  for (const folder of foldersAbove(path)
    .reverse()
    .map((each) => resolvePath(root, each))) {
    if (readdirSync(folder).length > 0) return;
    rmdirSync(folder);
  }
}
