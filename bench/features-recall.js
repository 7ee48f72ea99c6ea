// How many of a feature's labelled files `perms init --by-feature` finds, without and with its related files.
//   node bench/features-recall.js [--labels DIR] CHECKOUT...
// DIR/NAME/labels.json holds {"features": {"name": [paths]}} for the checkout whose folder is NAME.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { fail, mean, percent, withClone } from './checkouts.js';

/** The baseline asks for these, whatever the feature. */
const MIGRATION = /(^|\/)(migrations?|migrate)\//;

const labels = { type: 'string', default: fileURLToPath(new URL('../../shared/repos', import.meta.url)) };
const { values, positionals } = parseArgs({ options: { labels }, allowPositionals: true });
if (positionals.length === 0) fail('usage: features-recall.js [--labels DIR] CHECKOUT...');

const rows = [];
for (const checkout of positionals) {
  const name = basename(resolve(checkout));
  const file = join(values.labels, name, 'labels.json');
  if (!existsSync(file)) fail(`${file} does not exist`);
  await withClone(checkout, ({ scopeOf }) => {
    for (const [feature, labelled] of Object.entries(JSON.parse(readFileSync(file, 'utf8')).features)) {
      const wanted = labelled.filter((path) => !MIGRATION.test(path));
      const scope = scopeOf(feature, wanted);
      const missed = wanted.filter((path) => !scope.allowed.has(path));
      const outside = wanted.filter((path) => !scope.allowed.has(path) || scope.related.has(path));
      const [allowed, withRelated] = [outside, missed].map(({ length }) => 1 - length / wanted.length);
      rows.push({ allowed, withRelated });
      console.log(
        `${name} ${feature}: ${percent(allowed)} allowed, ${percent(withRelated)} with ${scope.related.size} related`,
      );
      for (const path of missed) console.log(`  missed ${path}`);
    }
  });
}
const [allowed, withRelated] = ['allowed', 'withRelated'].map((key) => mean(rows.map((row) => row[key])));
console.log(
  `Mean recall of ${rows.length} features: ${percent(allowed)} allowed, ${percent(withRelated)} with related files`,
);
process.exitCode = withRelated >= 0.9 ? 0 : 1;
