import { lstatSync, rmSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { init } from '../../src/commands/init/index.ts';
import { remove } from '../../src/commands/init/remove.ts';
import { repository } from '../support/repository.ts';

const disk = vi.hoisted(() => ({ writesLeft: Infinity }));
vi.mock('../../src/project/write-whole.ts', async (original) => {
  const real = await original();
  const writeWhole = (...args) => {
    if (disk.writesLeft-- <= 0) throw new Error('disk full');
    real.writeWhole(...args);
  };
  return { ...real, writeWhole };
});

const [SETTINGS, CONFIG, LOCK] = ['.claude/settings.json', '.perms/config.jsonc', '.perms/lock.json'];
const THEIRS = {
  model: 'opus',
  permissions: { allow: ['Bash(make, test)'], deny: ['Bash(rm *)', 'Edit(/.perms/**)'] },
};

function project(files = {}) {
  const repo = repository({ 'deploy/run.sh': 'x\n', 'src/a.ts': 'x\n', ...files });
  const cwd = repo.root;
  return {
    ...repo,
    init: (options = {}) => init({ cwd, ...options }),
    remove: (options = {}) => remove({ cwd, ...options }),
    status: () => repo.git('status', '--porcelain', '--ignored'),
    replace: (path, from, to) => repo.write({ [path]: repo.read(path).replace(from, to) }),
  };
}

test.each([
  ['tabs', JSON.stringify(THEIRS, null, '\t'), /\n\t\t\t"Edit\(\/deploy/],
  ['minified', JSON.stringify(THEIRS), /^\{.*,"ask":\[".*\}$/],
  ['CRLF and a BOM', `\uFEFF${JSON.stringify(THEIRS, null, 4).replaceAll('\n', '\r\n')}`, /^\uFEFF(.*\r\n)+\}$/],
  [
    'one-line lists',
    '{\n  "permissions": { "deny": ["Bash(a)", "Bash(b)"], "ask": [ ] }\n}\n',
    /\["Bash\(a\)", "Bash\(b\)",/,
  ],
  ['an empty file', '', /^\{\n/],
  ['an empty object', '{ }', /^\{\n/],
  [
    'a repeated key',
    '{"permissions":{"deny":["Bash(a)"],"deny":["Bash(b)"]}}',
    /\["Bash\(a\)"\],"deny":\["Bash\(b\)","Edit/,
  ],
])('%s: merges, reruns without change and removes to the same bytes', async (_, text, kept) => {
  const repo = project({ [SETTINGS]: text });
  await repo.init();
  expect(repo.read(SETTINGS)).toMatch(kept);
  expect(JSON.parse(repo.read(SETTINGS).trim()).permissions.deny).toContain('Edit(/deploy/**)');
  expect((await repo.init()).changes).toEqual([]);
  await repo.remove();
  expect(repo.read(SETTINGS)).toBe(text);
  expect(repo.status()).toBe('');
});

test.each([
  [{ [SETTINGS]: '{ "a": 1, }' }, '1:9: cannot parse the file: a trailing comma'],
  [{ [SETTINGS]: '[]' }, 'is not an object'],
  [{ [SETTINGS]: '{"permissions":{"deny":"x"}}' }, 'is not a list'],
  [{ [SETTINGS]: Buffer.from('{"note":"é"}', 'latin1') }, 'not UTF-8'],
  [{ [`${SETTINGS}/x`]: '' }, 'it is a folder'],
  [{ '.claude': '' }, '.claude is a file'],
  [{ [LOCK]: '{"version":2}' }, 'newer perms'],
])('refuses and writes nothing: %#', async (files, message) => {
  const repo = project(files);
  await expect(repo.init()).rejects.toThrow(message);
  expect(repo.status()).toBe('');
});

test('a dry run shows the diff and writes nothing', async () => {
  const repo = project();
  expect((await repo.init({ dryRun: true })).changes[0].diff.join('\n')).toMatch(/^\+ +"Edit\(\/deploy/m);
  expect(repo.status()).toBe('');
  await repo.init();
  repo.commit();
  expect((await repo.remove({ dryRun: true })).changes).toHaveLength(4);
  expect(repo.status()).toBe('');
});

test('an edited rule is named with a pin, which then holds', async () => {
  const repo = project();
  await repo.init();
  repo.replace(SETTINGS, 'Edit(/deploy/**)', 'Edit(/deploy/a/**)');
  const [warning] = (await repo.init()).warnings;
  expect(warning).toContain('Edit(/deploy/**) was deleted, or edited into Edit(/deploy/a/**)');
  repo.write({ [CONFIG]: `{ "version": 1, ${/"pins": \{.*\}/.exec(warning)[0]} }` });
  await repo.init();
  const { ask, deny } = repo.readJson(SETTINGS).permissions;
  expect(ask).toContain('Edit(/deploy/**)');
  expect(deny.filter((rule) => rule.includes('deploy'))).toEqual(['Edit(/deploy/a/**)']);
});

test('our exceptions move ahead of a later deny that they would weaken', async () => {
  const repo = project();
  await repo.init();
  repo.replace(SETTINGS, '"deny": [', '"deny": ["Read(.env*)",');
  await repo.init();
  const { deny } = repo.readJson(SETTINGS).permissions;
  expect(deny.indexOf('Read(.env*)')).toBeGreaterThan(deny.indexOf('Read(!.env*.example)'));
  expect(deny).toContain('Read(!.env*.example)');
  expect((await repo.init()).changes).toEqual([]);
});

test('warns where git ignores what it wrote', async () => {
  expect((await project({ '.gitignore': '.claude/\n' }).init()).warnings.join()).toContain(`Git ignores ${SETTINGS}`);
});

test('a checkout with CRLF changes nothing', async () => {
  const repo = project({ [SETTINGS]: '{\n  "permissions": {\n  }\n}\n' });
  await repo.init();
  for (const path of [SETTINGS, CONFIG, LOCK]) repo.replace(path, /\n/g, '\r\n');
  expect((await repo.init()).changes).toEqual([]);
  await repo.remove();
  expect(repo.read(SETTINGS)).toBe('{\r\n  "permissions": {\r\n  }\r\n}\r\n');
});

test.each(['{\n  "version": 1 // why\n}\n', '{\n  "version": 1, // why\n}\n', '{"version":1,"maxRules":9}'])(
  'saved flags come out of %j again',
  async (text) => {
    const repo = project({ [CONFIG]: text });
    await repo.init({ maxRules: 5 });
    await repo.init({ maxRules: 6 });
    expect(repo.read(CONFIG)).toMatch(/1, \/\/ why\n {2}"maxRules": 6|"maxRules":6/);
    await repo.remove();
    expect(repo.read(CONFIG)).toBe(text);
  },
);

test('--remove keeps what a person changed or added among the saved flags', async () => {
  const repo = project({ 'lcov.info': 'SF:src/a.ts\nDA:1,1\nend_of_record\n' });
  await repo.init({ byCoverage: [], maxRules: 5 });
  repo.replace(CONFIG, '"maxRules": 5', '"maxRules": 7');
  repo.replace(CONFIG, '"byCoverage": {}', '"byCoverage": { "allowAt": 90 }');
  await repo.remove();
  expect(repo.read(CONFIG)).toMatch(/"allowAt": 90[\s\S]*"maxRules": 7/);
});

test.each([0, 1, 2, 3])('a crash after %i writes loses nothing', async (writes) => {
  const repo = project({ [SETTINGS]: THEIRS, 'infra/main.tf': 'x\n' });
  for (const finish of [async () => {}, repo.init]) {
    await repo.init({ maxRules: 5 });
    repo.git('mv', 'deploy', 'k8s');
    disk.writesLeft = writes;
    await expect(repo.init({ maxRules: 6 })).rejects.toThrow('disk full');
    disk.writesLeft = Infinity;
    expect((await finish())?.warnings ?? []).toEqual([]);
    await repo.remove();
    repo.git('mv', 'k8s', 'deploy');
    expect(repo.status()).toBe('');
  }
});

test.each([SETTINGS, '.claude', '.perms'])('refuses %s as a link out of the repository', async (path) => {
  const repo = project({ '.gitignore': '.perms\n' });
  repo.link(path, repo.locate('~/elsewhere'));
  await expect(repo.init()).rejects.toThrow('out of the repository');
  expect(repo.exists('~/elsewhere')).toBe(false);
});

test('writes and removes through a link inside the repository', async () => {
  const repo = project();
  repo.link(SETTINGS, '../src/settings.json');
  repo.commit();
  await repo.init();
  expect(repo.read('src/settings.json')).toContain('Edit(/deploy/**)');
  await repo.remove();
  expect(lstatSync(repo.locate(SETTINGS)).isSymbolicLink()).toBe(true);
  expect(repo.status()).toBe('');
});

test('settings that were deleted and generated again go whole', async () => {
  const repo = project({ [SETTINGS]: '{"permissions":{"deny":[]}}' });
  await repo.init();
  rmSync(repo.locate(SETTINGS));
  await repo.init();
  await repo.remove();
  expect(repo.exists(SETTINGS)).toBe(false);
});

test('--remove names the lines that a person added to generated text', () => {
  const repo = repository();
  repo.perms(['init']);
  const path = '.claude/rules/perms.md';
  repo.write({
    [path]: repo.read(path).split('\n').toSpliced(8, 0, '- Never touch billing.', '- Or legal.').join('\n'),
  });
  expect(repo.perms(['init', '--remove']).stderr).toContain(`${path}:9:1: this line stands in generated text`);
});

test('--remove takes out the drafts of a killed run, even one that wrote no lock', () => {
  const repo = repository();
  repo.write({ '.perms/lock.json.0123abcd.perms-tmp': '{', '.claude/rules/perms.md.0123abcd.perms-tmp': '#' });
  repo.perms(['init', '--remove']);
  expect([repo.exists('.perms'), repo.exists('.claude')]).toEqual([false, false]);
});
