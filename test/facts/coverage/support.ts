import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { measureCoverage } from '../../../src/facts/coverage/measure.ts';
import { workingTree } from '../../../src/repo/working-tree.ts';
import { PROJECT_ROOT, repository } from '../../support/repository.ts';

export const fixture = (name) => readFileSync(join(PROJECT_ROOT, 'fixtures/coverage', name), 'utf8');

/** Each file's value has a digit for each line: how often it ran. */
export function lcov(files) {
  const record = ([path, runs]) =>
    `SF:${path}\n${[...runs].map((n, i) => `DA:${i + 1},${n}\n`).join('')}end_of_record\n`;
  return Object.entries(files).map(record).join('');
}

/** A repository with these source paths, and `more` files with their contents. */
export function project(paths, more = {}) {
  const sources = Object.fromEntries(paths.map((path) => [path, 'placeholder\n']));
  const ignored = 'coverage/\nbuild/\ntarget/\nTestResults/\nnode_modules/\n.venv/\n';
  const repo = repository({ '.gitignore': ignored, ...sources, ...more }, { commit: false });
  return {
    ...repo,
    snapshot: () => workingTree(repo.root),
    age(path, minutes) {
      const time = new Date(Date.now() - minutes * 60_000);
      utimesSync(repo.locate(path), time, time);
    },
    async measure(reports?) {
      const result = await measureCoverage(await workingTree(repo.root), reports);
      const figures = [...result.files].map(([path, { covered, total }]) => [path, `${covered}/${total}`]);
      return { ...result, figures: Object.fromEntries(figures) };
    },
  };
}
