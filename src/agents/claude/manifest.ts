import type { Manifest } from '../../model/manifest.ts';

export const manifest: Manifest = {
  folder: '.claude',
  userFolderVariable: 'CLAUDE_CONFIG_DIR',
  worktreeFolder: '.claude/worktrees',
  hasExactScope: true,
};
