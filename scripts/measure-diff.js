// Runs `perms diff` on recent commits of real repositories: some that change an agent's settings, and some that do not.
// Usage: node scripts/measure-diff.js SETTINGS_COMMITS OTHER_COMMITS CLONE...   (the counts are for each clone)
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { diff } from 'agent-perms';

const PERMS = fileURLToPath(new URL('../bin/perms.js', import.meta.url));

const SETTINGS = ['.claude/settings.json', '.codex/config.toml', '.codex/rules'];
const [settingsCount, otherCount, ...clones] = process.argv.slice(2);
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const rows = { settings: [], other: [] };

for (const cwd of clones) {
  const git = (...args) =>
    execFileSync('git', args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 })
      .trim()
      .split('\n');
  const log = (...paths) => git('log', '--no-merges', '--min-parents=1', '--format=%H', '--', ...paths);
  const touching = log(...SETTINGS);
  const commits = {
    settings: touching.slice(0, Number(settingsCount)),
    other: log()
      .filter((id) => !touching.includes(id))
      .slice(0, Number(otherCount)),
  };
  for (const [kind, ids] of Object.entries(commits)) {
    for (const id of ids) {
      const result = await diff({ cwd, base: `${id}~1`, head: id });
      const args = [PERMS, 'diff', '--base', `${id}~1`, '--head', id];
      const text =
        result.changes.length > 0 ? execFileSync('node', args, { cwd, encoding: 'utf8', stdio: 'pipe' }) : '';
      const parts = text.split('\n\n').filter((part) => /^(Widens|May widen|Narrows) /.test(part));
      const lines = parts.join('\n').split('\n');
      const patch = git('diff', `${id}~1`, id, '--', ...SETTINGS);
      rows[kind].push({ ...result.summary, length: lines.length, patch: patch.length });
      if (kind === 'settings' || result.changes.length > 0) console.log(`## ${kind} ${cwd} ${id}\n${lines.join('\n')}`);
    }
  }
}

for (const [kind, all] of Object.entries(rows)) {
  const failing = all.filter(({ widens, mayWiden }) => widens + mayWiden > 0).length;
  const certain = all.filter(({ widens }) => widens > 0).length;
  console.log(`${kind}: ${all.length} commits, ${failing} fail widening, ${certain} fail certain-widening`);
}
const [length, patch] = ['length', 'patch'].map((key) => median(rows.settings.map((row) => row[key])));
console.log(`median lines for a change to settings: ${length}, against ${patch} in its text diff`);
