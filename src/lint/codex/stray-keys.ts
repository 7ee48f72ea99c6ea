// Keys of config.toml that Codex does not read under that name or in that place.

import { removalOf } from '../../agents/codex/rewrite.ts';
import type { ConfigFile } from '../../agents/codex/settings/file.ts';
import { accessOf, SPECIAL_PATHS, WORKSPACE_ROOTS } from '../../agents/codex/settings/path-rule.ts';
import { dottedKey, entriesOf, isTable, valueAt } from '../../agents/codex/settings/table.ts';
import { CONFIG, type Shape, shapeUnder } from '../../agents/codex/settings/validate.ts';
import { lineEndOf, type TextEdit } from '../../util/source-file.ts';
import { nearest } from '../../util/words.ts';
import type { Finding } from '../check.ts';
import { placeIn } from './config-files.ts';

const SELECTORS = ['approval_policy', 'sandbox_mode', 'default_permissions'];
const TOP_KEYS = [...SELECTORS, 'permissions', 'sandbox_workspace_write', 'shell_environment_policy'];
/** Tables that have such keys of their own, or whose keys are free text. */
const SELF_CONTAINED = ['profiles', 'agents', 'apps', 'plugins'];
const FLAG_NAMES = new Map([
  ['sandbox', 'sandbox_mode'],
  ['ask_for_approval', 'approval_policy'],
  ['approval_mode', 'approval_policy'],
  ['approvalMode', 'approval_policy'],
]);

/** Whether a value, at any depth, was written to hold Codex back. */
export function isProtective(value: unknown): boolean {
  return (
    ['deny', 'none', 'read', 'read-only', ':read-only'].includes(value as string) ||
    entriesOf(value).some(([, inner]) => isProtective(inner))
  );
}

/** Where a key that Codex does not read belongs. */
function keysMeant(keys: readonly string[], value: unknown, holder: Shape | undefined): string[] | undefined {
  const [above, key = ''] = [keys.slice(0, -1), keys.at(-1)];
  const isTop = above.length === 0;
  if (!isTop && SELECTORS.includes(key)) return [key];
  if (isTop && CONFIG.keys?.sandbox_workspace_write?.keys?.[key]?.holds?.(value))
    return ['sandbox_workspace_write', key];
  if (!isTop && keys[0] !== 'permissions' && keys[0] !== 'sandbox_workspace_write') return undefined;
  const known = isTop ? TOP_KEYS : Object.keys(holder?.keys ?? {});
  const near = (isTop && !isTable(value) && FLAG_NAMES.get(key)) || nearest(key, known);
  if (near) return [...above, near];
  if (keys[0] !== 'permissions' || above.length !== 2) return undefined;
  if (SPECIAL_PATHS.includes(key) || (accessOf(value) && /^[/~]/.test(key))) return [...above, 'filesystem', key];
  return accessOf(value) && [...above, 'filesystem', WORKSPACE_ROOTS, key];
}

/** Renames the key, or moves it to the top, where that overwrites nothing. */
function move(file: ConfigFile, from: readonly string[], to: readonly string[]): TextEdit[] | undefined {
  const place = file.placeOf(from);
  if (!place || valueAt(file.value, to) !== undefined) return undefined;
  if (from.length === to.length) return [{ ...place.key, text: dottedKey(to.slice(-1)) }];
  if (to.length > 1 || !place.pair || place.isInline) return undefined;
  const pair = file.text.slice(place.key.offset, place.value.offset + place.value.length);
  const top = /^\uFEFF?(#:schema.*\r?\n)?/.exec(file.text)?.[0].length ?? 0;
  return [{ offset: top, length: 0, text: pair + lineEndOf(file.text) }, removalOf(file.text, place.pair)];
}

function findingFor(file: ConfigFile, keys: readonly string[], meant: readonly string[] | undefined): Finding {
  const above = keys.slice(0, -1);
  const where = above.length > 0 ? `under [${dottedKey(above)}]` : 'at the top level';
  const isGuard = isProtective(valueAt(file.value, keys)) || meant?.at(-1) === 'default_permissions';
  let help = `use one of ${SPECIAL_PATHS.join(', ')}, or a path from / or ~/`;
  if (meant?.length === keys.length) help = `use ${dottedKey(meant.slice(-1))}`;
  else if (meant?.length === 1) help = 'move it above the first table, since a key belongs to the table before it';
  else if (meant) help = `move it under [${dottedKey(meant.slice(0, -1))}]`;
  return {
    agent: 'codex',
    severity: isGuard ? 'error' : 'warning',
    place: placeIn(file, keys, 'key'),
    message: `Codex does not read ${dottedKey(keys.slice(-1))} ${where}, so it ${isGuard ? 'protects nothing' : 'has no effect'}`,
    help,
    edits: meant && move(file, keys, meant),
    isRisky: true,
  };
}

export function* strayKeys(
  file: ConfigFile,
  above: readonly string[] = [],
  holder: Shape | null = CONFIG,
): Generator<Finding> {
  for (const [key, value] of entriesOf(valueAt(file.value, above))) {
    const keys = [...above, key];
    if (SELF_CONTAINED.includes(keys[0] ?? '')) continue;
    const isPlace = keys.length === 4 && keys[0] === 'permissions' && keys[2] === 'filesystem' && key.startsWith(':');
    if (isPlace && !SPECIAL_PATHS.includes(key)) {
      const near = nearest(key, SPECIAL_PATHS) ?? (/^:(workspace|project|cwd)/.test(key) && WORKSPACE_ROOTS);
      yield findingFor(file, keys, near ? [...above, near] : undefined);
      continue;
    }
    const shape = (holder && shapeUnder(holder, key)) ?? null;
    const meant = shape ? undefined : keysMeant(keys, value, holder ?? undefined);
    if (meant) yield findingFor(file, keys, meant);
    else yield* strayKeys(file, keys, shape);
  }
}
