import type { ChangedFile } from '../model/api.d.ts';
import { compareText } from '../util/collections.ts';
import { gitFields, renameOption, unfilteredFields } from './git.ts';

const STATUSES = { A: 'added', D: 'deleted', R: 'renamed' } as const;

/** What differs between two commits. Without `head`, between one and the tracked files on disk. */
export async function changedFiles(root: string, base: string, head: string | undefined): Promise<ChangedFile[]> {
  // Without this, `.gitmodules` could hide a moved submodule.
  const options = ['-z', '--name-status', '--ignore-submodules=dirty', await renameOption(root)];
  const fields = await (head
    ? gitFields(root, ['diff', ...options, base, head, '--'])
    : unfilteredFields(root, ['diff', ...options, base, '--']));
  const files = new Map<string, ChangedFile>();
  for (let at = 0; at < fields.length; ) {
    const status = STATUSES[fields[at++]?.[0] as keyof typeof STATUSES] ?? 'modified';
    const oldPath = status === 'renamed' ? fields[at++] : undefined;
    const path = fields[at++] ?? '';
    files.set(path, { path, status, oldPath });
  }
  return [...files.values()];
}

/** Adds the untracked files, and sorts. One that git took for deleted has only left the index. */
export function withUntracked(changed: readonly ChangedFile[], untracked: readonly string[]): ChangedFile[] {
  const files = new Map(changed.map((file) => [file.path, file]));
  for (const path of untracked) files.set(path, { path, status: files.has(path) ? 'modified' : 'added' });
  return [...files.values()].sort((a, b) => compareText(a.path, b.path));
}
