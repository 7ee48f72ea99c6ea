import type { Agent } from '../../model/agent.ts';
import { caveats } from './caveats.ts';
import { affected, compare } from './compare/index.ts';
import { compile } from './compile/index.ts';
import { init } from './compile/init.ts';
import { compileManaged } from './compile/managed.ts';
import { decide } from './decide/index.ts';
import { sandboxStops } from './decide/stops.ts';
import { ruleExamples, sampleCalls } from './examples.ts';
import { manifest } from './manifest.ts';
import { hooks, hooksOffBy } from './settings/hooks.ts';
import { amend, type CodexSettings, readSettings } from './settings/index.ts';

export const codex: Agent<CodexSettings> = {
  id: 'codex',
  title: 'Codex',
  manifest,
  init,
  deniedEdit: 'ask',
  read: readSettings,
  amend,
  hooks,
  hooksOffBy,
  hookMode: ({ approvals }) => (approvals.isNever ? 'bypassPermissions' : 'default'),
  // The hook grants a patch by answering its prompt, so there has to be one.
  isGrantable: (settings, call, context) => decide(settings, call, context).verdict !== 'deny',
  diagnose: async (examination) => (await import('./doctor.ts')).diagnose(examination),
  caveats,
  decide,
  sandboxStops,
  compare,
  affected,
  sampleCalls,
  compile,
  compileManaged,
  ruleExamples,
  linter: async () => (await import('./lint/index.ts')).linter,
  settingChanges: async (update) => (await import('./changes/index.ts')).settingChanges(update),
  driver: async () => (await import('./live/index.ts')).codexDriver,
  logReader: async () => (await import('./log/index.ts')).codexLog,
};
