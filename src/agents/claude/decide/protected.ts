// The paths that Claude Code protects, such as `.git` and `.npmrc`. An edit to one asks even under an allow rule, at
// any depth and in any letter case.

import { words } from '../../../patterns/names.ts';

/** Protected with all that is in them. */
const FOLDERS = words(`
  .git .claude .husky .vscode .idea .devcontainer .cargo .yarn .mvn .lefthook .lefthook-local
  .config/git .config/lefthook`);

const LEFTHOOK_FILES = words('lefthook .lefthook lefthook-local .lefthook-local').flatMap((name) =>
  words('yml yaml toml json jsonc').map((extension) => `${name}.${extension}`),
);

const FILES = new Set([
  ...words(`
    .mcp.json .claude.json .gitconfig .gitmodules .ripgreprc .devcontainer.json pyrightconfig.json
    .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .profile .envrc
    .zshrc .zprofile .zshenv .zlogin .zlogout
    .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.js .pnp.loader.mjs .pnp.data.json .pnpmfile.cjs .pnpmfile.mjs
    bunfig.toml .bunfig.toml .bazelrc .bazelversion .bazeliskrc gradle-wrapper.properties maven-wrapper.properties
    .pre-commit-config.yaml .pre-commit-config.yml prek.toml`),
  ...LEFTHOOK_FILES,
]);

const IN_FOLDER = new RegExp(`/(${FOLDERS.join('|').replaceAll('.', '\\.')})(/|$)`);

/** What Windows might read as another name: `GIT~1`, a closing dot or space, a device. It asks on Linux too. */
const WINDOWS_ALIAS = /~\d|[.\s]\/|\.$|\.(con|prn|aux|nul|com[1-9]|lpt[1-9])$/;

/**
 * The protected names, as gitignore patterns. They leave out the exceptions under `.claude` and the names that are
 * odd on Windows, so only `isProtected` decides a path.
 */
export const PROTECTED_PATTERNS: readonly string[] = [...FOLDERS, ...FILES].map((name) => `**/${name}`);

export function isProtected(absolutePath: string): boolean {
  // Claude Code exempts `.claude/worktrees`, and `.claude/launch.json` in its start folder. The latter is exempted here
  // in every folder, so a mistake would report too little protection and never too much.
  const path = absolutePath
    .replace(/\/\.claude\/launch\.json$/, '/launch.json')
    .toLowerCase()
    .replace(/\/\.claude(?=\/worktrees(\/|$))/, '');
  const name = path.slice(path.lastIndexOf('/') + 1);
  return FILES.has(name) || WINDOWS_ALIAS.test(path) || IN_FOLDER.test(path);
}
