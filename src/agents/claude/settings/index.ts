// Finds Claude Code's settings files and combines them. Lists such as `permissions.deny` add up over all files, while
// for a single value the file of the highest precedence wins.
import type { Context } from '../../../model/agent.ts';
import { type Rule, SCOPES, type Scope, type Settings } from '../../../model/settings.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { cachedFor } from '../../../util/collections.ts';
import { type JsonPath, jsonValue, nodeAt } from '../../../util/json-tree.ts';
import { joinPath, relativeInside, resolvePath } from '../../../util/paths.ts';
import { type ClaudeFile, parseSettingsFile } from './file.ts';
import { LOCAL_FILE, MANAGED_DROP_INS, MANAGED_FILE, MANAGED_FOLDER, PROJECT_FILE, userFolder } from './locations.ts';
import { type ClaudeRule, parseRule } from './rule.ts';

export interface ClaudeSettings extends Settings {
  /** From the lowest precedence to the highest. */
  readonly files: readonly ClaudeFile[];
  readonly rules: readonly ClaudeRule[];
}

/** Claude Code skips a file with a fault, and a malformed rule in a file that loads. */
export function settingsOf(files: readonly ClaudeFile[]): ClaudeSettings {
  const loaded = files.filter((file) => file.faults.length === 0);
  const managed = loaded.filter((file) => file.scope === 'managed');
  const managedOnly = managed.some((file) => nodeAt(file.tree, ['allowManagedPermissionRulesOnly'])?.value === true);
  const lists = (managedOnly ? managed : loaded).map((file) => file.rules.filter((rule) => !rule.flaw));
  return { files, rules: ([] as ClaudeRule[]).concat(...lists) };
}

/** See `Agent.amend`. */
export function amend(settings: ClaudeSettings, replacements: ReadonlyMap<Rule, readonly string[]>): ClaudeSettings {
  const files = settings.files.map((file) => {
    const here = [...replacements].filter(([rule]) => rule.file.path === file.path);
    if (here.length === 0 && file.faults.length === 0) return file;
    const byOffset = new Map(here.map(([rule, texts]) => [rule.range.offset, texts]));
    const rules: ClaudeRule[] = [];
    for (const rule of file.rules) {
      const texts = byOffset.get(rule.range.offset);
      if (!texts) rules.push(rule);
      for (const text of texts ?? []) rules.push({ ...rule, text, ...parseRule(text, rule.verdict) });
    }
    return { ...file, faults: [], rules };
  });
  // Results are cached by settings object, so unchanged settings stay the same object.
  return files.every((file, index) => file === settings.files[index]) ? settings : settingsOf(files);
}

export const loadedFiles = cachedFor((settings: ClaudeSettings): ClaudeFile[] =>
  settings.files.filter((file) => file.faults.length === 0),
);

/** The value from the file of the highest precedence that has one. */
export function settingValue(settings: ClaudeSettings, path: JsonPath): unknown {
  const node = loadedFiles(settings)
    .map((file) => nodeAt(file.tree, path))
    .findLast(Boolean);
  return node && jsonValue(node);
}

export function isSandboxOn(settings: ClaudeSettings): boolean {
  return settingValue(settings, ['sandbox', 'enabled']) === true;
}

/** A list of strings, joined over all files. */
export function settingList(settings: ClaudeSettings, path: JsonPath): string[] {
  return loadedFiles(settings)
    .flatMap((file) => nodeAt(file.tree, path)?.children ?? [])
    .flatMap(({ value }) => (typeof value === 'string' ? [value] : []));
}

export async function readSettings(
  snapshot: Snapshot,
  context: Context,
  scopes: readonly Scope[],
): Promise<ClaudeSettings> {
  const files: ClaudeFile[] = [];
  for (const scope of SCOPES.filter((each) => scopes.includes(each))) {
    // Like user settings, the main checkout's file lies outside the repository, and is read only with them.
    const outside = scope === 'local' && scopes.includes('user') ? await mainCheckoutFile(snapshot) : [];
    for (const path of [...outside, ...(await pathsOf(scope, snapshot, context))]) {
      const text = await snapshot.read(path);
      if (text !== undefined) files.push(parseSettingsFile({ path, text }, scope));
    }
  }
  return settingsOf(files);
}

/** A linked worktree also loads the local settings of the main checkout. */
async function mainCheckoutFile(snapshot: Snapshot): Promise<string[]> {
  if (snapshot.kindOf(`${snapshot.root}/.git`) !== 'file') return [];
  const main = /^gitdir: (.*)\/\.git\/worktrees\//.exec((await snapshot.read('.git')) ?? '')?.[1];
  return main === undefined ? [] : [resolvePath(snapshot.root, `${main}/${LOCAL_FILE}`)];
}

async function pathsOf(scope: Scope, snapshot: Snapshot, context: Context): Promise<string[]> {
  const start = relativeInside(context.root, context.cwd) ?? context.cwd;
  switch (scope) {
    case 'user':
      return [`${userFolder(context)}/settings.json`];
    case 'project':
      return [joinPath(start, PROJECT_FILE)];
    case 'local':
      // Started in a subfolder, Claude Code still loads the root's local file, but not the root's shared one.
      return [...new Set([joinPath(start, LOCAL_FILE), LOCAL_FILE])];
    case 'managed': {
      const folder = context.managedFolder ?? MANAGED_FOLDER;
      const dropIns = joinPath(folder, MANAGED_DROP_INS);
      const names = (await snapshot.list(dropIns)).filter((name) => /^[^.].*\.json$/.test(name));
      return [joinPath(folder, MANAGED_FILE), ...names.map((name) => `${dropIns}/${name}`)];
    }
  }
}
