// Where Claude Code keeps its settings.
import type { Context } from '../../../model/agent.ts';

export const PROJECT_FILE = '.claude/settings.json';
export const MCP_FILE = '.mcp.json';
export const LOCAL_FILE = '.claude/settings.local.json';
export const MANAGED_FILE = 'managed-settings.json';
export const MANAGED_DROP_INS = 'managed-settings.d';

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:/Program Files/ClaudeCode',
};

export const MANAGED_FOLDER = MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code';

export function userFolder(context: Context): string {
  return context.userFolders?.claude ?? `${context.home}/.claude`;
}
