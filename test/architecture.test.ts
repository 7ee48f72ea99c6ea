// The invariants of docs/architecture.md that can be read off the source.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { AGENTS } from '../src/agents/index.ts';
import { PROJECT_ROOT } from './support/repository.ts';

/** A folder may import itself and those in earlier rows. */
const LAYERS = [
  ['util'],
  ['patterns'],
  ['model'],
  ['shell'],
  ['catalog'],
  ['repo'],
  ['facts'],
  ['project'],
  ['policy'],
  ['enforce'],
  ['agents'],
  ['lint', 'review', 'stats', 'cap'],
  ['commands'],
  ['action', 'cli.ts', 'index.ts'],
];

const SOURCE = join(PROJECT_ROOT, 'src');
const files = readdirSync(SOURCE, { recursive: true })
  .map((path) => path.replaceAll('\\', '/'))
  .filter((path) => path.endsWith('.ts') && !path.endsWith('.d.ts'))
  .map((path) => {
    const text = readFileSync(join(SOURCE, path), 'utf8');
    const imports = [...text.matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) =>
      name.startsWith('.') ? posix.join(posix.dirname(path), name) : name,
    );
    return { path, folder: path.split('/')[0], text, imports };
  });
const pathsWhere = (isFound) => files.filter(isFound).map(({ path }) => path);
const importing = (pattern) => pathsWhere(({ imports }) => imports.some((name) => pattern.test(name)));
const layerOf = (folder) => LAYERS.findIndex((row) => row.includes(folder));

test('each folder imports only those before it', () => {
  expect(pathsWhere(({ folder }) => layerOf(folder) < 0)).toEqual([]);
  const upward = files.flatMap(({ path, folder, imports }) =>
    imports
      .filter((name) => name.endsWith('.ts') && name.split('/')[0] !== folder)
      .filter((name) => layerOf(name.split('/')[0]) >= layerOf(folder))
      .map((name) => `${path} imports ${name}`),
  );
  expect(upward).toEqual([]);
});

test.each(AGENTS)('only its own folder and the list know of $title', ({ id, title }) => {
  const isOutside = ({ path }) => !path.startsWith(`agents/${id}/`) && path !== 'agents/index.ts';
  expect(
    pathsWhere((file) => isOutside(file) && file.imports.some((name) => name.startsWith(`agents/${id}/`))),
  ).toEqual([]);
  // A comment may give an agent as an example, so comments are taken out.
  const codeOf = ({ text }) => transformSync(text, { loader: 'ts', minifyWhitespace: true }).code;
  const name = new RegExp(`${id}|${title}`, 'i');
  expect(pathsWhere((file) => file.folder !== 'agents' && name.test(file.text) && name.test(codeOf(file)))).toEqual([]);
});

test('util, patterns and model do no I/O', () => {
  const doesIo = importing(/^node:(?!path$|crypto$)|^simple-git$/);
  expect(doesIo.filter((path) => layerOf(path.split('/')[0]) <= layerOf('model'))).toEqual([]);
});

test('only the scripted model and the Action use the network', () => {
  const users = [
    ...importing(/^node:(https?2?|tls|dgram|dns)$/),
    ...pathsWhere(({ text }) => /(?<![\w.])(fetch|createConnection|connect)\(/.test(text)),
  ];
  expect(users.filter((path) => !/^agents\/shared\/live\/|^action\//.test(path))).toEqual([]);
});

test('the only programs that are started are git, an agent under test, and the approved command of a capped job', () => {
  const users = importing(/^node:child_process$|^simple-git$/);
  expect(
    users.filter((path) => !/^repo\/git|^review\/tests\/live\.ts$|^agents\/shared\/live\/|^cap\//.test(path)),
  ).toEqual([]);
});

test('a function returns its warnings, and does not push them into a list that it was given', () => {
  const pushesIntoOthers = ({ text }) =>
    [...text.matchAll(/([\w.]*(?:warnings|notes))\.push\(/gi)].some(([, list]) => !text.includes(`const ${list}`));
  const takesList = ({ text }) => /[(,]\s*(warnings|notes): (string\[\]|Set<string>)\s*[,)]/.test(text);
  expect(pathsWhere((file) => pushesIntoOthers(file) || takesList(file))).toEqual([]);
});

test('only the terminal module and the Action print', () => {
  const printers = pathsWhere(({ text }) => /process\.std(out|err)\.write|console\./.test(text));
  expect(printers.filter((path) => !/^commands\/shared\/terminal\.ts$|^action\//.test(path))).toEqual([]);
});

test('the built-in agents have the same folders', () => {
  const [first, second] = AGENTS.map(({ id }) =>
    readdirSync(join(SOURCE, 'agents', id)).filter((name) => name !== 'starlark'),
  );
  expect(first).toEqual(second);
});

test("only the change set writes to a repository's files", () => {
  const writers = pathsWhere(({ text }) => /\b(write|append)File(Sync)?\(|\bwriteWhole\(/.test(text));
  // The others write a job's ledger, a run's records, a throwaway copy, the report's page, git's exclude file, a user's trust and the Action's outputs.
  const others =
    /^(cap|commands\/cap|action)\/|^enforce\/run|\/live[/.]|^commands\/(doctor|report\/html|test\/replay)|^project\/git-exclude/;
  expect(writers.filter((path) => !others.test(path))).toEqual(['project/change-set.ts', 'project/write-whole.ts']);
});
