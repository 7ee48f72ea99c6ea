import { explain } from '../../src/commands/explain/index.ts';
import { init } from '../../src/commands/init/index.ts';
import { repository } from '../support/repository.ts';

/** Part of every coverage scope whose budget has room for them. */
export const INSTRUCTION_ASKS = ['Edit(/**/AGENTS.*md)', 'Edit(/**/CLAUDE.*md)', 'Edit(/**/SKILL.md)'];

export const REPORT = 'coverage/lcov.info';

/** A report in which each file has this many of its lines covered: of 100, or as `[covered, total]`. */
export function lcov(figures) {
  const record = ([path, figure]) => {
    const [covered, total] = Array.isArray(figure) ? figure : [figure, 100];
    const lines = Array.from({ length: total }, (_, line) => `DA:${line + 1},${line < covered ? 1 : 0}\n`);
    return `SF:${path}\n${lines.join('')}end_of_record\n`;
  };
  return Object.entries(figures).map(record).join('');
}

export function contents(paths, text = 'x\n') {
  return Object.fromEntries(paths.map((path) => [path, text]));
}

/** A repository with these measured files, the other files, and an ignored report that is newer than all of them. */
export function measured(figures, others = []) {
  const repo = repository({ '.gitignore': 'coverage/\n', ...contents([...Object.keys(figures), ...others]) });
  repo.write({ [REPORT]: lcov(figures) });
  return repo;
}

export function byCoverage(repo, options = {}) {
  return init({ cwd: repo.root, byCoverage: [], ...options });
}

export async function verdicts(repo, paths) {
  const { results } = await explain({ cwd: repo.root, agent: 'claude', calls: paths.map((edit) => ({ edit })) });
  return Object.fromEntries(results.map(({ index, verdict }) => [paths[index], verdict]));
}

export function coverageRules({ agents }, verdict) {
  return agents[0].rules
    .filter((rule) => rule.origin === 'coverage' && (verdict ?? rule.verdict) === rule.verdict)
    .map(({ text }) => text)
    .sort();
}
