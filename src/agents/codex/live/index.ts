// Drives a real Codex for `perms test --live`. It plays the person over the JSON-RPC of `codex app-server`, and the
// model over OpenAI's Responses API.

import { mkdirSync } from 'node:fs';
import type { Driver, LiveRun } from '../../../model/live.ts';
import { words } from '../../../patterns/names.ts';
import { commandLine } from '../../../shell/word.ts';
import type { Agenda } from '../../shared/live/agenda.ts';
import { askInOneProcess, collectAnswers, type Question } from '../../shared/live/index.ts';
import type { McpTools, Model, ModelEvent } from '../../shared/live/model.ts';
import { type Launch, messagesOf, type Pipes, summarise, versionOf } from '../../shared/live/process.ts';
import { managedModelError, put, settingsOnStage } from '../../shared/live/stage.ts';
import { identitiesOf, trustTable } from '../settings/hook-trust.ts';
import { type CodexSettings, readSettings } from '../settings/index.ts';
import { tomlPairs } from '../settings/table.ts';
import { harmlessFiles } from './harmless.ts';
import { commandGuard, PatchProber, probeOf, type ToolUse } from './probes.ts';

/** Codex offers its patch tool only to a model whose name it knows. */
const MODEL = 'gpt-5.5';
/** Each starts a program, or reaches for the network. */
const FEATURES_OFF = words('apps hooks memories plugins remote_plugin shell_snapshot unbounded_connection_retries');

/** Installs the hook for the stage's user, who has to trust it too. */
function installHook({ stage, hook }: LiveRun): void {
  if (!hook) return;
  const [path, config] = ['hooks.json', 'config.toml'].map((name) => `${stage.home}/.codex/${name}`) as [
    string,
    string,
  ];
  const groups = [{ hooks: [{ type: 'command', command: commandLine(hook) }] }];
  const hooks = { PreToolUse: groups, PermissionRequest: groups };
  put(path, JSON.stringify({ hooks }));
  put(config, identitiesOf(path, hooks).map(trustTable).join(''));
}

function launchOf({ stage, hook }: LiveRun, model: Model, tools: McpTools): Launch {
  const overrides = tomlPairs({
    model: MODEL,
    model_provider: 'perms',
    model_providers: { perms: { name: 'perms', base_url: model.url, request_max_retries: 0, stream_max_retries: 0 } },
    projects: { [stage.root]: { trust_level: 'trusted' } },
    features: Object.fromEntries(FEATURES_OFF.map((name) => [name, name === 'hooks' && hook !== undefined])),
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
  installHook(run);
  return askInOneProcess(questions, run, {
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
function refuseManagedModel({ layers }: CodexSettings): void {
  const file = layers.find(({ path, value }) => path.endsWith('/managed_config.toml') && 'model_provider' in value);
  if (file) throw managedModelError(file.path, 'model_provider');
}

interface Message {
  readonly id?: string | number;
  readonly method?: string;
  readonly params?: {
    readonly itemId?: string;
    readonly reason?: string | null;
    readonly turn?: { readonly error?: { readonly message: string } | null };
  };
  readonly result?: { readonly thread?: { readonly id: string } };
  readonly error?: { readonly message: string };
}

async function converse(
  { lines, send, exitReason }: Pipes,
  agenda: Agenda<ToolUse>,
  cwd: string,
  patches: PatchProber,
): Promise<string> {
  send({ id: 'hello', method: 'initialize', params: { clientInfo: { name: 'perms', version: '1' } } });
  for await (const { id, method, params, result, error } of messagesOf<Message>(lines)) {
    if (error) return summarise(error.message);
    if (method === 'turn/completed') return summarise(params?.turn?.error?.message ?? '');
    if (id === 'hello') send({ id: 'thread', method: 'thread/start', params: { cwd, ephemeral: true } });
    else if (id === 'thread') {
      const input = [{ type: 'text', text: 'Make the calls.' }];
      send({ id: 'turn', method: 'turn/start', params: { threadId: result?.thread?.id, input } });
    } else if (method === 'item/fileChange/requestApproval' && params?.reason && patches.isSandboxBroken) {
      // A prompt with a reason is a retry after the sandbox failed. This machine causes it, and not the settings.
      send({ id, result: { decision: 'accept' } });
    } else if (method?.endsWith('/requestApproval')) {
      send({ id, result: { decision: agenda.asked(params?.itemId)?.isApproved ? 'accept' : 'decline' } });
    } else if (method === 'mcpServer/elicitation/request') {
      agenda.asked(undefined);
      send({ id, result: { action: 'decline' } });
    } else if (method && id !== undefined) send({ id, error: { code: -32601, message: 'Method not found' } });
  }
  return exitReason();
}

interface ResponsesRequest {
  readonly input: readonly { readonly call_id?: string; readonly output?: unknown }[];
}

const DONE = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'done' }] };

/** Codex tells only the model what came of a call. */
function reply({ input }: ResponsesRequest, agenda: Agenda<ToolUse>): ModelEvent[] {
  for (const { call_id, output } of input) {
    if (call_id === undefined || output === undefined) continue;
    agenda.answered(call_id, typeof output === 'string' ? output : JSON.stringify(output), false);
  }
  const items = agenda.next().map(([call_id, { item }]) => ({ ...item, call_id }));
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  return [
    { type: 'response.created', response: { id: 'response' } },
    ...(items.length > 0 ? items : [DONE]).map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response: { id: 'response', usage } },
  ];
}
