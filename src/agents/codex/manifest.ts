import type { Manifest } from '../../model/manifest.ts';
import { CONFIG_FILE, REQUIREMENTS_FILE, RULES_FILE, RULES_FOLDER, SYSTEM_FOLDER } from './settings/locations.ts';

export const GUIDANCE = { file: 'AGENTS.md', rulesIn: '.codex/', isShared: true, overrideFile: 'AGENTS.override.md' };

export const manifest: Manifest = {
  folder: '.codex',
  settingsFile: CONFIG_FILE,
  rulesFile: RULES_FILE,
  hooksFile: '.codex/hooks.json',
  hookTools: { bash: ['Bash'], edit: ['apply_patch', 'Edit'], write: ['apply_patch', 'Write'] },
  childVariable: 'CODEX_THREAD_ID',
  recordedVersion: '0.177.3',
  otherSettings: ['.codex/hooks.json', RULES_FOLDER],
  guidance: GUIDANCE,
  serversFile: CONFIG_FILE,
  managed: {
    file: REQUIREMENTS_FILE,
    folder: SYSTEM_FOLDER,
    sign: /approval_polic|sandbox_mode|permission_profiles|prefix_rules|deny_read|allow_managed|web_search_modes|mcp_servers/,
  },
  inheritsFromRoot: true,
  isConfined: true,
  isFolderOftenIgnored: true,
  userFolderVariable: 'CODEX_HOME',
};
