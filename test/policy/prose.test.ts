import { expect, test } from 'vitest';
import { AGENTS } from '../../src/agents/index.ts';
import { explain } from '../../src/commands/explain/index.ts';
import { gradeFiles } from '../../src/policy/grades.ts';
import { list } from '../repo/listed-files.ts';
import { memorySnapshot } from '../support/memory.ts';
import { byCoverage, contents, measured, verdicts } from './support.ts';

const gradesOf = async (files, coverage = {}, config = {}) => {
  const graded = await gradeFiles(memorySnapshot(files), [], new Map(Object.entries(coverage)), config, AGENTS);
  return Object.fromEntries(graded.map(({ path, grade }) => [path, grade]));
};
const table = (byValue) =>
  Object.fromEntries(Object.entries(byValue).flatMap(([value, paths]) => list(paths).map((path) => [path, value])));

test('prose is told from instructions, and from what only looks like it', async () => {
  const expected = table({
    prose: `README.md CHANGES.txt docs/a.rst docs/a.png docs/commands/run.md src/README.md .changeset/a.md po/de.po
      web/locales/de.json .github/CONTRIBUTING.md`,
    instructions: `CLAUDE.md src/AGENTS.md docs/CLAUDE.local.md docs/style.md docs/deep.md .claude/commands/a.md
      .cursor/rules/a.mdc .github/copilot-instructions.md tools/pdf/SKILL.md tools/pdf/README.md commands/ship.md`,
    other: `requirements.txt docs/requirements.txt docs/a.mdx docs/mkdocs.yml docs/a.svg templates/mail.md src/system.md
      docs/prompts/a.md locales/package.json LICENSE.md maskfile.md`,
    unmeasured: 'docs/conf.py docs/Makefile CMakeLists.txt locales/index.js',
  });
  const imports = { 'CLAUDE.md': '\uFEFFSee @docs/style.md.\r\n', 'docs/style.md': '@./deep.md and me@README.md' };
  expect(await gradesOf({ ...contents(Object.keys(expected)), ...imports })).toEqual(expected);
  expect(await gradesOf({ 'README.md': '' }, {}, { allowProse: false })).toEqual({ 'README.md': 'other' });
});

test('types, examples and test helpers are not weak source', async () => {
  const expected = table({
    other: 'src/user.ts src/a.d.ts',
    support: 'examples/a.py src/a.stories.tsx src/test-utils.ts internal/assert/a.go',
    weak: 'src/samples/a.ts com/example/A.java pkg/testing/a.go',
  });
  const files = {
    ...contents(Object.keys(expected)),
    'src/user.ts': 'export interface User {}\n',
    'internal/assert/a.go': 'package assert\nfunc Nil(t *testing.T) {}\n',
  };
  expect(await gradesOf(files, Object.fromEntries(Object.keys(files).map((path) => [path, [0, 1]])))).toEqual(expected);
});

test('the rules free prose, new pages too, and reach nothing beside it', async () => {
  const repo = measured(
    { 'src/a.ts': 90 },
    list(
      'README.md docs/a.md docs/b.md docs/style.md docs/conf.py docs/site.yml config/README.md config/app.yml src/AGENTS.md',
    ),
  );
  repo.write({ 'CLAUDE.md': '@docs/style.md\n' });
  await byCoverage(repo, { agent: 'all' });
  const expected = table({
    allow: 'README.md docs/a.md docs/new/page.md config/README.md',
    ask: `docs/style.md docs/conf.py docs/site.yml docs/new.js docs/new.mdx docs/CLAUDE.md config/app.yml src/AGENTS.md
      src/new/CLAUDE.local.md GEMINI.md`,
  });
  expect(await verdicts(repo, Object.keys(expected))).toEqual(expected);

  const paths = list('docs/a.md docs/style.md docs/conf.py docs/site.yml config/app.yml src/AGENTS.md');
  const { results } = await explain({ cwd: repo.root, agent: 'codex', calls: paths.map((edit) => ({ edit })) });
  expect(results.map(({ verdict }) => verdict)).toEqual(list('allow ask ask ask ask ask'));
});
