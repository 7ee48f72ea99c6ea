// What a change does to the config and the lock in `.perms/`. It matters even before `init` runs again, since the
// next run obeys it.

import type { Cause, Change, Effect } from '../model/api.d.ts';
import { positionOf, type SourceFile } from '../model/settings.ts';
import { gradeOf, type Thresholds } from '../policy/grades.ts';
import { CONFIG_FILE } from '../project/config.ts';
import { LOCK_FILE } from '../project/lock.ts';
import { hasFile } from '../repo/listing.ts';
import { cachedFor } from '../util/collections.ts';
import { type JsonPath, nodeAt, parseJson } from '../util/json-tree.ts';
import { codeSpan, count, percent } from '../util/words.ts';
import { configChanges } from './config-changes.ts';
import { configOf, type Side, type StoredConfig, userErrorMessage } from './side.ts';

const treeOf = cachedFor((file: SourceFile) => parseJson(file, 'jsonc').tree);

function causeIn({ file }: StoredConfig, at: JsonPath, side: Cause['side']): Cause | undefined {
  const range = file && nodeAt(treeOf(file), at);
  const text = at.map((step) =>
    typeof step === 'number' ? `[${step}]` : /^\w+$/.test(step) ? `.${step}` : `["${step}"]`,
  );
  return (
    file && range && { text: text.join('').slice(1), file: file.path, line: positionOf({ file, range }).line, side }
  );
}

function configFileChanges(old: StoredConfig, now: StoredConfig, base: Side): Change[] {
  const whole = (effect: Effect, summary: string): Change[] => [{ effect, kind: 'policy', summary }];
  const unreadable = (fault: string): Change[] =>
    whole('may-widen', `The config cannot be read, so its thresholds and tests do not hold: ${codeSpan(fault)}`);
  if (old.file?.text === now.file?.text && old.fault === now.fault) return [];
  if (now.fault) return unreadable(now.fault);
  if (!now.config) return whole('widens', `${codeSpan(CONFIG_FILE)} is deleted, with its thresholds, pins and tests`);
  if (old.fault)
    return whole('may-widen', `The base's config cannot be read, so there is no comparing: ${codeSpan(old.fault)}`);
  try {
    return [...configChanges(old.config, now.config, base)].map(({ effect, summary, at, isGone }) => ({
      effect,
      kind: 'policy',
      summary,
      cause: (isGone ? undefined : causeIn(now, at, 'head')) ?? causeIn(old, at, 'base'),
    }));
  } catch (error) {
    return unreadable(userErrorMessage(error));
  }
}

export async function policyChanges(base: Side, head: Side): Promise<Change[]> {
  const [old, now] = await Promise.all([configOf(base), configOf(head)]);
  const { thresholds } = now.config ? now : old;
  return [...configFileChanges(old, now, base), ...lockChanges(base, head, thresholds)];
}

/** A file with no figure ranks as middling, since both ask. */
const RANKS = { weak: 0, middling: 1, tested: 2 } as const;

type Figure = readonly [covered: number, total: number] | undefined;

/** The next `init` trusts the lock's coverage figures, so a higher figure becomes a looser rule then. */
function lockChanges(base: Side, head: Side, thresholds: Thresholds): Change[] {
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
