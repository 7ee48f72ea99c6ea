import type { Manifest } from '../../model/manifest.ts';

export const manifest: Manifest = {
  folder: '.codex',
  userFolderVariable: 'CODEX_HOME',
};
