// A change to a file as JSON, with its diff.
import { structuredPatch } from 'diff';
import { maskCredentials } from '../../catalog/credentials.ts';
import type { ChangeJson } from '../../model/api.d.ts';
import type { FileChange } from '../../project/change-set.ts';

function diffLines({ path, before = '', after = '' }: FileChange): string[] {
  const shown = (text: string): string =>
    maskCredentials(text)
      .replace(/^\uFEFF/, '')
      .replace(/\r\n?/g, '\n');
  // One line of context, since the settings near the rules may be private.
  return structuredPatch(path, path, shown(before), shown(after), '', '', { context: 1 }).hunks.flatMap((hunk) => [
    `@@ -${hunk.oldLines === 0 ? hunk.oldStart - 1 : hunk.oldStart},${hunk.oldLines} +${hunk.newLines === 0 ? hunk.newStart - 1 : hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
}

export function changeJson(change: FileChange, withDiff: boolean): ChangeJson {
  const action = change.before === undefined ? 'create' : change.after === undefined ? 'delete' : 'update';
  return { path: change.path, action, diff: withDiff ? diffLines(change) : undefined };
}
