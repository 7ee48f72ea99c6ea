// Makes feature scopes from the older 70% of a history, and holds them against the edits that came later.
//   node bench/features-backtest.js [--features 6] CHECKOUT...
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { fail, fromSource, mean, percent, withClone } from './checkouts.js';

const TRAINING_SHARE = 0.7;
/** A feature with fewer later commits tests nothing. */
const LEAST_COMMITS = 3;
/** `init` warns that a larger match is more than a feature. */
const LARGE_SHARE = 0.1;

const { values, positionals } = parseArgs({
  options: { features: { type: 'string', default: '6' } },
  allowPositionals: true,
});
const wanted = Number(values.features);
if (positionals.length === 0 || !(wanted >= 1)) fail('usage: features-backtest.js [--features 6] CHECKOUT...');
const { patternMatcher, isMainlyAbout, significantFiles, likelyNames, findWords, featureKey, withoutExtension } =
  await fromSource(
    'patterns/path-pattern.ts',
    ...['backtest', 'likely', 'words'].map((name) => `facts/features/${name}.ts`),
  );

/** The newest commit of the main line that has at most 70% of the history behind it. */
function cutOf(git) {
  const sizeAt = (commit) => Number(git('rev-list', '--count', '--no-merges', commit));
  const line = git('rev-list', '--first-parent', 'HEAD').trim().split('\n');
  const most = TRAINING_SHARE * sizeAt('HEAD');
  let [low, high] = [0, line.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sizeAt(line[middle]) <= most) high = middle;
    else low = middle + 1;
  }
  return line[low];
}

/** The commits after the cut. A file that moves keeps the name that it first had, since no scope could foresee a move. */
function laterCommits(git, cut) {
  const log = git(
    'log',
    '--reverse',
    '--topo-order',
    '--no-merges',
    '--name-status',
    '-M',
    '-z',
    '--format=%x01',
    `${cut}..HEAD`,
  );
  const firstName = new Map();
  return log
    .split('\x01')
    .slice(1)
    .map((entry) => {
      const fields = entry.split('\0').slice(1, -1);
      const files = [];
      while (fields.length > 0) {
        const [status, path] = fields.splice(0, 2);
        files.push(firstName.get(path) ?? path);
        if (status.trim().startsWith('R')) firstName.set(fields.shift(), files.at(-1));
      }
      return { files };
    });
}

const rows = [];
for (const checkout of positionals) {
  await withClone(checkout, ({ git, scopeOf }) => {
    const cut = cutOf(git);
    const later = laterCommits(git, cut);
    git('checkout', '--quiet', cut);
    const tree = git('ls-files', '-z').split('\0').slice(0, -1);
    const existed = new Set(tree);
    let tested = 0;
    for (const { name } of likelyNames(tree)) {
      const keys = [featureKey(name)];
      const isNamed = (path) =>
        withoutExtension(path)
          .split('/')
          .some((each) => findWords(each, keys));
      if (tree.filter(isNamed).length > LARGE_SHARE * tree.length) continue;
      const commits = later.filter((commit) => isMainlyAbout(commit, isNamed));
      if (commits.length < LEAST_COMMITS) continue;
      if (++tested > wanted) break;
      const edits = commits.flatMap(significantFiles);
      const { patterns, related, allowed } = scopeOf(name, [...new Set([...tree, ...edits])]);
      const matchers = patterns.map(patternMatcher);
      const isOwn = (path) => matchers.some((matches) => matches(path));
      const isInScope = (path) => isOwn(path) || related.has(path);
      const share = (items, test) => items.filter(test).length / items.length;
      const row = {
        edits: edits.length,
        alone: share(edits, isOwn),
        held: share(edits, isInScope),
        allowed: share(edits, (path) => allowed.has(path)),
        old: share(edits, (path) => !isInScope(path) && existed.has(path)),
        named: share(edits, (path) => !isInScope(path) && !existed.has(path) && isNamed(path)),
        unnamed: share(edits, (path) => !isInScope(path) && !existed.has(path) && !isNamed(path)),
        fit: share(commits, (commit) => significantFiles(commit).every(isInScope)),
        scope: share(tree, isInScope),
      };
      rows.push(row);
      console.log(
        `${basename(resolve(checkout))} ${name}: ${commits.length} commits, ${row.edits} edits, ${describe(row)}`,
      );
    }
  });
}

function describe({ alone, held, allowed, fit, scope }) {
  return `${percent(held)} held (${percent(alone)} without related files, ${percent(allowed)} after the baseline), ${percent(fit)} of commits fit wholly, scope ${percent(scope)}`;
}

if (rows.length === 0) fail(`no likely feature has ${LEAST_COMMITS} later commits`);
const means = Object.fromEntries(Object.keys(rows[0]).map((key) => [key, mean(rows.map((row) => row[key]))]));
console.log(`Mean of ${rows.length} features: ${describe(means)}`);
console.log(
  `Missed: ${percent(means.old)} in files that existed, ${percent(means.named)} in new files with the name, ${percent(means.unnamed)} in other new files`,
);
console.log(`All edits together: ${percent(mean(rows.map(({ held, edits }) => held * edits)) / means.edits)} held`);
process.exitCode = means.held >= 0.8 && means.scope < 0.05 ? 0 : 1;
