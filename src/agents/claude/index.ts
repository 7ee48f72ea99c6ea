import type { Agent } from '../../model/agent.ts';
import { caveats } from './caveats.ts';
import { affected, affectedCommands, compare } from './compare/index.ts';
import { compile } from './compile/index.ts';
import { init } from './compile/init.ts';
import { compileManaged } from './compile/managed.ts';
import { decide, isGrantable } from './decide/index.ts';
import { placeholders } from './decide/sandbox.ts';
import { ruleExamples, sampleCalls } from './examples.ts';
import { manifest } from './manifest.ts';
import { hooks, hooksOffBy } from './settings/hooks.ts';
import { amend, type ClaudeSettings, readSettings } from './settings/index.ts';
import { MODES, modeOf, parseMode } from './settings/mode.ts';

export const claude: Agent<ClaudeSettings> = {
  id: 'claude',
  title: 'Claude Code',
  manifest,
  init,
  read: readSettings,
  amend,
  hooks,
  hooksOffBy,
  hookMode: (settings, { mode }) => modeOf(settings, mode),
  isGrantable,
  diagnose: async (examination) => (await import('./doctor.ts')).diagnose(examination),
  caveats,
  decide,
  compare,
  affected,
  affectedCommands,
  sampleCalls,
  compile,
  compileManaged,
  placeholders,
  ruleExamples,
  modes: { names: MODES, parse: parseMode },
  grantsEdits: ({ rules }) => rules.some(({ verdict, text }) => verdict === 'allow' && text.startsWith('Edit(')),
  adviseAllow: (line) => ({ file: '.claude/settings.json', text: `"permissions": { "allow": ["Bash(${line})"] }` }),
  linter: async () => (await import('./lint/index.ts')).linter,
  settingChanges: async (update) => (await import('./changes/index.ts')).settingChanges(update),
  driver: async () => (await import('./live/index.ts')).claudeDriver,
  logReader: async () => (await import('./log/index.ts')).claudeLog,
};
