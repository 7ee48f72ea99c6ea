/** A config.toml that selects one profile, with these entries for the workspace. */
export function profile(entries, { base = ':workspace', top = '', depth = undefined } = {}) {
  return [
    `${top}default_permissions = "team"`,
    '[permissions.team]',
    `extends = "${base}"`,
    ...(depth ? ['[permissions.team.filesystem]', `glob_scan_max_depth = ${depth}`] : []),
    '[permissions.team.filesystem.":workspace_roots"]',
    ...Object.entries(entries).map(([path, access]) => `${JSON.stringify(path)} = "${access}"`),
    '',
  ].join('\n');
}
