import type { Agent } from '../../model/agent.ts';
import { adviseDeny } from './advice.ts';
import { caveats } from './caveats.ts';
import { affected } from './compare/affected.ts';
import { affectedCommands } from './compare/affected-commands.ts';
import { compare } from './compare/index.ts';
import { compile } from './compile/index.ts';
import { decide } from './decide.ts';
import { ruleExamples, sampleCalls } from './examples.ts';
import { hooks } from './hooks.ts';
import { manifest } from './manifest.ts';
import { MODES, parseMode } from './mode.ts';
import { readSettings } from './read.ts';
import { rewrite } from './rewrite.ts';
import { placeholders } from './sandbox.ts';
import { amend, type ClaudeSettings } from './settings.ts';

export const claude: Agent<ClaudeSettings> = {
  id: 'claude',
  title: 'Claude Code',
  manifest,
  deniedEdit: 'deny',
  read: readSettings,
  amend,
  rewrite,
  adviseDeny,
  hooks,
  caveats,
  decide,
  compare,
  affected,
  affectedCommands,
  sampleCalls,
  compile,
  placeholders,
  ruleExamples,
  modes: { names: MODES, parse: parseMode },
  grantsEdits: ({ rules }) => rules.some(({ verdict, text }) => verdict === 'allow' && text.startsWith('Edit(')),
  adviseAllow: (line) => ({ file: '.claude/settings.json', text: `"permissions": { "allow": ["Bash(${line})"] }` }),
  driver: async () => (await import('./live/index.ts')).claudeDriver,
  logReader: async () => (await import('./log/index.ts')).claudeLog,
};
