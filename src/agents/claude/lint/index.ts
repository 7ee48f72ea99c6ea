// What Claude Code gives `perms lint`. See model/lint.ts for what each member means.

import type { Linter } from '../../../model/lint.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { LOCAL_FILE, MANAGED_FILE, PROJECT_FILE } from '../settings/locations.ts';
import { misanchoredPath, unanchoredPath } from './anchors.ts';
import { commandSyntax, leakyDeny } from './commands.ts';
import { deadCommand, misreading } from './dead-command.ts';
import { ignoreFile, sandboxGap } from './exclusions.ts';
import { checkOfFault, describeFault, invalidSetting, invalidSyntax } from './faults.ts';
import { deadHook } from './hooks.ts';
import { duplicateKey, ignoredSetting } from './keys.ts';
import { malformedRule, unknownTool } from './malformed.ts';
import { overbroadDeny, powershellBypass, unknownServer } from './near-misses.ts';
import { ruleOverlap } from './overlap.ts';
import { pathSyntax, writtenRules } from './paths.ts';
import { unsupportedPattern } from './patterns.ts';
import { adviseDeny, exampleWith, rewrite } from './rewrite.ts';
import { writeRule } from './write-rule.ts';

const EXPLANATIONS = {
  'unprotected-folder': "Claude Code then loads none of the root's rules.",
  'editable-guard':
    "Claude Code protects `.claude/` itself, but not the other agent's files, most git hook tools, or a script elsewhere that one of its hooks runs with no prompt.",
  'shadowed-rule':
    'In Claude Code deny beats ask, and ask beats allow, across all files and however specific the looser rule is, so an allow cannot make an exception. A warning; info where one person has tightened a shared rule, or a project has tightened a user rule.',
};

const EXAMPLES = {
  'secret-in-rule': exampleWith({ allow: ['Bash(PGPASSWORD=correct-horse-42 psql -l)'] }),
  'unmatched-path': exampleWith({ deny: ['Edit(/src/paymnets/**)'] }, { 'src/payments/charge.ts': '' }),
  'broad-allow': exampleWith({ allow: ['Bash(python *)'], deny: ['Bash(terraform apply *)'] }),
  'destructive-allow': exampleWith({ allow: ['Bash(psql *)'] }),
  'deleted-rule': exampleWith(
    {},
    {
      '.perms/lock.json': {
        version: 1,
        made: [],
        entries: [
          {
            kind: 'rule',
            file: PROJECT_FILE,
            at: 'permissions.ask',
            text: 'Bash(git push *)',
            origin: 'gate',
            evidence: 'pushes commits',
          },
        ],
      },
    },
  ),
  'ungated-command': exampleWith(
    { allow: ['Bash(npm run check)'] },
    { 'package.json': { scripts: { check: 'tsc && npm run db', db: 'prisma migrate deploy' } } },
  ),
  'missing-deploy-deny': exampleWith({ allow: ['Edit(/src/**)'] }, { 'src/infra/main.tf': '' }),
  'readable-secret': exampleWith({ allow: ['Bash(npm test)'] }, { '.env': '' }),
  'editable-guard': {
    '.claude/settings.json': {
      permissions: { allow: ['Edit(/tools/**)'] },
      hooks: { Stop: [{ hooks: [{ type: 'command', command: 'sh tools/guard.sh' }] }] },
    },
    'tools/guard.sh': '',
  },
  'unprotected-folder': exampleWith(
    { ask: ['Bash(git push *)'] },
    { 'packages/api/.claude/settings.json': { permissions: { allow: ['Bash(npm test)'] } } },
  ),
  'lifted-deny': exampleWith({ deny: ['Edit(/billing/**)'] }, { 'billing/charge.ts': 'charge();\n' }),
  'agent-mismatch': exampleWith(
    { deny: ['Edit(/billing/**)'] },
    { '.codex/config.toml': 'sandbox_mode = "workspace-write"\n', 'billing/charge.ts': '' },
  ),
  'shadowed-rule': exampleWith({ allow: ['Bash(git push origin dev)'], ask: ['Bash(git push *)'] }),
  'redundant-rule': exampleWith({ allow: ['Bash(npm run test *)', 'Bash(npm run test -- --watch)'] }),
  'stale-exception': exampleWith(
    { deny: ['Read(.env)'] },
    {
      '.perms/config.jsonc': {
        version: 1,
        lint: { exceptions: [{ check: 'write-rule', reason: 'kept for an old release' }] },
      },
    },
  ),
};

export const linter: Linter<ClaudeSettings> = {
  explanations: EXPLANATIONS,
  examples: EXAMPLES,
  checks: [
    invalidSyntax,
    invalidSetting,
    duplicateKey,
    ignoredSetting,
    malformedRule,
    unknownTool,
    writeRule,
    misanchoredPath,
    unsupportedPattern,
    unanchoredPath,
    deadCommand,
    leakyDeny,
    unknownServer,
    overbroadDeny,
    powershellBypass,
    deadHook,
    sandboxGap,
    ignoreFile,
  ],
  commands: commandSyntax,
  overlap: ruleOverlap,
  paths: pathSyntax,
  samples: {
    extensions: ['.json'],
    placeFor(name) {
      if (!name.includes('.json')) return undefined;
      return name.includes('managed') ? MANAGED_FILE : name.includes('.local.') ? LOCAL_FILE : PROJECT_FILE;
    },
    realFiles: (files) => [
      ...files.filter((path) => /(^|\/)(\.claude\/settings(\.local)?|managed-settings(\.d\/[^/]+)?)\.json$/.test(path)),
      LOCAL_FILE,
    ],
  },
  checkOfFault,
  describeFault,
  misreading,
  rulesToScan: writtenRules,
  subfolderNote: (folder, files) =>
    files.includes(PROJECT_FILE)
      ? `Started here in ${folder}/, Claude Code would load none of the rules in the root's ${PROJECT_FILE}.`
      : undefined,
  adviseDeny,
  rewrite,
  rewritesSafely: true,
  isException: ({ text }) => text.includes('(!'),
};
