// Drives a real Codex for `perms test --live`.

import { mkdirSync } from 'node:fs';
import type { Driver, LiveRun } from '../../../model/live.ts';
import { words } from '../../../patterns/names.ts';
import { askInOneStart, collectAnswers, type Question } from '../../shared/live/index.ts';
import type { McpTools, Model } from '../../shared/live/model.ts';
import { type Launch, versionOf } from '../../shared/live/process.ts';
import { managedModel, settingsOnStage } from '../../shared/live/stage.ts';
import { type CodexSettings, readSettings } from '../settings/index.ts';
import { tomlPairs } from '../settings/table.ts';
import { harmlessFiles } from './harmless.ts';
import { commandGuard, PatchProber, probeOf } from './probes.ts';
import { converse, reply } from './protocol.ts';

/** Codex offers its patch tool only to a model whose name it knows. */
const MODEL = 'gpt-5.5';
/** Each starts a program, or reaches for the network. */
const FEATURES_OFF = words('apps hooks memories plugins remote_plugin shell_snapshot unbounded_connection_retries');

function launchOf({ stage }: LiveRun, model: Model, tools: McpTools): Launch {
  const overrides = tomlPairs({
    model: MODEL,
    model_provider: 'perms',
    model_providers: { perms: { name: 'perms', base_url: model.url, request_max_retries: 0, stream_max_retries: 0 } },
    projects: { [stage.root]: { trust_level: 'trusted' } },
    features: Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
    analytics: { enabled: false },
    notify: [],
    // Codex reads AGENTS.md inside its sandbox, and would not start where that does not work.
    project_doc_max_bytes: 0,
    mcp_servers: Object.fromEntries(
      [...tools.keys()].map((name) => [name, { url: model.mcpUrl(name), required: true }]),
    ),
  });
  return { args: [...overrides.flatMap((pair) => ['--config', pair]), 'app-server'], env: model.proxyEnv };
}

async function askAll(questions: readonly Question[], run: LiveRun): Promise<string> {
  const { stage } = run;
  const staged = await settingsOnStage(readSettings, run);
  refuseManagedModel(staged.settings);
  const guard = commandGuard(stage);
  const patches = new PatchProber(staged);
  mkdirSync(`${stage.home}/.codex`, { recursive: true });
  return askInOneStart(questions, run, {
    guard,
    first: questions.some(({ call }) => call.kind === 'edit' || call.kind === 'write') ? [patches.check] : [],
    endpoint: '/responses',
    hint: '`perms lint` finds faults in settings',
    probeOf: (call) => probeOf(call, stage, guard, patches),
    launch: (model, tools) => launchOf(run, model, tools),
    reply,
    converse: (pipes, agenda) => converse(pipes, agenda, stage.cwd, patches),
  });
}

export const codexDriver: Driver<CodexSettings> = {
  version: (run) => versionOf(/^codex(?:-cli)? (\d\S*)/, run),
  harmlessFiles,
  ask: (calls, run) => collectAnswers(calls, run.stage, (questions) => askAll(questions, run)),
};

/** Of the machine's files, only managed_config.toml overrides the command line. */
export function refuseManagedModel({ layers }: CodexSettings): void {
  const file = layers.find(({ path, value }) => path.endsWith('/managed_config.toml') && 'model_provider' in value);
  if (file) throw managedModel(file.path, 'model_provider');
}
