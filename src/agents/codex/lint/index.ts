// What Codex gives `perms lint`. See model/lint.ts for what each member means.

import type { Linter } from '../../../model/lint.ts';
import { DECISIONS, isCommandRule } from '../settings/command-rule.ts';
import type { CodexSettings } from '../settings/index.ts';
import { CONFIG_FILE, REQUIREMENTS_FILE } from '../settings/locations.ts';
import { misanchoredPath } from './anchors.ts';
import { commandRulesIn, commandSyntax } from './commands.ts';
import { misreading } from './dead-command.ts';
import { checkOfFault, describeFault, invalidSetting, malformedRule } from './faults.ts';
import { ignoredSetting } from './keys.ts';
import { redundantRule, ruleOverlap, shadowedRule } from './overlap.ts';
import { pathSyntax } from './paths.ts';
import { unsupportedPattern } from './patterns.ts';
import { adviseDeny, rewriteCommandRule, rewritePathRule } from './rewrite.ts';
import { bypasses, unsafeMode } from './sandbox.ts';

const EXPLANATIONS = {
  'unprotected-folder': "Codex counts the root's paths from the subfolder.",
  'invalid-syntax':
    'Codex refuses to start on a `config.toml` that is not TOML. A syntax error in one `.rules` file, even a tab or a byte-order mark, makes Codex drop the rules of all of them.',
  'duplicate-key': 'Codex refuses to start on a repeated key or table, which is always an error.',
  'unmatched-path': 'For Codex, another letter case is a near miss too.',
  'dead-command':
    'Codex compares whole words, so `"*"`, `"git push"`, `"a|b"` and `"&&"` in a pattern match only themselves.',
  'broad-allow': 'In Codex an allowed command also leaves the sandbox, unless the profile has a `deny` entry.',
  'ungated-command':
    'In Codex the cause may also be a setting that gives commands the network; a command that stays in a sandbox with no network is no finding.',
  'leaky-deny':
    'In Codex a redirect is enough to get past a rule, but a command that stays in a sandbox with no network is no finding.',
  'missing-deploy-deny':
    'For Codex, a warning where a glob lets a new file in beside them, or a command could rename a folder above them.',
  'editable-guard':
    'Codex protects `.codex/` and `.git/`, and nothing else of these. An error; a warning where Codex would first have to rename a folder.',
  'agent-mismatch':
    'A command that stays inside a sandbox with no network does not count, and nor does a file that `perms init` had to hide from Codex for want of exceptions.',
};

export const linter: Linter<CodexSettings> = {
  explanations: EXPLANATIONS,
  checks: [
    invalidSetting,
    ignoredSetting,
    unsafeMode,
    malformedRule,
    misanchoredPath,
    unsupportedPattern,
    shadowedRule,
    redundantRule,
  ],
  commands: commandSyntax,
  overlap: ruleOverlap,
  paths: pathSyntax,
  samples: {
    extensions: ['.toml', '.rules'],
    placeFor(name) {
      if (name.endsWith('.toml')) return name.includes('requirements') ? REQUIREMENTS_FILE : CONFIG_FILE;
      return name.endsWith('.rules') ? '.codex/rules/default.rules' : undefined;
    },
    realFiles: (files) =>
      files.filter((path) => /(^|\/)(\.codex\/(config\.toml|rules\/[^/]+\.rules)|requirements\.toml)$/.test(path)),
  },
  verdictNames: DECISIONS,
  checkOfFault,
  describeFault,
  misreading,
  isUnreadable: ({ layers }) => layers.some(({ faults }) => faults.some(({ kind }) => kind === 'syntax')),
  rulesToScan: commandRulesIn,
  hookFiles: (settings) => settings.hookFiles,
  bypasses,
  hidesExtraFiles: true,
  adviseDeny,
  rewrite: (rule, texts) => (isCommandRule(rule) ? rewriteCommandRule(rule, texts) : rewritePathRule(rule, texts)),
};
