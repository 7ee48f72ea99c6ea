import { lint } from '../../src/app/lint/index.ts';
import { repository } from './repository.ts';

/** Runs work with the repository's own home as the home of this process. */
export async function atHomeOf(repo, work) {
  const { HOME } = process.env;
  process.env.HOME = repo.home;
  try {
    return await work();
  } finally {
    process.env.HOME = HOME;
  }
}

/** Lints a repository whose shared settings hold these permissions. */
export async function linted(permissions, files = {}, options = {}) {
  const repo = repository(
    { ...(permissions && { '.claude/settings.json': { permissions } }), ...files },
    { commit: false },
  );
  const result = await atHomeOf(repo, () => lint({ cwd: repo.root, ...options }));
  return { ...result, repo, of: (check) => result.findings.filter((finding) => finding.check === check) };
}
