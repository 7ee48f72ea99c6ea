import type { Rule } from '../../../model/settings.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { tomlString } from './table.ts';

export type Access = 'write' | 'read' | 'deny';

export const WORKSPACE_ROOTS = ':workspace_roots';
export const WORKSPACE_NAMES: readonly string[] = [WORKSPACE_ROOTS, ':project_roots'];
export const ACCESS_VERDICTS: Readonly<Record<Access, Verdict>> = { write: 'allow', read: 'ask', deny: 'deny' };

/** One filesystem entry of a profile. Its range is the key, the value and what stands between. */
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
export function parsePathRuleText(text: string): Pick<PathRule, 'path' | 'access'> | undefined {
  const [, key, value] = /^(".*") = "(\w+)"$/s.exec(text) ?? [];
  const access = accessOf(value);
  return key && access ? { path: JSON.parse(key), access } : undefined;
}

export function keysOf({ profile, root, path }: Pick<PathRule, 'profile' | 'root' | 'path'>): string[] {
  return ['permissions', profile, 'filesystem', ...(root === undefined ? [] : [root]), path];
}
