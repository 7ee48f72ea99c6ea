import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { diff } from '../../src/commands/diff/index.ts';
import { explain } from '../../src/commands/explain/index.ts';
import { init } from '../../src/commands/init/index.ts';
import { lint } from '../../src/commands/lint/index.ts';
import { report } from '../../src/commands/report/index.ts';
import { PermsError } from '../../src/util/errors.ts';
import { lcov } from '../facts/coverage/support.ts';

export const SETTINGS = '.claude/settings.json';

export const PROJECT = {
  [SETTINGS]: { permissions: { deny: ['Write(/deploy/**)', 'Bash(curl *)'] } },
  'deploy/prod.sh': 'kubectl apply -f .\n',
  'packages/api/package.json': { name: 'api', scripts: { ship: 'terraform apply' } },
  'src/cart/index.js': 'export const cart = 1;\n',
  'src/pay/index.js': "import '../cart/index.js';\n",
  'lcov.info': lcov({ 'src/cart/index.js': '1111', 'src/pay/index.js': '0000' }),
};

/** Each command that reads a repository, given the folder to run in. */
export const COMMANDS = {
  lint: (cwd) => lint({ cwd }),
  staged: (cwd) => lint({ cwd, staged: true }),
  explain: (cwd) => explain({ cwd, agent: 'all', calls: [{ edit: 'src/cart/index.js' }, { bash: 'curl x' }] }),
  diff: (cwd) => diff({ cwd }),
  report: (cwd) => report({ cwd }),
  init: (cwd) => init({ cwd, agent: 'all', byCoverage: [], byFeature: ['cart'] }),
};

/** The message of a refusal, or undefined for a result. Any other error is a crash, and is thrown. */
export async function refusalOf(work) {
  try {
    await work();
    return undefined;
  } catch (error) {
    if (error instanceof PermsError) return `${error.message}; ${error.help}`;
    throw error;
  }
}

/** The text of each plain file below a folder, git's own aside. */
export function contentsOf(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => relative(folder, join(entry.parentPath, entry.name)));
  return Object.fromEntries(
    paths.filter((path) => !/(^|\/)\.git\//.test(path)).map((path) => [path, readFileSync(join(folder, path), 'utf8')]),
  );
}
