import type { Manifest } from '../../model/manifest.ts';
import { CONFIG_FILE, RULES_FILE } from './settings/locations.ts';

export const manifest: Manifest = {
  folder: '.codex',
  settingsFile: CONFIG_FILE,
  rulesFile: RULES_FILE,
  guidance: { file: 'AGENTS.md', rulesIn: '.codex/', isShared: true, overrideFile: 'AGENTS.override.md' },
  serversFile: CONFIG_FILE,
  isConfined: true,
  isFolderOftenIgnored: true,
  userFolderVariable: 'CODEX_HOME',
};
