import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, it } from 'vitest';
import { CLAUDE_LOGS, CURRENT, recordings } from '../../support/claude-logs.ts';
import { repository } from '../../support/repository.ts';

function totalOf(runs) {
  const names = runs.map(({ truth }) => truth.map(({ kind, outcome }) => outcome ?? kind));
  const count = (name) => names.flat().filter((each) => each === name).length;
  const isStep = (name) => ['approved', 'refused', 'interruption', 'follow-up'].includes(name);
  return {
    runs: runs.length,
    steppedIn: names.filter((run) => run.some(isStep)).length,
    calls: runs.flatMap(({ truth }) => truth.filter(({ call }) => call)).length,
    approvals: runs[0].version === CURRENT ? count('approved') : null,
    refusals: count('refused'),
    denials: count('denied'),
    unanswered: count('unanswered'),
    unrecorded: count('ran'),
    interruptions: count('interruption'),
    followUps: count('follow-up'),
  };
}

const runsOf = (release) => recordings.filter(({ version }) => version === release);

it.each([...new Set(recordings.map(({ version }) => version))])('counts copied logs of %s exactly', (version) => {
  const result = repository().perms(['stats', '--logs', join(CLAUDE_LOGS, version), '--replay', '--format', 'json']);
  expect(result.json()).toMatchObject({ total: totalOf(runsOf(version)), logs: { brokenLines: 0, otherRuns: 0 } });
  expect(result.stdout + result.stderr).not.toMatch(/CANARY|Skipped/);
});

it("counts the logs in the agent's own folder exactly, in all and by branch", () => {
  const repo = repository({ 'src/a.txt': '', 'docs/a.txt': '' });
  for (const { folder, files } of runsOf(CURRENT)) {
    for (const file of files) {
      const name = relative(folder, file).replace('-home-user-project', repo.root.replace(/[^a-zA-Z0-9]/g, '-'));
      repo.write({ [`~/.claude/projects/${name}`]: readFileSync(file, 'utf8').replaceAll('/home/user', repo.home) });
    }
  }
  const stats = (...args) => repo.perms(['stats', '--format', 'json', ...args]).json();
  const { total, folders } = stats();
  expect(total).toMatchObject(totalOf(runsOf(CURRENT)));
  expect(folders.find(({ name }) => name === 'docs/')).toMatchObject({ approvals: 6, refusals: 2 });
  expect(stats('--branch', 'epic/*').total).toMatchObject(
    totalOf(runsOf(CURRENT).filter(({ name }) => name === 'branch')),
  );
});
