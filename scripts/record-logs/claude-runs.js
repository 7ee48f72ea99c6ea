// The scripted runs. Each call says what must become of it, and the recorder fails if the agent asks at other times.
// A call with no outcome is never decided.
// `answer` is the person's: once, always, no, stop (no, and end the turn) or escape (interrupt at the prompt).

export const FILES = {
  'src/a.txt': 'CANARY-content\n',
  'deploy/prod.txt': 'CANARY-content\n',
  'secret.txt': 'CANARY-content\n',
  '.claude/commands/greet.md': 'Greet CANARY-command $ARGUMENTS\n',
  '.claude/settings.local.json': JSON.stringify({
    permissions: { allow: ['Edit(/mine/**)'], deny: ['Edit(/not-mine/**)'] },
  }),
  '.claude/settings.json': JSON.stringify({
    permissions: {
      defaultMode: 'default',
      allow: ['Edit(/src/**)', 'Bash(git tag:*)', 'Bash(sleep:*)', 'Bash(node:*)'],
      ask: ['Edit(/src/gate.txt)'],
      deny: ['Edit(/deploy/**)', 'Read(/secret.txt)', 'Bash(git push:*)'],
    },
  }),
};

const call = (name, input, kind, target) => (outcome, answer) => ({ name, input, kind, target, outcome, answer });
const bash = (command, ...rest) => call('Bash', { command }, 'bash', command)(...rest);
const read = (path, ...rest) => call('Read', { file_path: path }, 'read', path)(...rest);
const write = (path, ...rest) => call('Write', { file_path: path, content: 'CANARY-new\n' }, 'write', path)(...rest);
const edit = (path, ...rest) =>
  call('Edit', { file_path: path, old_string: 'content', new_string: 'edited' }, 'edit', path)(...rest);
const subagent = (...calls) => ({
  ...call('Agent', { description: 'help', subagent_type: 'general-purpose' }, 'tool', 'Agent')('allowed'),
  calls,
});
const together = (first, ...along) => ({ ...first, along });
const prompt = (...calls) => ({ kind: 'prompt', calls });
const followUp = (...calls) => ({ kind: 'follow-up', calls });
const interrupted = (turn, when) => ({ ...turn, interrupt: when });
const builtIn = (text) => ({ text, calls: [] });

const byRules = () => [
  read('src/a.txt', 'allowed'),
  write('src/new.txt', 'allowed'),
  bash('git tag --list CANARY-argument', 'allowed'),
  bash('node CANARY-missing.js', 'allowed'),
  write('deploy/new.txt', 'denied'),
  read('secret.txt', 'denied'),
  bash('git push CANARY-argument', 'denied'),
];

/** A run is a list of starts of the program. Each start after the first resumes it. */
export const RUNS = {
  rules: [
    {
      turns: [
        prompt(
          ...byRules(),
          edit('src/a.txt', 'allowed'),
          write('mine/a.txt', 'allowed'),
          write('not-mine/a.txt', 'denied'),
        ),
      ],
    },
  ],
  approvals: [
    {
      turns: [
        prompt(
          write('docs/once.txt', 'approved', 'once'),
          bash('git config CANARY.key 1', 'approved', 'always'),
          bash('git config CANARY.key 1', 'allowed'),
          write('src/gate.txt', 'approved', 'once'),
          bash('git checkout CANARY-missing', 'approved', 'once'),
        ),
      ],
    },
  ],
  refusals: [
    { turns: [prompt(write('docs/no.txt', 'refused', 'no'), bash('git gc --quiet', 'refused', 'stop')), followUp()] },
  ],
  interruptions: [
    {
      turns: [
        interrupted(prompt(bash('sleep 9', 'allowed')), 'tool'),
        interrupted(followUp(), 'model'),
        interrupted(followUp(bash('git gc --quiet', undefined, 'escape')), 'prompt'),
      ],
    },
  ],
  resumed: [
    { turns: [prompt(write('docs/first.txt', 'approved', 'once'))] },
    { turns: [followUp(write('src/second.txt', 'allowed'))] },
    { args: ['--fork-session'], turns: [followUp(write('docs/third.txt', 'refused', 'no'))] },
  ],
  subagent: [
    { turns: [prompt(subagent(write('docs/sub.txt', 'approved', 'once'), bash('git push CANARY-sub', 'denied')))] },
  ],
  'subagent-stopped': [{ turns: [prompt(subagent(bash('git gc --quiet', 'refused', 'stop')))] }],
  'subagent-interrupted': [{ turns: [interrupted(prompt(subagent(bash('sleep 9', 'allowed'))), 'tool')] }],
  always: [
    {
      turns: [
        prompt(
          write('docs/first.txt', 'approved', 'always'),
          write('docs/second.txt', 'allowed'),
          bash('git gc --quiet', 'approved', 'always'),
          bash('git gc --quiet', 'allowed'),
        ),
      ],
    },
  ],
  commands: [
    {
      turns: [
        builtIn('/cost'),
        { ...prompt(write('src/greeting.txt', 'allowed')), text: '/greet' },
        builtIn('/compact'),
        builtIn('/context'),
      ],
    },
  ],
  hooks: [
    {
      hooks: {
        Stop: `grep -q '"stop_hook_active":true' || { echo CANARY-go-on >&2; exit 2; }`,
        UserPromptSubmit: 'echo CANARY-context',
        PreToolUse: 'if grep -q hooked; then echo CANARY-blocked >&2; exit 2; fi',
      },
      turns: [prompt(write('src/hooked.txt', 'denied'), write('src/free.txt', 'allowed'))],
    },
  ],
  branch: [{ branch: 'epic/login', turns: [prompt(write('docs/epic.txt', 'approved', 'once')), followUp()] }],
  worktree: [{ branch: 'side', worktree: '.claude/worktrees/side', turns: [prompt(write('src/side.txt', 'allowed'))] }],
  headless: [
    {
      isAlone: true,
      turns: [
        prompt(
          ...byRules(),
          write('docs/alone.txt', 'unanswered'),
          write('src/gate.txt', 'unanswered'),
          bash('git gc --quiet', 'unanswered'),
        ),
      ],
    },
  ],
  unattended: [
    { isAlone: true, mode: 'dontAsk', turns: [prompt(write('docs/a.txt', 'denied'), write('src/b.txt', 'allowed'))] },
  ],
  queued: [{ turns: [{ ...prompt(bash('sleep 3', 'allowed')), meanwhile: 'CANARY-aside' }] }],
  background: [
    {
      turns: [
        prompt(
          call('Bash', { command: 'sleep 1', run_in_background: true }, 'bash', 'sleep 1')('allowed'),
          bash('sleep 1.5', 'allowed'),
        ),
      ],
    },
  ],
  terminal: [
    {
      isTerminal: true,
      turns: [
        prompt(
          bash('git push CANARY-argument', 'denied'),
          write('src/new.txt', 'allowed'),
          write('docs/once.txt', 'approved', 'once'),
          bash('git config CANARY.key 1', 'approved', 'always'),
          together(bash('git gc --quiet', 'refused', 'stop'), bash('git gc --auto')),
        ),
        interrupted(followUp(bash('sleep 9', 'allowed')), 'tool'),
        followUp(),
      ],
    },
  ],
};
