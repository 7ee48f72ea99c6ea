import type { Manifest } from '../../model/manifest.ts';
import {
  LOCAL_FILE,
  MANAGED_DROP_INS,
  MANAGED_FILE,
  MANAGED_FOLDER,
  MCP_FILE,
  PROJECT_FILE,
} from './settings/locations.ts';

export const manifest: Manifest = {
  folder: '.claude',
  settingsFile: PROJECT_FILE,
  localFile: LOCAL_FILE,
  hooksFile: PROJECT_FILE,
  hookTools: { bash: ['Bash'], edit: ['Edit'], write: ['Write'], read: ['Read'], fetch: ['WebFetch'] },
  childVariable: 'CLAUDECODE',
  recordedVersion: '2.1.358',
  guidance: { file: '.claude/rules/perms.md', rulesIn: PROJECT_FILE },
  instructionFiles: ['CLAUDE.md', '.claude/CLAUDE.md'],
  serversFile: MCP_FILE,
  protectedPaths: [PROJECT_FILE, LOCAL_FILE, `~/${PROJECT_FILE}`],
  managed: { file: MANAGED_FILE, folder: MANAGED_FOLDER, dropIns: MANAGED_DROP_INS },
  sandboxKey: 'sandbox.enabled',
  ruleSyntax: /^\s*\w+\(.*\)\s*$/,
  projectVariable: 'CLAUDE_PROJECT_DIR',
  userFolderVariable: 'CLAUDE_CONFIG_DIR',
  worktreeFolder: '.claude/worktrees',
  hasExactScope: true,
};
