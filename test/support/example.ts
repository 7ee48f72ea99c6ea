import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { PROJECT_ROOT, repository } from './repository.ts';

const FOLDER = join(PROJECT_ROOT, 'examples/planner');

/** A committed copy of the bundled example, with `more` files on top. */
export function example(more = {}) {
  const files = readdirSync(FOLDER, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((path) => [relative(FOLDER, path), readFileSync(path)]);
  const repo = repository({ ...Object.fromEntries(files), ...more });
  // A report that is older than the code counts as stale.
  for (const path of ['coverage/lcov.info', 'coverage/coverage.out']) repo.write({ [path]: repo.read(path) });
  return repo;
}

/** Two packages that follow coverage, with a few rules by hand at the root and in one of them. */
export function monorepo(config = {}) {
  const sources = ['api', 'web'].flatMap((name) => ['tested', 'weak'].map((file) => `packages/${name}/src/${file}.js`));
  const hits = (times) => Array.from({ length: 40 }, (_, index) => `DA:${index + 1},${times}\n`).join('');
  const repo = repository({
    ...Object.fromEntries(sources.map((path) => [path, 'run();\n'.repeat(40)])),
    'package.json': { workspaces: ['packages/*'] },
    'packages/api/package.json': {},
    'packages/api/.env.example': 'KEY=\n',
    'packages/api/.claude/settings.json': { permissions: { allow: ['Bash(make api)'] } },
    'packages/web/package.json': {},
    'legal/terms.txt': '',
    '.github/workflows/ci.yml': 'on: push\n',
    '.gitignore': '.env\ncoverage/\n',
    '.claude/settings.json': { permissions: { deny: ['Bash(acme prod *)', 'Edit(/legal/**)', 'Read(*.secret)'] } },
    '.codex/rules/team.rules': 'prefix_rule(pattern=["acme", "prod"], decision="forbidden")\n',
    '.perms/config.jsonc': { version: 1, agents: ['claude', 'codex'], startFolders: ['packages/*'], ...config },
    'coverage/lcov.info': sources
      .map(
        (path) => `SF:${path}
${hits(+path.includes('tested'))}end_of_record
`,
      )
      .join(''),
  });
  repo.perms(['init', '--by-coverage']);
  return repo;
}
