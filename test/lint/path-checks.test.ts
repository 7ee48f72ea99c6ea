import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { linted } from '../support/lint.ts';

const FILES = { 'src/index.ts': '', 'src/payments/pay.ts': '', 'keys/a.pem': '', 'app/[id]/page.tsx': '' };
const rulesOf = (findings) => findings.map(({ rule }) => rule);
const savedIn = ({ root }) => JSON.parse(readFileSync(`${root}/.claude/settings.json`, 'utf8')).permissions;

/** Each rule is an error of this check, whose help holds the text beside it. */
async function expectDenies(check, cases) {
  const { of } = await linted({ deny: Object.keys(cases) }, FILES);
  expect(of(check).map(({ rule, severity, help }) => [rule, severity, help])).toEqual(
    Object.entries(cases).map(([rule, help]) => [rule, 'error', expect.stringContaining(help)]),
  );
}

describe('misanchored-path', () => {
  it('gives the anchor that was meant', () =>
    expectDenies('misanchored-path', {
      'Read(/Users/me/**/*.pem)': '"Read(//Users/me/**/*.pem)"',
      'Read(/opt/*.{pem,key})': '"Read(//opt/*.pem)" and "Read(//opt/*.key)"',
      'Read(/etc/shadow)': '"Read(//etc/shadow)"',
      'Edit(C:\\work\\**)': '"Edit(//c/work/**)"',
      'Read(//D:/keys/**)': '"Read(//d/keys/**)"',
      'Read(/~/.ssh/**)': '"Read(~/.ssh/**)"',
      'Edit(//keys/**)': '"Edit(/keys/**)"',
    }));

  it("leaves the project's own folders alone", async () => {
    const deny = ['Edit(/etc/**)', 'Edit(/tmp/**)', 'Read(/private/**)', 'Edit(/users/**)', 'Read(//etc/hosts)'];
    const { of } = await linted({ deny }, { 'etc/app.conf': '', '.gitignore': 'tmp\n', 'tmp/a': '' });
    expect(of('misanchored-path')).toEqual([]);
  });

  it('knows where user settings and nested settings count from', async () => {
    const files = {
      '~/.claude/settings.json': { permissions: { deny: ['Read(/**/*.pem)', 'Edit(/hooks/**)'] } },
      'web/.claude/settings.json': { permissions: { deny: ['Edit(/web/db/**)'] } },
      'web/db/a.sql': '',
    };
    const { of } = await linted(undefined, { ...FILES, ...files }, { user: true });
    expect(of('misanchored-path').map(({ witness }) => witness)).toEqual([
      { read: 'keys/a.pem' },
      { edit: 'web/db/a.sql' },
    ]);
  });
});

describe('unsupported-pattern', () => {
  it('says how to write what was meant', () =>
    expectDenies('unsupported-pattern', {
      'Read(/keys/*.{pem,key})': '"Read(/keys/*.pem)" and "Read(/keys/*.key)"',
      'Edit(/@(a|b)/**)': '"Edit(/a/**)" and "Edit(/b/**)"',
      'Read($HOME/.{aws,ssh}/**)': '"Read(~/.aws/**)" and "Read(~/.ssh/**)"',
      'Edit($CLAUDE_PROJECT_DIR/db/**)': '"Edit(/db/**)"',
      'Read($VAULT/**)': 'write the path out',
      'Edit(../other/**)': 'outside the project',
      'Edit(/src/../db/**)': '"Edit(/db/**)"',
      'Edit(src\\payments\\**)': '"Edit(src/payments/**)"',
      'Read( .env)': '"Read(.env)"',
      'Read(".env")': '"Read(.env)"',
      'Read(file_path:**/.env)': '"Read(**/.env)"',
      'Edit(/app/[id]/**)': JSON.stringify('Edit(/app/\\[id\\]/**)'),
      'Edit(/src/[!a]*)': 'list the characters',
    }));

  it('accepts real classes, escapes and odd names', async () => {
    const deny = [
      'Edit(/[Bb]in/**)',
      'Edit(/app/\\[id\\]/**)',
      'Edit(/app/(shop)/**)',
      'Edit(/routes/$id.tsx)',
      'Edit(/{a,b}/**)',
    ];
    expect((await linted({ deny }, { ...FILES, '{a,b}/c': '' })).of('unsupported-pattern')).toEqual([]);
  });

  it.each([
    [['Read(.env*)', 'Read(!.env.example)'], []],
    [['Read(!.env.example)', 'Read(.env*)'], ['Read(!.env.example)']],
    [['Read(/.env*)', 'Read(!.env.example)'], ['Read(!.env.example)']],
  ])('judges the negation in %j by its effect', async (deny, idle) => {
    expect(rulesOf((await linted({ deny })).of('unsupported-pattern'))).toEqual(idle);
  });
});

describe('unmatched-path', () => {
  it('finds near misses', () =>
    expectDenies('unmatched-path', {
      'Edit(/src/paymnets/**)': '"Edit(/src/payments/**)"',
      'Edit(/scr/index.ts)': '"Edit(/src/index.ts)"',
      'Read(/key/*.pem)': '"Read(/keys/*.pem)"',
    }));

  it('accepts what is not there yet, other words, other cases and a second spelling', async () => {
    const deny = ['/secrets/**', '/api/**', '/.npmrc', '/v2/**', '/SRC/**', '/ci.yml', '/ci.yaml'].map(
      (path) => `Edit(${path})`,
    );
    const { of } = await linted({ deny }, { ...FILES, '.nvmrc': '', 'v1/a': '', 'ci.yml': '' });
    expect(of('unmatched-path')).toEqual([]);
  });

  it('does not let --fix guess', async () => {
    const deny = ['Edit(/src/paymnets/**)'];
    expect(savedIn((await linted({ deny }, FILES, { fix: true })).repo).deny).toEqual(deny);
  });
});

describe('unanchored-path', () => {
  it('blames `cd` only where it changes what a deny covers', async () => {
    const { of } = await linted({ deny: ['Edit(src/**)', 'Edit(keys/*.pem)'] }, FILES);
    expect(of('unanchored-path').map(({ message }) => message)).toEqual([
      'src/** matches a folder of that name at any depth, not only at the project root',
      expect.stringContaining('also covers that path in the new folder'),
    ]);
  });

  it('advises no anchor for an allow on a protected path', async () => {
    const allow = ['Edit(.claude/skills/**)', 'Edit(.husky/**)', 'Edit(.claude/worktrees/**)', 'Edit(.claude/**)'];
    const { of } = await linted({ allow }, FILES);
    expect(of('unanchored-path').map(({ help }) => help.split(/[: ]/)[0])).toEqual(['remove', 'remove', 'use', 'use']);
  });

  it('leaves a deny on a bare name alone', async () => {
    const { of } = await linted({ allow: ['Edit(src/**)'], deny: ['Read(.env)', 'Read(**/*.pem)'] }, FILES);
    expect(rulesOf(of('unanchored-path'))).toEqual(['Edit(src/**)']);
  });

  it('mends a deny with both anchored forms, and keeps them', async () => {
    const { repo, of } = await linted({ deny: ['Edit(src/**)', 'Read(keys/**)'] }, FILES, { fix: true });
    expect(savedIn(repo).deny).toEqual(['Edit(/src/**)', 'Edit(/**/src/**)', 'Read(/keys/**)', 'Read(/**/keys/**)']);
    expect(of('redundant-rule')).toEqual([]);
  });
});

describe('write-rule', () => {
  it('mends the anchor too, as a guess', async () => {
    await expectDenies('write-rule', {
      'Write(/Users/x/**)': '"Edit(//Users/x/**)"',
      'Write(file_path:/etc/**)': '"Edit(//etc/**)"',
      'Write(C:\\work\\**)': '"Edit(//c/work/**)"',
    });
    expect((await linted({ deny: ['Write(/etc/**)'] }, FILES)).of('write-rule')).toMatchObject([
      { message: expect.stringContaining('so /etc/ is not protected'), fix: { safe: false } },
    ]);
  });

  it('does not advise a pattern that matches nothing either', () =>
    expectDenies('write-rule', { 'Write(file_path:**/*.pem)': '"Edit(**/*.pem)"' }));

  it('says that only the shell is open beside a Read deny', async () => {
    const { of } = await linted({ deny: ['Read(/keys/**)', 'Write(/keys/**)'] }, FILES);
    expect(of('write-rule')).toMatchObject([
      { severity: 'warning', witness: { bash: expect.stringContaining('> keys/') } },
    ]);
  });

  it('grades by what is lost', async () => {
    const permissions = { allow: ['Write(/app/**)'], deny: ['Write(/src/**)', 'Write(/keys/**)', 'Edit(/keys/**)'] };
    expect((await linted(permissions, FILES)).of('write-rule')).toMatchObject([
      { severity: 'warning', fix: { safe: false } },
      { severity: 'error', witness: { edit: 'src/index.ts' }, fix: { safe: true } },
      { severity: 'info', rule: 'Write(/keys/**)' },
    ]);
  });
});
