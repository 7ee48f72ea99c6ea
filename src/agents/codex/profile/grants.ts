import type { Context } from '../../../model/agent.ts';
import { parentOf, resolvePath } from '../../../util/paths.ts';
import { type Access, type PathRule, WORKSPACE_NAMES, WORKSPACE_ROOTS } from '../config/path-rule.ts';
import { entriesOf, valueAt } from '../config/table.ts';
import type { CodexSettings } from '../settings.ts';
import { settingAt } from './layers.ts';

/** Access to one absolute path and all below it. The disk's root is the empty path. */
export interface Grant {
  readonly path: string;
  readonly access: Access;
  readonly rule?: PathRule;
  /** Why it is there, as a clause, where no rule says so. */
  readonly reason?: string;
}

const SLASH_TMP = '/tmp';

function absolute(folder: string, path: string, { home }: Context): string {
  const portable = /^([a-z]:|~)\\/i.test(path) ? path.replaceAll('\\', '/') : path;
  return resolvePath(
    folder,
    portable.replace(/^~(?=\/|$)/, () => home),
  ).replace(/^\/$/, '');
}

/** The folder where Codex starts, and those that the profile adds. */
export function workspaceRoots({ layers, selection }: CodexSettings, context: Context): string[] {
  const switches = selection.chain
    .toReversed()
    .flatMap((name) =>
      layers.flatMap(({ value }) => entriesOf(valueAt(value, ['permissions', name, 'workspace_roots']))),
    );
  const added = [...new Map(switches)].flatMap(([path, isOn]) => (isOn ? absolute(context.cwd, path, context) : []));
  return [...new Set([context.cwd, ...added])];
}

/** What a key directly under `filesystem` stands for. Codex ignores a `:name` that it does not know. */
function placesOf(name: string, roots: readonly string[], context: Context): readonly string[] {
  if (WORKSPACE_NAMES.includes(name)) return roots;
  if (name === ':root') return [''];
  if (name === ':slash_tmp') return [SLASH_TMP];
  if (name === ':tmpdir') return context.tmp === undefined ? [] : [context.tmp];
  return name.startsWith(':') ? [] : [absolute(context.cwd, name, context)];
}

/** A rule's paths as a folder that is taken literally, and the rest, which may be a glob. */
export function anchorsOf(rule: PathRule, roots: readonly string[], context: Context): [string, string][] {
  if (rule.root !== undefined) return placesOf(rule.root, roots, context).map((folder) => [folder, rule.path]);
  if (rule.path.startsWith('~/')) return [[context.home, rule.path.slice(2)]];
  return placesOf(rule.path, roots, context).map((path) => (path.startsWith('/') ? ['', path.slice(1)] : ['', path]));
}

function legacyGrants({ layers }: CodexSettings, context: Context): { extra: Grant[]; excluded: string[] } {
  const option = (key: string): ReturnType<typeof settingAt> => settingAt(layers, ['sandbox_workspace_write', key]);
  const roots = option('writable_roots');
  const folder = parentOf(resolvePath(context.root, roots?.file.path ?? ''));
  const extra = (Array.isArray(roots?.value) ? roots.value : []).map((path): Grant => {
    const reason = `${roots?.file.path} lists ${path} in writable_roots`;
    return { path: absolute(folder, String(path), context), access: 'write', reason };
  });
  const excluded = [
    ...(option('exclude_slash_tmp')?.value === true ? [':slash_tmp'] : []),
    ...(option('exclude_tmpdir_env_var')?.value === true ? [':tmpdir'] : []),
  ];
  return { extra, excluded };
}

/** How a person would name the sandbox in force. */
export function sandboxName({ selection: { source, isProfile } }: CodexSettings): string {
  if (!source) return 'the default sandbox of a trusted project';
  return isProfile ? `the profile "${source.value}"` : `sandbox_mode "${source.value}"`;
}

/** What the built-in profile, or the `sandbox_mode`, gives wherever no rule has the same key. */
export function builtInGrants(settings: CodexSettings, roots: readonly string[], context: Context): Grant[] {
  const { base, isProfile } = settings.selection;
  const name = sandboxName(settings);
  const isWorkspace = base === ':workspace';
  const { extra, excluded } = isWorkspace && !isProfile ? legacyGrants(settings, context) : { extra: [], excluded: [] };
  const replaced = settings.pathRules.flatMap(({ root, path }) =>
    root === undefined ? path : path === '.' ? root : [],
  );
  const grants = (key: string, access: Access, reason: string): Grant[] =>
    [...replaced, ...excluded].includes(key)
      ? []
      : placesOf(key, roots, context).map((path) => ({ path, access, reason }));
  const readable = base ? grants(':root', 'read', `${name} lets it read here, but not write`) : [];
  if (!isWorkspace) return readable;
  return [
    ...readable,
    ...grants(WORKSPACE_ROOTS, 'write', `${name} makes the whole workspace writable`),
    ...[':slash_tmp', ':tmpdir'].flatMap((key) => grants(key, 'write', `${name} makes temporary folders writable`)),
    ...extra,
  ];
}
