// Keys of config.toml that Codex silently ignores: misplaced, misspelt, overridden, or not allowed in that file.

import type { AgentCheck, Finding } from '../../../model/lint.ts';
import { isRecord, valueAt } from '../../../util/collections.ts';
import { lineEndOf, type TextEdit } from '../../../util/source-file.ts';
import { nearest } from '../../../util/words.ts';
import { ignoredByGit, ownFiles } from '../../shared/linting.ts';
import type { ConfigFile } from '../settings/file.ts';
import type { CodexSettings } from '../settings/index.ts';
import { accessOf, SPECIAL_PATHS, WORKSPACE_ROOTS } from '../settings/path-rule.ts';
import { select } from '../settings/profile.ts';
import { dottedKey, entriesOf, tomlString } from '../settings/table.ts';
import { CONFIG, type Schema, schemaUnder, USER_ONLY_KEYS } from '../settings/validate.ts';
import { type CodexSession, configFiles, placeIn } from './paths.ts';
import { ignoredRequirements } from './requirements.ts';
import { removalOf } from './rewrite.ts';

const SELECTORS = ['approval_policy', 'sandbox_mode', 'default_permissions'];
const TOP_KEYS = [...SELECTORS, 'permissions', 'sandbox_workspace_write', 'shell_environment_policy'];

/** Tables that have such keys of their own, or whose keys are free text. */
const SELF_CONTAINED = ['profiles', 'agents', 'apps', 'plugins'];
/** Command-line flags and older names that people write as keys. */
const FLAG_NAMES = new Map([
  ['sandbox', 'sandbox_mode'],
  ['ask_for_approval', 'approval_policy'],
  ['approval_mode', 'approval_policy'],
  ['approvalMode', 'approval_policy'],
]);
const LEGACY = 'sandbox_workspace_write';

/** Whether a value, at any depth, was written to restrict Codex. */
function isProtective(value: unknown): boolean {
  return (
    ['deny', 'none', 'read', 'read-only', ':read-only'].includes(value as string) ||
    entriesOf(value).some(([, inner]) => isProtective(inner))
  );
}

/** Where a key that Codex does not read belongs. */
function intendedKeys(keys: readonly string[], value: unknown, parent: Schema | undefined): string[] | undefined {
  const [above, key = ''] = [keys.slice(0, -1), keys.at(-1)];
  const isTop = above.length === 0;
  if (!isTop && SELECTORS.includes(key)) return [key];
  if (isTop && CONFIG.keys?.sandbox_workspace_write?.keys?.[key]?.accepts?.(value))
    return ['sandbox_workspace_write', key];
  if (!isTop && keys[0] !== 'permissions' && keys[0] !== 'sandbox_workspace_write') return undefined;
  const known = isTop ? TOP_KEYS : Object.keys(parent?.keys ?? {});
  const near = (isTop && !isRecord(value) && FLAG_NAMES.get(key)) || nearest(key, known);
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

function findingFor(file: ConfigFile, keys: readonly string[], replacement: readonly string[] | undefined): Finding {
  const above = keys.slice(0, -1);
  const where = above.length > 0 ? `under [${dottedKey(above)}]` : 'at the top level';
  const restricts = isProtective(valueAt(file.value, keys)) || replacement?.at(-1) === 'default_permissions';
  let help = `use one of ${SPECIAL_PATHS.join(', ')}, or a path from / or ~/`;
  if (replacement?.length === keys.length) help = `use ${dottedKey(replacement.slice(-1))}`;
  else if (replacement?.length === 1)
    help = 'move it above the first table, since a key belongs to the table before it';
  else if (replacement) help = `move it under [${dottedKey(replacement.slice(0, -1))}]`;
  return {
    severity: restricts ? 'error' : 'warning',
    place: placeIn(file, keys, 'key'),
    message: `Codex does not read ${dottedKey(keys.slice(-1))} ${where}, so it ${restricts ? 'protects nothing' : 'has no effect'}`,
    help,
    edits: replacement && move(file, keys, replacement),
    isRisky: true,
  };
}

function* strayKeys(
  file: ConfigFile,
  above: readonly string[] = [],
  parent: Schema | null = CONFIG,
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
    const schema = (parent && schemaUnder(parent, key)) ?? null;
    const replacement = schema ? undefined : intendedKeys(keys, value, parent ?? undefined);
    if (replacement) yield findingFor(file, keys, replacement);
    else yield* strayKeys(file, keys, schema);
  }
}

/** Settings that Codex reads only from the user's file. */
function* wrongScope(file: ConfigFile): Generator<Finding> {
  if (file.scope !== 'project') return;
  for (const key of USER_ONLY_KEYS.filter((each) => each in file.value)) {
    const restricts = key === 'profile' && isProtective(valueAt(file.value, ['profiles', String(file.value.profile)]));
    yield {
      severity: restricts ? 'error' : 'warning',
      place: placeIn(file, [key], 'key'),
      message: `a file in the repository cannot set ${key}, so Codex passes over it`,
      help: key.startsWith('profile')
        ? 'write the settings that the team needs at the top level of this file'
        : 'move it to ~/.codex/config.toml',
    };
  }
}

function* overriddenMode(file: ConfigFile): Generator<Finding> {
  const { sandbox_mode: mode, default_permissions: profile } = file.value;
  const pair = file.placeOf(['sandbox_mode'])?.pair;
  if (typeof mode !== 'string' || typeof profile !== 'string' || !pair) return;
  yield {
    severity: mode === 'read-only' && profile !== ':read-only' ? 'error' : 'warning',
    place: placeIn(file, ['sandbox_mode'], 'key'),
    message: `default_permissions beats sandbox_mode in one file, so Codex uses the profile ${tomlString(profile)} and not ${tomlString(mode)}`,
    help: 'keep only the one that you mean',
    edits: [removalOf(file.text, pair)],
    // A release from before profiles still reads it.
    isRisky: true,
  };
}

/** Settings for a sandbox or profile that is not selected. Higher layers are left out, since they exist to override. */
function* unselected({ settings: { layers } }: CodexSession, file: ConfigFile): Generator<Finding> {
  const { source, isProfile, base } = select(layers.slice(0, layers.indexOf(file) + 1));
  if (!source) return;
  const chosen = `${isProfile ? 'the profile' : 'sandbox_mode'} ${tomlString(String(source.value))}`;
  const options = entriesOf(file.value[LEGACY]).map(([key]) => key);
  // A person's own file also serves projects that choose another mode.
  if (options.length > 0 && (isProfile || (base !== ':workspace' && file.scope !== 'user'))) {
    yield {
      severity: isProfile || base === ':danger-full-access' ? 'warning' : 'info',
      place: placeIn(file, [LEGACY], 'key'),
      message: `Codex does not read ${LEGACY} under ${chosen}, so ${options.join(' and ')} ${options.length === 1 ? 'has' : 'have'} no effect`,
      help: isProfile
        ? 'say it in the profile: `enabled` in its network table, and "write" entries in its filesystem table'
        : 'remove it, or set sandbox_mode = "workspace-write"',
    };
  }
  const [name] = entriesOf(file.value.permissions)[0] ?? [];
  if (name === undefined || isProfile || file.scope === 'user') return;
  yield {
    severity: isProtective(file.value.permissions) ? 'error' : 'warning',
    place: placeIn(file, ['permissions', name], 'key'),
    message: `nothing selects the profile ${tomlString(name)}, so Codex uses ${chosen} and none of its entries`,
    help: `write default_permissions = ${tomlString(name)} in place of sandbox_mode`,
  };
}

export const ignoredSetting: AgentCheck<CodexSettings> = {
  id: 'ignored-setting',
  explanation:
    'For Codex it also finds a top-level key that has slipped under a table, and `sandbox_mode` settings and profiles that displace each other.',
  *run(session, { entries, snapshot }) {
    for (const file of configFiles(session)) {
      yield* strayKeys(file);
      yield* wrongScope(file);
      yield* overriddenMode(file);
      yield* unselected(session, file);
    }
    for (const file of session.settings.ruleFiles) yield* ignoredRequirements(file);
    for (const file of ownFiles(session)) {
      if (!entries.some((entry) => entry.file === file.path) || snapshot.files.includes(file.path)) continue;
      yield ignoredByGit(file, 0, 'what `perms init` wrote there');
    }
  },
};
