import { tomlString } from '../../agents/codex/settings/table.ts';
import type { Check, Finding } from '../check.ts';
import type { CodexSubject } from '../codex/config-files.ts';
import type { Project } from '../project.ts';

function* withoutSandbox({ settings: { selection, approvals }, files }: CodexSubject): Generator<Finding> {
  const { source, base, isProfile } = selection;
  if (base !== ':danger-full-access' || !source || !files.some(({ path }) => path === source.file.path)) return;
  const text = tomlString(isProfile ? ':workspace' : 'workspace-write');
  const isOwn = source.file.scope === 'user';
  yield {
    agent: 'codex',
    severity: isOwn && !approvals.isNever ? 'warning' : 'error',
    place: source,
    message: `Codex runs with no sandbox${approvals.isNever ? ' and never asks' : ''}, so a command can write any file and reach the network${approvals.isNever ? '' : ' unasked'}`,
    label: isOwn ? 'in every project that chooses no sandbox of its own' : 'for everyone who trusts this project',
    help: `use ${text}, or remove it and run \`perms init --agent codex\``,
    witness: { kind: 'script', target: '.git/hooks/pre-commit' },
    edits: [{ ...source.range, text }],
    // A machine that is a sandbox itself may be unable to start another.
    isRisky: true,
  };
}

function* wideGrants({ settings, files }: CodexSubject): Generator<Finding> {
  for (const rule of settings.pathRules) {
    const place = [rule.root, rule.path].filter((part) => part !== undefined && part !== '.').join('/');
    const wide = /^(:root|~?)\/*(\*\*)?$/.exec(place);
    if (rule.access !== 'write' || !wide || !files.some(({ path }) => path === rule.file.path)) continue;
    yield {
      agent: 'codex',
      severity: rule.file.scope === 'user' ? 'warning' : 'error',
      place: rule,
      rule,
      message: `Codex can write ${wide[1] === '~' ? 'the whole home folder' : 'the whole disk'} unasked, with the shell's start-up files, which run outside the sandbox`,
      help: 'grant only the folders that commands need',
    };
  }
}

function* codexFindings({ codex }: Project): Generator<Finding> {
  for (const subject of codex) {
    yield* withoutSandbox(subject);
    yield* wideGrants(subject);
  }
}

export const unsafeMode: Check = {
  id: 'unsafe-mode',
  stage: 'effect',
  summary: "a setting that turns Codex's sandbox off, or opens the whole disk or home folder",
  explanation:
    'Under `danger-full-access` no path entry holds, and a command that no rule matches runs unasked, whatever the approval policy. An error in the repository. In user settings a warning, unless Codex also never asks.',
  example: { '.codex/config.toml': 'sandbox_mode = "danger-full-access"\napproval_policy = "never"\n' },
  run: codexFindings,
};
