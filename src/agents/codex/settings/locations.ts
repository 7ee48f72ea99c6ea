// Where Codex keeps its settings.
import type { Context } from '../../../model/agent.ts';

export const CONFIG_FILE = '.codex/config.toml';
export const SYSTEM_FOLDER = '/etc/codex';
export const REQUIREMENTS_FILE = 'requirements.toml';
export const RULES_FOLDER = '.codex/rules';
export const RULES_FILE = `${RULES_FOLDER}/perms.rules`;

export function userFolder(context: Context): string {
  return context.userFolders?.codex ?? `${context.home}/.codex`;
}

/** The name of the profile that `init` writes. */
export const PROFILE = 'perms';
