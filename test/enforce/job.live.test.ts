// Runs the steps of the jobs in docs/unattended.md under the real agents, with a scripted model. .ci/agents installs them.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { withModel } from '../../src/agents/shared/live/model.ts';
import { PAGES } from '../docs/manual.ts';
import { lcov, REPORT } from '../policy/support.ts';
import { BIN, repository } from '../support/repository.ts';

const JOBS = Object.assign(
  {},
  ...PAGES.find(({ path }) => path === 'docs/unattended.md')
    .blocks('yaml')
    .map((text) => parse(text).jobs),
);
const FIGURES = { 'src/good.js': 100, 'src/mid.js': 60, 'src/weak.js': 41, 'lib/fine.js': 100 };

// Codex's sandbox cannot hide missing files in a home that lies in /tmp, which it makes writable.
const homes = process.env.PERMS_CODEX_BIN && mkdtempSync('/var/tmp/perms-job-');
beforeAll(() => homes && void vi.stubEnv('HOME', homes));
afterAll(() => {
  vi.unstubAllEnvs();
  if (homes) rmSync(homes, { recursive: true });
});

const claudeReply = (root, call, id) => {
  const [name, input] = call?.edit
    ? ['Write', { file_path: `${root}/${call.edit}`, content: 'edited\n' }]
    : call?.read
      ? ['Read', { file_path: `${root}/${call.read}` }]
      : ['Bash', { command: call?.bash }];
  const [content_block, delta] = call
    ? [
        { type: 'tool_use', id, name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: 'done' },
      ];
  const usage = { input_tokens: 1000, output_tokens: 1 };
  return [
    {
      type: 'message_start',
      message: { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'm', content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
};

const codexReply = (_, call, call_id) => {
  const item = !call
    ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'done' }] }
    : call.edit
      ? {
          type: 'custom_tool_call',
          call_id,
          name: 'apply_patch',
          input: `*** Begin Patch\n*** Add File: ${call.edit}\n+edited\n*** End Patch\n`,
        }
      : {
          type: 'function_call',
          call_id,
          name: 'exec_command',
          arguments: JSON.stringify({ cmd: call.bash ?? `cat ${call.read}`, login: false }),
        };
  const usage = { input_tokens: 1000, output_tokens: 1, total_tokens: 1001 };
  return [
    { type: 'response.created', response: { id: 'r' } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: 'r', usage } },
  ];
};

/** A `null` among the calls ends the model's turn. Returns each step's result, and all that the model was told. */
async function runJob(agent, binary, calls, { config = {}, skip = [] } = {}) {
  const repo = repository({
    '.gitignore': 'coverage/\n',
    '.perms/config.jsonc': { version: 1, commands: { allow: ['node tools/gen.js'] }, ...config },
    'db/migrations/1_a.sql': 'a\n',
    'tools/gen.js':
      "require('fs').writeFileSync('lib/fine.js', 'a'); require('fs').writeFileSync('lib/AGENTS.md', 'a');\n",
    ...Object.fromEntries(Object.keys(FIGURES).map((path) => [path, 'run();\n'])),
  });
  repo.write({ [REPORT]: lcov(FIGURES) });
  expect(repo.perms(['init', '--by-coverage', '--enforce', '--unattended', '--agent', agent]).status).toBe(0);
  repo.commit();
  repo.link('~/bin/perms', BIN);
  repo.link(`~/bin/${agent}`, binary);
  repo.write({ '~/tmp/.keep': '', '~/.gitconfig': '[user]\nname = test\nemail = test@example.com\n' });

  let [told, next] = ['', 0];
  const reply = (request) => {
    const isAgents = agent === 'codex' || request.tools?.length > 1;
    if (isAgents) told = JSON.stringify(request.messages ?? request.input);
    return (agent === 'codex' ? codexReply : claudeReply)(
      repo.root,
      isAgents ? calls[next++] : undefined,
      `call_${next}`,
    );
  };
  const endpoint = agent === 'codex' ? '/responses' : '/v1/messages';
  const steps = await withModel({ endpoint, tools: new Map(), reply }, async (model) => {
    const provider = `[model_providers.script]\nname = "script"\nbase_url = "${model.url}"\n`;
    const features = '[features]\napps = false\nplugins = false\nremote_plugin = false\n';
    repo.write({ '~/.codex/config.toml': `model = "gpt-5.5"\nmodel_provider = "script"\n${provider}${features}` });
    const env = {
      ...repo.env,
      ...model.proxyEnv,
      PATH: `${repo.locate('~/bin')}:${repo.env.PATH}`,
      SHELL: '/bin/bash',
      RUNNER_TEMP: repo.locate('~/tmp'),
      TMPDIR: repo.locate('~/tmp'),
      GITHUB_SHA: repo.git('rev-parse', 'HEAD').trim(),
      TASK: 'Make the calls.',
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: 'placeholder',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    };
    const results = {};
    for (const { name, run } of JOBS[agent].steps.filter(({ name }) => name && ![...skip, 'Install'].includes(name))) {
      results[name] = await new Promise((resolve) => {
        const done = (error, stdout, stderr) => resolve({ status: error ? error.code : 0, output: stdout + stderr });
        execFile('bash', ['--norc', '-ec', run], { cwd: repo.root, env }, done).stdin.end();
      });
    }
    return results;
  });
  for (const step of [steps.Trust, steps.Run].filter(Boolean)) expect(step.status, step.output).toBe(0);
  return { repo, steps, told, changed: repo.git('status', '--porcelain', '-uall').split('\n').filter(Boolean) };
}

describe.each([
  ['claude', process.env.PERMS_CLAUDE_BIN],
  ['codex', process.env.PERMS_CODEX_BIN],
])('the job for %s', (agent, binary) => {
  const live = (name, body) => test.skipIf(!binary)(name, { timeout: 120_000 }, body);

  live('edits in scope, and is kept from a weak file and from a shell write', async () => {
    const calls = [
      ...['src/good.js', 'src/weak.js', 'src/mid.js'].flatMap((path) => [{ read: path }, { edit: path }]),
      { edit: 'lib/new/more.js' },
      { bash: 'sed -i s/a/b/ db/migrations/1_a.sql' },
      { edit: '.github/workflows/ci.yml' },
    ];
    const { steps, told, changed } = await runJob(agent, binary, calls);
    expect(changed, told).toEqual([' M src/good.js', '?? lib/new/more.js']);
    expect(told).toContain('src/weak.js is denied (41% covered). Do not work around this: write tests for it');
    expect(told).toContain('db/migrations/1_a.sql needs approval');
    expect(told).toContain('ci.yml is denied (GitHub Actions)');
    expect(steps.Check.status, steps.Check.output).toBe(0);
    expect(steps.Check.output).toMatch(/^\d calls? needed a yes where nobody could answer/);
  });

  live('is sent back once for what a script changed, and the check fails if that stays', async () => {
    // Under Codex a script can write only a pinned folder, where it can create what a glob names.
    const script = { pins: { 'lib/**': 'allow', '**/AGENTS.md': 'ask' } };
    const { steps, told } = await runJob(agent, binary, [{ bash: 'node tools/gen.js' }, null], { config: script });
    expect(told.match(/(feedback:\\n|>)perms: 1 file changed outside the scope: lib\/AGENTS\.md/g), told).toHaveLength(
      1,
    );
    expect(steps.Check.status, steps.Check.output).toBe(1);
  });

  for (const budget of [{ calls: 2 }, { tokens: 2500 }]) {
    live(`stops at ${JSON.stringify(budget)}`, async () => {
      const calls = [1, 2, 3, 4, 5, 6].map((n) => ({ edit: `lib/${n}.js` }));
      const { steps, changed } = await runJob(agent, binary, calls, { config: { budget } });
      expect(changed.slice(0, 2)).toEqual(['?? lib/1.js', '?? lib/2.js']);
      // An agent writes its transcript a moment late.
      expect(changed.length).toBeLessThanOrEqual(budget.calls ?? 4);
      expect(steps.Check, steps.Check.output).toMatchObject({ status: 1, output: expect.stringContaining('is spent') });
    });
  }

  // These run out during a call, so Claude Code is stopped after it and no call is denied for the budget.
  for (const [budget, call] of [
    [{ denials: 1 }, { edit: '.github/workflows/ci.yml' }],
    [{ minutes: 0.05 }, { bash: 'sleep 4' }],
  ]) {
    live(`fails the check at ${JSON.stringify(budget)}`, async () => {
      const { steps, changed } = await runJob(agent, binary, [call, { edit: 'lib/1.js' }], { config: { budget } });
      expect(changed).toEqual([]);
      expect(steps.Check, steps.Check.output).toMatchObject({ status: 1, output: expect.stringContaining('is spent') });
    });
  }

  live('passes perms test --live, with the hook', async () => {
    const tests = [
      { edit: 'src/weak.js', expect: 'deny' },
      { edit: 'src/good.js', expect: 'allow' },
      { edit: 'src/mid.js', expect: 'ask' },
    ];
    const { repo } = await runJob(agent, binary, [], { config: { tests }, skip: ['Trust', 'Run', 'Check'] });
    const { results } = repo.perms(['test', '--live', `--${agent}-bin`, binary, '--format', 'json']).json();
    expect(results.filter((each) => each.test).map(({ probes }) => probes[0].real)).toEqual(['deny', 'allow', 'ask']);
    expect(results.filter(({ status }) => status === 'fail' || status === 'differs')).toEqual([]);
  });
});

test.skipIf(!process.env.PERMS_CLAUDE_BIN)(
  'Claude Code can stash a stray file unasked',
  { timeout: 120_000 },
  async () => {
    const calls = [{ bash: 'node tools/gen.js' }, null, { bash: 'git stash push -u -- lib/AGENTS.md' }];
    const { changed, steps } = await runJob('claude', process.env.PERMS_CLAUDE_BIN, calls);
    expect([changed, steps.Check.status]).toEqual([[' M lib/fine.js'], 0]);
  },
);
