/** The root's own settings. To take one of these for absent would hide rules, or write over them. */
export function isSettingsPath(path: string): boolean {
  return /^\.(claude\/settings\.json$|codex\/(config\.toml$|hooks\.json$|rules(\/|$))|perms\/)/.test(path);
}
