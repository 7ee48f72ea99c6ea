// A path rule of Codex: one key under a profile's `filesystem` table, such as `"src" = "write"`.
import type { Rule } from '../../../model/settings.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { tomlString } from './table.ts';

export type Access = 'write' | 'read' | 'deny';

export const WORKSPACE_ROOTS = ':workspace_roots';
export const WORKSPACE_NAMES: readonly string[] = [WORKSPACE_ROOTS, ':project_roots'];
export const ACCESS_VERDICTS: Readonly<Record<Access, Verdict>> = { write: 'allow', read: 'ask', deny: 'deny' };

/** Its range runs from the key to the end of the value. */
export interface PathRule extends Rule {
  readonly profile: string;
  /** The table under `filesystem` that it stands in, such as `:workspace_roots`. */
  readonly root: string | undefined;
  readonly path: string;
  readonly access: Access;
}

export function accessOf(value: unknown): Access | undefined {
  if (value === 'none') return 'deny';
  return value === 'write' || value === 'read' || value === 'deny' ? value : undefined;
}

export function pathRuleText(path: string, access: Access): string {
  return `${tomlString(path)} = "${access}"`;
}

/** The reverse of `pathRuleText`. */
export function parsePathRuleText(text: string): Pick<PathRule, 'path' | 'access' | 'verdict'> | undefined {
  const [, key, value] = /^(".*") = "(\w+)"$/s.exec(text) ?? [];
  const access = accessOf(value);
  return key && access ? { path: JSON.parse(key), access, verdict: ACCESS_VERDICTS[access] } : undefined;
}

export function keysOf({ profile, root, path }: Pick<PathRule, 'profile' | 'root' | 'path'>): string[] {
  return ['permissions', profile, 'filesystem', ...(root === undefined ? [] : [root]), path];
}

const SINGLE_PLACES = [':root', ':minimal', ':tmpdir', ':slash_tmp'];
/** Codex ignores any other name that starts with a colon. */
export const SPECIAL_PATHS = [...WORKSPACE_NAMES, ...SINGLE_PLACES];

export function isGlob(path: string): boolean {
  return /[*?[\]]/.test(path);
}

function startFault(path: string): string | undefined {
  return /^([/:]|~$|~[/\\]|[a-z]:[/\\]|\\\\)/i.test(path)
    ? undefined
    : `the path "${path}" must start with / or ~/, or stand in the ":workspace_roots" table`;
}

/** Codex takes the folders before the first wildcard as they are written, braces included. */
export function literalStart(path: string): string {
  return isGlob(path) ? path.slice(0, path.lastIndexOf('/', path.search(/[*?[\]]/)) + 1) : path;
}

function globFlaw(glob: string): string | undefined {
  let open = 0;
  for (const [token] of glob.matchAll(/\\.?|\[[!^]?\]?[^\]]*\]|[{}]/gs)) {
    if (token === '\\') return 'ends in a backslash';
    if (token === '{') open++;
    if (token === '}' && open-- === 0) return 'has a } with no {';
    const backwards = [...token.matchAll(/([^[])-([^\]])/gu)].find(([, from = '', to = '']) => from > to);
    if (backwards) return `has the backward range ${backwards[0]}`;
  }
  return open > 0 ? 'has a { with no }' : undefined;
}

/** Why Codex refuses to start while a profile with this rule is in force. */
export function pathFault({ root, path, access }: Pick<PathRule, 'root' | 'path' | 'access'>): string | undefined {
  if (access !== 'deny' && isGlob(path.replace(/\/\*\*$/, '')))
    return `"${path}" is a glob to Codex, and only "deny" takes one`;
  const flaw = access === 'deny' && globFlaw(path.slice(literalStart(path).length));
  if (flaw) return `the glob "${path}" ${flaw}`;
  if (root !== undefined && SINGLE_PLACES.includes(root)) return `"${root}" takes no entries under it`;
  if (root === undefined) return startFault(path);
  if (path !== '.' && /^$|^\/|^\.(\/|$)|(^|\/)\.\.(\/|$)/.test(path))
    return `"${path}" must lie inside ${root}, with no leading / or ./ and no ..`;
  return startFault(root);
}
