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
