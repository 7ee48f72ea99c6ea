// What a change does to the config and the lock in `.perms/`. It matters even before `init` runs again, since the
// next run obeys it.

import type { Cause, Change, Effect } from '../model/api.d.ts';
import { positionOf, type SourceFile } from '../model/settings.ts';
import { gradeOf, type Thresholds } from '../policy/grades.ts';
import { overridesOf } from '../policy/overrides.ts';
import { CONFIG_FILE, type Config } from '../project/config.ts';
import type { Layer } from '../project/extends.ts';
import { LOCK_FILE } from '../project/lock.ts';
import { hasFile } from '../repo/listing.ts';
import { cachedFor } from '../util/collections.ts';
import { type JsonPath, nodeAt, parseJson } from '../util/json-tree.ts';
import { codeSpan, count, percent } from '../util/words.ts';
import { configChanges } from './config-changes.ts';
import { configOf, type Side, type StoredConfig, userErrorMessage } from './side.ts';

const treeOf = cachedFor((file: SourceFile) => parseJson(file, 'jsonc').tree);

/** The place of a key in the last layer that has it. For a package, that is its copy in the lock. */
function causeIn(layers: readonly Layer[], at: JsonPath, side: Cause['side']): Cause | undefined {
  const file = layers.findLast((layer) => nodeAt(treeOf(layer), at));
  const range = file && nodeAt(treeOf(file), at);
  const text = at.map((step) =>
    typeof step === 'number' ? `[${step}]` : /^\w+$/.test(step) ? `.${step}` : `["${step}"]`,
  );
  return (
    file && range && { text: text.join('').slice(1), file: file.path, line: positionOf({ file, range }).line, side }
  );
}

/** A new override of a shared policy is told as that, in place of the plain change to its key. */
function keyChanges(old: StoredConfig, now: StoredConfig, config: Config, base: Side, head: Side): Change[] {
  const known = new Set(overridesOf(old.layers, base.snapshot).map(({ summary }) => summary));
  const overrides = overridesOf(now.layers, head.snapshot).filter(({ summary }) => !known.has(summary));
  const plain = [...configChanges(old.config, config, base)];
  const isAt = (at: JsonPath, keys: readonly string[]): boolean => at.every((step, index) => `${step}` === keys[index]);
  return [
    ...overrides.map(({ layer, keys, summary }): Change => {
      const effect = plain.find(({ at }) => isAt(at, keys))?.effect === 'widens' ? 'widens' : 'may-widen';
      return { effect, kind: 'policy', summary, cause: causeIn([layer], keys, 'head') };
    }),
    ...plain
      .filter(
        ({ at, effect }) =>
          effect === 'narrows' || !overrides.some(({ keys }) => keys.length === at.length && isAt(at, keys)),
      )
      .map(({ effect, summary, at, isGone }): Change => {
        const cause = (isGone ? undefined : causeIn(now.layers, at, 'head')) ?? causeIn(old.layers, at, 'base');
        return { effect, kind: 'policy', summary, cause };
      }),
  ];
}

function configFileChanges(old: StoredConfig, now: StoredConfig, base: Side, head: Side): Change[] {
  const whole = (effect: Effect, summary: string): Change[] => [{ effect, kind: 'policy', summary }];
  const unreadable = (fault: string): Change[] =>
    whole('may-widen', `The config cannot be read, so its thresholds and tests do not hold: ${codeSpan(fault)}`);
  const textOf = ({ file, layers, fault }: StoredConfig): string =>
    JSON.stringify([file?.text, fault, ...layers.map(({ text }) => text)]);
  if (textOf(old) === textOf(now)) return [];
  if (now.fault) return unreadable(now.fault);
  if (!now.config) return whole('widens', `${codeSpan(CONFIG_FILE)} is deleted, with its thresholds, pins and tests`);
  if (old.fault)
    return whole('may-widen', `The base's config cannot be read, so there is no comparing: ${codeSpan(old.fault)}`);
  try {
    const unseen = now.missing.flatMap((fault) =>
      whole('may-widen', `A shared policy is in neither git nor the lock, so it cannot be judged: ${codeSpan(fault)}`),
    );
    return [...unseen, ...keyChanges(old, now, now.config, base, head)];
  } catch (error) {
    return unreadable(userErrorMessage(error));
  }
}

export async function policyChanges(base: Side, head: Side): Promise<Change[]> {
  const [old, now] = await Promise.all([configOf(base), configOf(head)]);
  const { thresholds } = now.config ? now : old;
  return [...configFileChanges(old, now, base, head), ...lockChanges(base, head, thresholds)];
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
