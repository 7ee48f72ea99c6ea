// Puts the recorded scenarios to a real agent again, shows what changed, and saves it. Exits 1 after a change.
//   npm run record -- claude|codex BINARY [--dry-run] [FILE…]
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { applyEdits, findNodeAtLocation, parseTree } from 'jsonc-parser';
import { bundleModules } from './bundle.js';

const { values, positionals } = parseArgs({ options: { 'dry-run': { type: 'boolean' } }, allowPositionals: true });
const [agent, binary, ...given] = positionals;
if (!['claude', 'codex'].includes(agent) || !binary) {
  console.error('usage: npm run record -- claude|codex BINARY [--dry-run] [FILE…]');
  process.exit(2);
}
const folder = fileURLToPath(new URL(`../fixtures/verdicts/${agent}`, import.meta.url));
const paths = given.length > 0 ? given : readdirSync(folder).map((name) => join(folder, name));
const totals = { same: 0, changed: 0, kept: 0 };
const whyKept = new Map();
const interrupt = new AbortController();
process.on('SIGINT', () => interrupt.abort(new Error('interrupted')));

/** Compares one scenario with its replay, and returns the new values by their place in it. */
function updatesOf(scenario, { answers, refusal }, version, title) {
  if ((refusal !== undefined) !== 'refused' in scenario) {
    totals.changed++;
    console.log(`${title}\n  ${refusal ? `no longer starts: ${refusal}` : 'now starts'}. Edit this scenario yourself.`);
    return [];
  }
  if (refusal) {
    totals.same += scenario.probes.length;
    return [[['engine', 'version'], version]];
  }
  const updates = scenario.probes.flatMap(({ verdict: before, ...call }, index) => {
    const { verdict, unprobed } = answers[index];
    totals[unprobed ? 'kept' : verdict === before ? 'same' : 'changed']++;
    if (unprobed) whyKept.set(unprobed, (whyKept.get(unprobed) ?? 0) + 1);
    if (unprobed || verdict === before) return [];
    console.log(`${title}\n  ${JSON.stringify(call)}: ${before} -> ${verdict}`);
    return [[['probes', index, 'verdict'], verdict]];
  });
  // A scenario is only as new as its oldest verdict.
  return answers.every(({ verdict }) => verdict) ? [...updates, [['engine', 'version'], version]] : updates;
}

const scratch = mkdtempSync(join(tmpdir(), 'perms-record-'));
try {
  await bundleModules(scratch, { replay: 'src/commands/test/replay.ts' });
  const { replay, versionOf } = await import(pathToFileURL(join(scratch, 'replay.mjs')));
  const run = { agent, binary: resolve(binary), signal: interrupt.signal };
  const version = await versionOf(run);
  for (const path of paths) {
    const text = readFileSync(path, 'utf8');
    const tree = parseTree(text);
    const edits = [];
    for (const [index, scenario] of JSON.parse(text).entries()) {
      const replayed = await replay(scenario, run);
      for (const [at, value] of updatesOf(scenario, replayed, version, `${basename(path)}: ${scenario.name}`)) {
        const node = findNodeAtLocation(tree, [index, ...at]);
        if (node) edits.push({ offset: node.offset, length: node.length, content: JSON.stringify(value) });
      }
    }
    if (!values['dry-run']) writeFileSync(path, applyEdits(text, edits));
  }
  for (const [why, amount] of whyKept) console.log(`${amount} kept, since ${why}`);
  console.log(`${agent} ${version}: ${totals.same} the same, ${totals.changed} changed, ${totals.kept} not probed`);
  process.exitCode = totals.changed > 0 ? 1 : 0;
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 2;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
