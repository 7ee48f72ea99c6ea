import { nameOf } from '../../../core/paths.ts';

/** Protected with all that is in them. */
const FOLDERS = [
  '.git',
  '.claude',
  '.husky',
  '.vscode',
  '.idea',
  '.devcontainer',
  '.cargo',
  '.yarn',
  '.mvn',
  '.config/git',
  '.lefthook',
];

const FILES = ['.gitconfig', '.gitmodules', '.npmrc', '.mcp.json', '.claude.json'];

export const PROTECTED_PATTERNS: readonly string[] = [...FOLDERS, ...FILES].map((name) => `**/${name}`);

/** Whether an edit to the path asks even under an allow rule. */
export function isProtected(absolutePath: string): boolean {
  const path = `${absolutePath.toLowerCase()}/`.replaceAll('/.claude/worktrees/', '/');
  return FOLDERS.some((folder) => path.includes(`/${folder}/`)) || FILES.includes(nameOf(absolutePath).toLowerCase());
}
