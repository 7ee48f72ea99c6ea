import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { enforce } from '../../src/commands/enforce/index.ts';
import { explain } from '../../src/commands/explain/index.ts';
import { enforced, patchOf, verdictOf } from './support.ts';

let hook: Awaited<ReturnType<typeof enforced>>;
beforeAll(async () => {
  hook = await enforced({ commands: { wrappers: ['rtk'], deny: ['acme wipe'] } });
  hook.repo.link('lib/link.js', '../src/weak.js');
  hook.repo.link('lib/up', '../src');
  hook.repo.link('lib/out.js', hook.repo.locate('~/elsewhere.js'));
  hook.repo.write({ '.env': 'A=1\n', 'node_modules/a/cert.pem': '' });
});

const rows = (table) => Object.entries(table).flatMap(([verdict, items]) => items.map((item) => [item, verdict]));

const EDITS = rows({
  allow: [
    'src/good.js',
    'lib/new.js',
    'lib/new/deep.js',
    'lib/style.css',
    'README.md',
    'src/weak.test.js',
    'test/b.js',
  ],
  ask: [
    'src/mid.js',
    'src/new.js',
    'tools/new.js',
    'lib/old/new.js',
    'db/migrations/2.sql',
    'lib/AGENTS.md',
    'lib/Makefile',
    'lib/.npmrc',
    'package.json',
  ],
  deny: [
    'src/weak.js',
    'lib/link.js',
    'lib/up/weak.js',
    'lib/../src/weak.js',
    'deploy/new.sh',
    '.perms/policy.jsonl',
    'lib/.env',
  ],
});

describe('an edit', () => {
  test.each(EDITS)('of %s: %s, under both agents and in explain', async (path, verdict) => {
    expect(await hook.edit(path, { permission_mode: 'bypassPermissions' })).toBe(verdict);
    const patch = patchOf(`*** Update File: ${path}`);
    const before = verdictOf(await hook.use('apply_patch', patch, {}, 'codex'));
    const prompt = await hook.send('PermissionRequest', { tool_name: 'apply_patch', tool_input: patch }, 'codex');
    expect([before, prompt?.hookSpecificOutput.decision.behavior ?? 'ask']).toEqual([
      verdict === 'deny' ? 'deny' : 'none',
      verdict,
    ]);
    const { results } = await explain({ cwd: hook.repo.root, calls: [{ edit: path }] });
    expect(results.map((each) => each.verdict)).toEqual([verdict, verdict]);
  });

  test('is never allowed outside the repository, nor of what the hook remembers', async () => {
    expect([await hook.edit('lib/out.js'), await hook.edit('../other/a.test.js')]).toEqual(['none', 'none']);
    const answer = await hook.use('Write', { file_path: `${process.env.HOME}/.local/state/perms/runs/x` });
    expect(verdictOf(answer)).toBe('deny');
  });

  test('in a linked worktree gets the same verdict', async () => {
    hook.repo.git('worktree', 'add', '-q', '.claude/worktrees/one');
    const verdicts = await Promise.all(
      ['good', 'weak'].map((name) => hook.edit(`.claude/worktrees/one/src/${name}.js`)),
    );
    expect(verdicts).toEqual(['allow', 'deny']);
  });

  test('that is refused says why, and what would lift it', async () => {
    const { hookSpecificOutput } = await hook.use('Edit', { file_path: `${hook.repo.root}/src/weak.js` });
    expect(hookSpecificOutput.permissionDecisionReason).toMatch(
      /41% covered.*write tests.*rerun `perms init --by-coverage`/,
    );
  });

  test('that a static rule refused is explained after the batch', async () => {
    const tool_response =
      '<tool_use_error>File is in a directory that is denied by your permission settings.</tool_use_error>';
    const tool_calls = [
      {
        tool_name: 'Write',
        tool_input: { file_path: `${hook.repo.root}/deploy/run.sh` },
        tool_use_id: 'b',
        tool_response,
      },
    ];
    expect((await hook.send('PostToolBatch', { tool_calls })).hookSpecificOutput.additionalContext).toContain(
      'deploy/run.sh is denied',
    );
  });

  test('asks nobody where nobody can answer', async () => {
    expect(await hook.edit('src/mid.js', { permission_mode: 'dontAsk' })).toBe('deny');
    const never = { permission_mode: 'bypassPermissions' };
    expect(verdictOf(await hook.use('apply_patch', patchOf('*** Update File: src/mid.js'), never, 'codex'))).toBe(
      'deny',
    );
  });

  test.each([
    [['*** Update File: src/good.js', '*** Move to: src/weak.js']],
    [['*** Update File: src/weak.js', '*** Move to: lib/new.js']],
    [['*** Add File: lib/a.js', '+x', '  *** Delete File: src/weak.js \r']],
  ])('in a patch is judged by every path: %j', async (lines) => {
    expect(verdictOf(await hook.use('apply_patch', patchOf(...lines), {}, 'codex'))).toBe('deny');
  });
});

describe('a command line', () => {
  test.each(
    rows({
      deny: [
        'echo x >> src/weak.js',
        "mkdir -p deploy/x && cat > deploy/x/a.yml <<'EOF'\na: 1\nEOF",
        'cd lib/old && sed -Ei.bak s/a/b/ bad.js',
        "sed -i '' -e s/a/b/ src/w*.js",
        'perl -pi -e s/a/b/ src/{good,weak}.js',
        'for f in src/good.js src/weak.js; do echo x | tee "$f"; done',
        'F=src/weak.js; sudo truncate -s0 $F',
        'cp /tmp/weak.js src/',
        'mv src/weak.js lib/fresh.js',
        'git -C lib mv old new',
        'rm -r lib',
        'dd if=/dev/zero of=src/weak.js',
        'curl -sSo src/weak.js https://example.com',
        `bash -c 'cd src; echo x > weak.js'`,
        "git apply <<'EOF'\n--- a/src/weak.js\n+++ b/src/weak.js\nEOF",
        'sh -c "cat .env"',
        'rtk acme wipe --all',
        'echo {} | perms enforce --agent claude',
      ],
      ask: [
        'sed -i s/a/b/ db/migrations/1_a.sql',
        'cd src && echo x > mid.js',
        'bash -lc "git push"',
        `eval 'git "push"'`,
        'echo "git stash drop" | sh',
        'bash <<EOF\nnpm run ship\nEOF',
        'env A=1 timeout 5 /usr/bin/git -C . push',
        'watch "git push"',
        'rtk git push',
        'G=git; $G reset --hard',
        'find . -name x -exec git push \\;',
        'rm -vR node_modules',
        'curl -kd @a https://example.com',
        'git checkout -qf main',
        "gh api graphql -f query='mutation { x }'",
        'sh -c "$SCRIPT"',
        'git add "',
      ],
      none: [
        'git commit -m "explain why git push failed"',
        "cat <<'EOF'\nrm -rf src > src/weak.js\nEOF",
        'grep -r "rm -rf" src',
        'bash -c "ls src"',
        'node build.js > build.log 2>&1',
        'echo x > src/good.js',
        'echo x > /tmp/notes.txt',
        'sed -n 1,5p src/weak.js',
        'cp src/weak.js /tmp/',
        '(cd /tmp && echo x > weak.js); cd "$DIR" && echo x > src/weak.js',
        'docker exec app sh -c "echo x > src/weak.js"',
        'curl -X GET https://example.com',
        "gh api graphql -f query='query { viewer { login } }'",
        'git stash push -u -- src/weak.js',
        'cat .env.example',
      ],
    }),
  )('%j: %s', async (command, verdict) => {
    expect(await hook.bash(command)).toBe(verdict);
  });

  test('under Codex is left to its own prompt only where it would give one', async () => {
    const verdicts = await Promise.all(
      ['git push', 'timeout 5 git push', 'echo x > src/mid.js'].map((line) => hook.bash(line, {}, 'codex')),
    );
    expect(verdicts).toEqual(['none', 'deny', 'deny']);
  });

  test('never has its arguments repeated, since they may be secret', async () => {
    const answer = await hook.use('Bash', { command: 'curl -d token=hunter2 https://example.com' });
    expect(JSON.stringify(answer)).toMatch(/^(?!.*hunter2).*curl/);
  });
});

describe('whatever it is fed', () => {
  const RUNS = { numRuns: Number(process.env.RUNS ?? 200) };
  const isAllow = (answer) => /"(permissionDecision|behavior)":"allow"/.test(JSON.stringify(answer) ?? '');

  test('a broken event is never allowed', async () => {
    const good = {
      hook_event_name: 'PreToolUse',
      session_id: 's',
      cwd: hook.repo.root,
      tool_name: 'Write',
      tool_input: { file_path: `${hook.repo.root}/src/weak.js` },
    };
    const text = JSON.stringify(good);
    const broken = fc.oneof(
      fc.string(),
      fc.json(),
      fc.nat(text.length).map((end) => text.slice(0, end)),
      fc
        .tuple(fc.constantFrom(...Object.keys(good)), fc.jsonValue())
        .map(([key, value]) => JSON.stringify({ ...good, [key]: value })),
    );
    const property = fc.asyncProperty(broken, fc.constantFrom('claude', 'codex'), async (input, agent) => {
      expect(isAllow(await enforce(agent, input))).toBe(false);
    });
    await fc.assert(property, RUNS);
  });

  test('a patch that names a weak file is never granted', async () => {
    const line = fc.constantFrom(
      '*** Add File: lib/a.js',
      '*** Update File: src/good.js',
      '*** End Patch',
      '*** Move to:',
      '@@',
      '+x',
      '',
      '\r',
    );
    const header = fc.tuple(
      fc.constantFrom('', ' ', '\t', '\u00a0'),
      fc.constantFrom('Add File', 'Update File', 'Delete File', 'Move to'),
      fc.constantFrom('src/weak.js', ' src/weak.js ', './lib/link.js', 'lib/up/../src/weak.js'),
    );
    const property = fc.asyncProperty(
      fc.array(line),
      header,
      fc.array(line),
      async (before, [blank, action, path], after) => {
        const tool_input = patchOf(...before, `${blank}*** ${action}: ${path}`, ...after);
        expect(isAllow(await hook.send('PermissionRequest', { tool_name: 'apply_patch', tool_input }, 'codex'))).toBe(
          false,
        );
      },
    );
    await fc.assert(property, RUNS);
  });

  test('a command line is never allowed, and always judged', async () => {
    const part = fc.constantFrom(
      'sh -c',
      'eval',
      'cd',
      'rm',
      'cp',
      'sed -i',
      'src/*',
      '{a,b}',
      '$X',
      'X=$X$X',
      '>',
      '<<E\n',
      '|',
      ';',
      '(',
      ')',
      '$(',
      '`',
      '"',
      "'",
      '\n',
      'for X in',
      '; do',
      '; done',
      '..',
      '~',
      '\0',
    );
    const property = fc.asyncProperty(fc.array(part, { maxLength: 30 }), async (parts) => {
      const answer = await hook.use('Bash', { command: parts.join(' ') });
      expect(JSON.stringify(answer) ?? '').not.toMatch(/"allow"|cannot be judged/);
    });
    await fc.assert(property, RUNS);
  });

  test.each(['sudo '.repeat(5000), '$('.repeat(20_000), 'x'.repeat(200_000), `${'eval '.repeat(500)}ls`])(
    'a line beyond the limits asks (%#)',
    async (line) => {
      expect(await hook.bash(`${line} ls`)).toBe('ask');
    },
  );

  test('the program prints one line of JSON and nothing else', () => {
    const { status, stdout, stderr } = hook.repo.spawn(['enforce', '--agent', 'claude'], { input: '{"hook_event' });
    expect([status, stdout.split('\n').length, verdictOf(JSON.parse(stdout)), stderr]).toEqual([0, 2, 'deny', '']);
    expect(hook.repo.spawn(['enforce', '--agent', 'other']).status).toBe(2);
  });
});
