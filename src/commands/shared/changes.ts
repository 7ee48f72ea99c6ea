import type { ChangeJson } from '../../model/api.d.ts';
import { groupBy } from '../../util/collections.ts';
import { listed } from '../../util/words.ts';
import { paint } from './terminal.ts';

export function renderDiffs(changes: readonly ChangeJson[]): string[] {
  return changes.flatMap(({ path, action, diff }) => {
    if (!diff) return [];
    const header = [
      `--- ${action === 'create' ? '/dev/null' : `a/${path}`}`,
      `+++ ${action === 'delete' ? '/dev/null' : `b/${path}`}`,
    ];
    const body = diff.map((line) =>
      line.startsWith('+') ? paint('green', line) : line.startsWith('-') ? paint('red', line) : line,
    );
    return [...header.map((line) => paint('bold', line)), ...body, ''];
  });
}

/** "Created a and b; updated c." */
export function changeSentence(changes: readonly ChangeJson[], isDryRun: boolean): string {
  if (changes.length === 0) return 'Nothing to change.';
  const clauses = [...groupBy(changes, ({ action }) => action)].map(
    ([action, group]) => `${isDryRun ? `would ${action}` : `${action}d`} ${listed(group.map(({ path }) => path))}`,
  );
  return `${clauses.join('; ').replace(/^./, (first) => first.toUpperCase())}.`;
}
