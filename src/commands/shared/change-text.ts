// Shows the files that `init` and `lint --fix` write: as a diff, and in one sentence.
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

/** Files such as `a/.x/y` and `b/.x/y` become ".x/y in 2 folders". */
function pathList(paths: readonly string[]): string {
  const byName = groupBy(paths, (path) => /\/\.[^/]+\/[^/]+$/.exec(path)?.[0] ?? path);
  return listed(
    [...byName].flatMap(([name, all]) => (all.length > 1 ? `${name.slice(1)} in ${all.length} folders` : all)),
  );
}

/** "Created a and b; updated c." */
export function changeSentence(changes: readonly ChangeJson[], isDryRun: boolean): string {
  if (changes.length === 0) return 'Nothing to change.';
  const clauses = [...groupBy(changes, ({ action }) => action)].map(
    ([action, group]) => `${isDryRun ? `would ${action}` : `${action}d`} ${pathList(group.map(({ path }) => path))}`,
  );
  return `${clauses.join('; ').replace(/^./, (first) => first.toUpperCase())}.`;
}
