// The scripted runs of codex.js. A call's `truth` is what really happens to it, and `answer` what the person says.
const shell = (cmd, truth, more) => ({ cmd, truth, ...more });
const patch = (files, truth, answer) => ({ files, truth, answer });
const escalated = (cmd, truth, answer) => shell(cmd, truth, { answer, isEscalated: true });

export const RULES = `prefix_rule(pattern = ["git", "status"], decision = "allow")
prefix_rule(pattern = ["git", "tag"], decision = "prompt")
prefix_rule(pattern = ["git", "push"], decision = "forbidden", justification = "a person releases")
prefix_rule(pattern = ["git", "gc"], decision = "forbidden")
`;

const PROFILE = `default_permissions = "team"
[permissions.team]
extends = ":read-only"
filesystem.":workspace_roots" = { src = "write", "src/billing" = "read" }
`;

/** A run is a list of turns. `before` is what the person does ahead of the turn's message. */
export const RUNS = {
  quiet: [
    {
      calls: [
        shell('git status', 'allowed'),
        shell('echo exec command rejected by user', 'allowed'),
        patch(['Add src/new.js', 'Update src/a.js', 'Delete src/b.js', 'Move src/c.js lib/c.js'], 'allowed'),
      ],
    },
  ],
  approvals: [
    {
      calls: [
        shell('git tag one', 'approved', { answer: 'accept' }),
        escalated('touch made', 'approved', 'accept'),
        escalated('git status --short', 'allowed'),
        patch(['Add ../outside/one.txt'], 'approved', 'accept'),
      ],
    },
  ],
  always: [
    {
      isNew: true,
      calls: [escalated('mkdir -p out', 'approved', 'always'), escalated('mkdir -p out', 'allowed')],
    },
  ],
  session: [{ calls: [escalated('touch again', 'approved', 'acceptForSession'), escalated('touch again', 'allowed')] }],
  refusals: [
    {
      calls: [
        escalated('touch refused', 'refused', 'decline'),
        patch(['Add src/d.js', 'Add ../outside/two.txt'], 'refused', 'decline'),
        shell('git push origin main', 'denied'),
        shell('git gc', 'denied'),
      ],
    },
  ],
  cancelled: [{ calls: [escalated('touch cancelled', 'refused', 'cancel')] }, { calls: [] }],
  interrupted: [{ calls: [shell('sleep 20', 'allowed', { isInterrupted: true })] }, { calls: [] }],
  resumed: [
    { calls: [shell('ls', 'allowed', { workdir: 'src' })] },
    { before: 'compact', isNew: true, calls: [] },
    { before: 'resume', calls: [escalated('touch resumed', 'refused', 'decline')] },
  ],
  forked: [
    { isNew: true, calls: [escalated('touch forked', 'refused', 'decline')] },
    { before: 'fork', calls: [shell('git push', 'denied')] },
  ],
  subagent: [
    { isNew: true, calls: [shell('pwd', 'allowed'), { subagent: [escalated('touch sub', 'refused', 'decline')] }] },
  ],
  archived: [{ isArchived: true, calls: [shell('ls src', 'allowed')] }],
  worktree: [{ inWorktree: true, calls: [patch(['Add src/epic.js'], 'allowed')] }],
  profile: [
    {
      isNew: true,
      inWorktree: true,
      settings: PROFILE,
      calls: [
        escalated('touch listed', 'allowed'),
        patch(['Add src/open.js'], 'allowed'),
        patch(['Add src/billing/tax.js'], 'approved', 'accept'),
        patch(['Add docs/a.md'], 'approved', 'acceptForSession'),
        patch(['Add docs/a.md'], 'allowed'),
      ],
    },
  ],
  harmless: [{ isNew: true, calls: [escalated('cat src/a.js', 'approved', 'accept')] }],
  bare: [{ isNew: true, rules: '', calls: [escalated('touch bare', 'approved', 'accept')] }],
  never: [
    {
      isNew: true,
      inWorktree: true,
      settings: 'approval_policy = "never"',
      calls: [
        shell('ls', 'allowed'),
        shell('git tag three', 'unanswered'),
        escalated('touch never', 'unanswered'),
        patch(['Add ../outside/four.txt'], 'unanswered'),
      ],
    },
  ],
  tools: [
    {
      isNew: true,
      calls: [
        { tool: 'find', truth: 'approved', answer: 'accept' },
        { tool: 'drop', truth: 'refused', answer: 'decline' },
      ],
    },
  ],
  scripted: [
    {
      isNew: true,
      inWorktree: true,
      settings: 'features.code_mode = true',
      calls: [
        shell('ls', 'allowed', { isScripted: true }),
        { ...escalated('touch scripted', 'refused', 'decline'), isScripted: true },
      ],
    },
  ],
  headless: [
    {
      isHeadless: true,
      calls: [
        shell('ls', 'allowed'),
        shell('git tag two', 'unanswered'),
        escalated('touch headless', 'unanswered'),
        patch(['Add ../outside/three.txt'], 'unanswered'),
        shell('git push', 'denied'),
      ],
    },
  ],
};
