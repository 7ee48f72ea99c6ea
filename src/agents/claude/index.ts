import type { Agent } from '../../model/agent.ts';
import { adviseDeny } from './advice.ts';
import { caveats } from './caveats.ts';
import { affected } from './compare/affected.ts';
import { affectedCommands } from './compare/affected-commands.ts';
import { compare } from './compare/index.ts';
import { compile } from './compile/index.ts';
import { decide } from './decide.ts';
import { sampleCalls } from './examples.ts';
import { hooks } from './hooks.ts';
import { manifest } from './manifest.ts';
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
};
