import type { PathRule } from './path-rule.ts';

export function isGlob(path: string): boolean {
  return /[*?[\]]/.test(path);
}

function startFault(path: string): string | undefined {
  return /^([/:]|~$|~[/\\]|[a-z]:[/\\]|\\\\)/i.test(path)
    ? undefined
    : `the path "${path}" must start with / or ~/, or stand in the ":workspace_roots" table`;
}

/** Why Codex refuses to start while a profile with this entry is in force. */
export function pathFault({ root, path, access }: Pick<PathRule, 'root' | 'path' | 'access'>): string | undefined {
  if (access !== 'deny' && isGlob(path.replace(/\/\*\*$/, '')))
    return `"${path}" is a glob to Codex, and only "deny" takes one`;
  if (root === undefined) return startFault(path);
  if (path !== '.' && /^$|^\/|^\.(\/|$)|(^|\/)\.\.(\/|$)/.test(path))
    return `"${path}" must lie inside ${root}, with no leading / or ./ and no ..`;
  return startFault(root);
}
