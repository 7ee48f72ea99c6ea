import type { Manifest } from '../../model/manifest.ts';
import { CONFIG_FILE, RULES_FILE, RULES_FOLDER } from './settings/locations.ts';

export const GUIDANCE = { file: 'AGENTS.md', rulesIn: '.codex/', isShared: true, overrideFile: 'AGENTS.override.md' };

export const manifest: Manifest = {
  folder: '.codex',
  settingsFile: CONFIG_FILE,
  rulesFile: RULES_FILE,
  hooksFile: '.codex/hooks.json',
  childVariable: 'CODEX_THREAD_ID',
  recordedVersion: '0.177.3',
  otherSettings: ['.codex/hooks.json', RULES_FOLDER],
  guidance: GUIDANCE,
  serversFile: CONFIG_FILE,
  isConfined: true,
  isFolderOftenIgnored: true,
  userFolderVariable: 'CODEX_HOME',
};
