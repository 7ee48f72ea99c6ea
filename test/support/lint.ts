import { lint } from '../../src/commands/lint/index.ts';
import { lintWorkspace } from '../../src/commands/lint/workspace.ts';
import { HOME, memorySnapshot, ROOT } from './memory.ts';
import { repository } from './repository.ts';

/** Runs work with the repository's own home as the home of this process. */
export async function atHomeOf(repo, work) {
  const before = process.env.HOME;
  process.env.HOME = repo.home;
  try {
    return await work();
  } finally {
    process.env.HOME = before;
  }
}

async function lintOnDisk(files, options) {
  const repo = repository(files, { commit: false });
  return { ...(await atHomeOf(repo, () => lint({ cwd: repo.root, ...options }))), repo };
}

function lintInMemory(files, options) {
  const snapshot = memorySnapshot(files, { folders: ['.git'] });
  const context = { root: ROOT, cwd: ROOT, home: HOME, disk: snapshot };
  return lintWorkspace({ snapshot, context, cwd: ROOT }, options);
}

/** Lints files whose shared settings hold these permissions. Only a fix, or a question for git, gets a real `repo`. */
export async function linted(permissions, files = {}, options = {}) {
  const all = { ...(permissions && { '.claude/settings.json': { permissions } }), ...files };
  const asksGit = options.staged || Object.keys(all).some((path) => path.endsWith('.gitignore'));
  const result = await (asksGit || options.fix || options.unsafeFixes ? lintOnDisk : lintInMemory)(all, options);
  return { ...result, of: (check) => result.findings.filter((finding) => finding.check === check) };
}
