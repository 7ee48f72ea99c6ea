import type { Agent } from '../../model/agent.ts';
import { adviseDeny } from './advice.ts';
import { caveats } from './caveats.ts';
import { sandboxStops } from './commands/stops.ts';
import { affected } from './compare/affected.ts';
import { compare } from './compare/index.ts';
import { compile } from './compile/index.ts';
import { rewritePathRule } from './config/rewrite.ts';
import { decide } from './decide.ts';
import { ruleExamples, sampleCalls } from './examples.ts';
import { hooks } from './hooks.ts';
import { manifest } from './manifest.ts';
import { readSettings } from './read.ts';
import { rewriteCommandRule } from './rules/rewrite.ts';
import { isCommandRule } from './rules/rule.ts';
import { amend, type CodexSettings } from './settings.ts';

export const codex: Agent<CodexSettings> = {
  id: 'codex',
  title: 'Codex',
  manifest,
  deniedEdit: 'ask',
  read: readSettings,
  amend,
  rewrite: (rule, texts) => (isCommandRule(rule) ? rewriteCommandRule(rule, texts) : rewritePathRule(rule, texts)),
  adviseDeny,
  hooks,
  caveats,
  decide,
  sandboxStops,
  compare,
  affected,
  sampleCalls,
  compile,
  ruleExamples,
  driver: async () => (await import('./live/index.ts')).codexDriver,
  logReader: async () => (await import('./log/index.ts')).codexLog,
};
