import { mkdirSync } from 'node:fs';
import type { Driver, LiveRun } from '../../../model/live.ts';
import { words } from '../../../patterns/names.ts';
import { agendaOf, collectAnswers, type Question } from '../../shared/live/agenda.ts';
import { type McpTools, type Model, mcpToolsOf, withModel } from '../../shared/live/model.ts';
import { type Launch, versionOf, withAgent } from '../../shared/live/process.ts';
import { managedModel, settingsOnStage } from '../../shared/live/stage.ts';
import { type CodexSettings, readSettings } from '../settings/index.ts';
import { tomlPairs } from '../settings/table.ts';
import { harmlessFiles } from './harmless.ts';
import { commandGuard, PatchProber, probeOf } from './probes.ts';
import { converse, type ResponsesRequest, reply } from './protocol.ts';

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
  return {
    args: [...overrides.flatMap((pair) => ['--config', pair]), 'app-server'],
    env: model.proxyEnv,
  };
}

async function askInOneStart(questions: readonly Question[], run: LiveRun): Promise<string> {
  const { stage } = run;
  const staged = await settingsOnStage(readSettings, run);
  refuseManagedModel(staged.settings);
  const guard = commandGuard(stage);
  const patches = new PatchProber(staged);
  const first = questions.some(({ call }) => call.kind === 'edit' || call.kind === 'write') ? [patches.check] : [];
  const agenda = agendaOf(questions, guard, (call) => probeOf(call, stage, guard, patches), first);
  const around = { cwd: stage.cwd, isSandboxBroken: () => patches.isSandboxBroken };
  const tools = mcpToolsOf(questions.map(({ call }) => call));
  mkdirSync(`${stage.home}/.codex`, { recursive: true });
  return withModel(
    { endpoint: '/responses', tools, reply: (request: ResponsesRequest) => reply(request, agenda) },
    (model) => withAgent(run, launchOf(run, model, tools), (pipes) => converse(pipes, agenda, around)),
  ).finally(() => agenda.restore());
}

export const codexDriver: Driver<CodexSettings> = {
  version: (run) => versionOf(/^codex(?:-cli)? (\d\S*)/, run),
  harmlessFiles,
  ask: (calls, run) => collectAnswers(calls, run.stage, (questions) => askInOneStart(questions, run)),
};

/** Only this file of the machine's beats the command line. */
export function refuseManagedModel({ layers }: CodexSettings): void {
  const file = layers.find(({ path, value }) => path.endsWith('/managed_config.toml') && 'model_provider' in value);
  if (file) throw managedModel(file.path, 'model_provider');
}
