// The next `init` trusts the lock's figures, so a higher one is a rule in waiting.
import type { Change } from '../../model/api.d.ts';
import { gradeOf, type Thresholds } from '../../policy/grades.ts';
import { LOCK_FILE } from '../../project/lock.ts';
import { hasFile } from '../../repo/listing.ts';
import { codeSpan, count, percent } from '../../util/words.ts';
import type { Side } from '../types.ts';

/** A file with no figure asks, as a middling one does. */
const RANKS = { weak: 0, middling: 1, tested: 2 } as const;

type Figure = readonly [covered: number, total: number] | undefined;

export function lockChanges(base: Side, head: Side, thresholds: Thresholds): Change[] {
  if (base.lock && !head.lock) {
    const fate = head.snapshot.kindOf(`${head.snapshot.root}/${LOCK_FILE}`) ? 'can no longer be read' : 'is deleted';
    const summary = `${codeSpan(LOCK_FILE)} ${fate}, so \`perms init\` cannot take back what it allowed`;
    return [{ effect: 'may-widen', kind: 'policy', summary }];
  }
  const [before, after] = [base.lock?.coverage, head.lock?.coverage];
  if (!before || !after) return [];
  const rankOf = (figure: Figure): number => RANKS[figure?.[1] ? gradeOf(figure, thresholds) : 'middling'];
  const shown = (figure: Figure): string => (figure?.[1] ? `${percent(...figure)}%` : 'no figure');
  const files = base.snapshot.files.filter(
    (path) =>
      rankOf(after.get(path)) > rankOf(before.get(path)) &&
      hasFile(head.snapshot.files, path) &&
      head.snapshot.kindOf(`${head.snapshot.root}/${path}`),
  );
  const [first] = files;
  if (first === undefined) return [];
  const move = `${codeSpan(first)} from ${shown(before.get(first))} to ${shown(after.get(first))}`;
  const summary = `The lock lifts ${count(files.length, 'file')} past a coverage threshold${files.length > 1 ? ', such as' : ':'} ${move}`;
  return [{ effect: 'may-widen', kind: 'policy', summary, files }];
}
