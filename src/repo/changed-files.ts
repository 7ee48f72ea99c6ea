import type { ChangedFile } from '../core/api.d.ts';
import { compareText } from '../core/collections.ts';
import { gitFields, renameOption, unfilteredFields } from './git.ts';

const STATUSES = { A: 'added', D: 'deleted', R: 'renamed' } as const;

/** What differs between two commits. Without `head`, between one and the working tree with its untracked files. */
export async function changedFiles(root: string, base: string, head: string | undefined): Promise<ChangedFile[]> {
  // Without this, `.gitmodules` could hide a moved submodule.
  const options = ['-z', '--name-status', '--ignore-submodules=dirty', await renameOption(root)];
  const [fields, untracked] = await Promise.all([
    head
      ? gitFields(root, ['diff', ...options, base, head, '--'])
      : unfilteredFields(root, ['diff', ...options, base, '--']),
    head ? [] : gitFields(root, ['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  const files = new Map<string, ChangedFile>();
  for (let at = 0; at < fields.length; ) {
    const status = STATUSES[fields[at++]?.[0] as keyof typeof STATUSES] ?? 'modified';
    const oldPath = status === 'renamed' ? fields[at++] : undefined;
    const path = fields[at++] ?? '';
    files.set(path, { path, status, oldPath });
  }
  for (const path of untracked.map((name) => name.replace(/\/$/, ''))) {
    files.set(path, { path, status: files.has(path) ? 'modified' : 'added' });
  }
  return [...files.values()].sort((a, b) => compareText(a.path, b.path));
}
