// Drives a real Claude Code for `perms test --live`. It plays the person over the stream-json protocol, and the model
// over Anthropic's Messages API.

import type { Driver, LiveRun, Stage } from '../../../model/live.ts';
import { groupBy } from '../../../util/collections.ts';
import { nodeAt, propertiesOf } from '../../../util/json-tree.ts';
import type { Agenda } from '../../shared/live/agenda.ts';
import { askInOneProcess, collectAnswers, NotStarted, type Question } from '../../shared/live/index.ts';
import { type McpTools, type Model, type ModelEvent, NOT_RUN } from '../../shared/live/model.ts';
import { type Launch, messagesOf, type Pipes, summarise, versionOf } from '../../shared/live/process.ts';
import { managedModelError, put, settingsOnStage } from '../../shared/live/stage.ts';
import { type ClaudeSettings, readSettings, settingValue } from '../settings/index.ts';
import { parseMode } from '../settings/mode.ts';
import { harmlessFiles } from './harmless.ts';
import { commandGuard, probeOf, type ToolUse } from './probes.ts';

interface LaunchOptions {
  /** Only for a run in which no probed command is sent. */
  readonly hasRealShell?: boolean;
  readonly isSandboxOff?: boolean;
}

/** A shell that runs nothing. Claude Code accepts it only if it is named `bash`. */
function writeStubShell({ folder }: Stage): string {
  put(`${folder}/stand-in/bash`, `#!/bin/sh\necho ${NOT_RUN}\n`, 0o700);
  return `${folder}/stand-in/bash`;
}

function launchOf({ mode, stage, hook }: LiveRun, model: Model, tools: McpTools, options: LaunchOptions): Launch {
  const servers = [...tools.keys()].map((name) => [name, { type: 'http', url: model.mcpUrl(name) }]);
  // With `args` the hook needs no shell, which here is a stub.
  const hooks = hook && { PreToolUse: [{ hooks: [{ type: 'command', command: hook[0], args: hook.slice(1) }] }] };
  const overrides = {
    ...(hooks ? { hooks } : { disableAllHooks: true }),
    ...(options.isSandboxOff && { sandbox: { enabled: false } }),
  };
  return {
    args: [
      ...['--print', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'],
      ...['--permission-prompt-tool', 'stdio', '--no-session-persistence', '--settings', JSON.stringify(overrides)],
      ...['--strict-mcp-config', '--mcp-config', JSON.stringify({ mcpServers: Object.fromEntries(servers) })],
      ...(mode === undefined ? [] : ['--permission-mode', parseMode(mode)]),
    ],
    env: {
      ...model.proxyEnv,
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: 'placeholder',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: '0',
      DISABLE_AUTO_COMPACT: '1',
      ...(!options.hasRealShell && { CLAUDE_CODE_SHELL: writeStubShell(stage) }),
      // Without this, root may not skip prompts, and CI often runs as root.
      ...(process.getuid?.() === 0 && { IS_SANDBOX: '1' }),
    },
  };
}

function askOnce(questions: readonly Question[], run: LiveRun, options: LaunchOptions): Promise<string> {
  const { stage } = run;
  const guard = commandGuard();
  const projects = { [stage.root]: { hasTrustDialogAccepted: true } };
  put(`${stage.home}/.claude.json`, JSON.stringify({ hasCompletedOnboarding: true, projects }));
  return askInOneProcess(questions, run, {
    guard,
    endpoint: '/v1/messages',
    probeOf: (call) => probeOf(call, stage, guard),
    launch: (model, tools) => launchOf(run, model, tools, options),
    reply,
    converse,
  });
}

/** For calls that need a working sandbox. Without one Claude Code may not start, which costs only these answers. */
async function askInSandbox(questions: readonly Question[], run: LiveRun, options: LaunchOptions): Promise<void> {
  if (questions.length === 0) return;
  try {
    await askOnce(questions, run, options);
  } catch (error) {
    if (!(error instanceof NotStarted)) throw error;
    for (const { record } of questions) record({ unprobed: error.message });
  }
}

async function askAll(questions: readonly Question[], run: LiveRun): Promise<string | undefined> {
  const { settings } = await settingsOnStage(readSettings, run);
  refuseManagedModel(settings);
  // Only with this key does the sandbox change a verdict. Otherwise it is left off, and bubblewrap is not needed.
  const sandboxAllows = ['enabled', 'autoAllowBashIfSandboxed'].every((key) =>
    settingValue(settings, ['sandbox', key]),
  );
  const groups = groupBy(questions, ({ call: { kind } }) =>
    kind === 'script' ? 'scripts' : kind === 'bash' && sandboxAllows ? 'sandboxed' : 'plain',
  );
  const plain = groups.get('plain');
  const ending = plain && (await askOnce(plain, run, { isSandboxOff: true }));
  await askInSandbox(groups.get('sandboxed') ?? [], run, {});
  // In other modes a script might be refused without a prompt.
  await askInSandbox(groups.get('scripts') ?? [], { ...run, mode: 'default' }, { hasRealShell: true });
  return ending;
}

export const claudeDriver: Driver<ClaudeSettings> = {
  version: (run) => versionOf(/^(\d\S*) \(Claude Code\)/, run),
  harmlessFiles,
  ask: (calls, run) => collectAnswers(calls, run.stage, (questions) => askAll(questions, run)),
};

const MODEL_ROUTING_VARIABLE =
  /^(ANTHROPIC_(\w*BASE_URL|API_KEY|AUTH_TOKEN)|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY)|(HTTPS?|ALL|NO)_PROXY)$/i;

function refuseManagedModel({ files }: ClaudeSettings): void {
  for (const { path, tree } of files.filter(({ scope }) => scope === 'managed')) {
    if (nodeAt(tree, ['apiKeyHelper'])) throw managedModelError(path, 'apiKeyHelper');
    const variable = propertiesOf(nodeAt(tree, ['env'])).find(({ name }) => MODEL_ROUTING_VARIABLE.test(name));
    if (variable) throw managedModelError(path, `env.${variable.name}`);
  }
}

interface Block {
  readonly type: string;
  readonly tool_use_id: string;
  readonly content: unknown;
  readonly is_error?: boolean;
}

interface Event {
  readonly type: string;
  readonly request_id?: string;
  readonly request?: { readonly subtype: string; readonly tool_use_id: string; readonly input: object };
  readonly message?: { readonly content: string | readonly Block[] };
  readonly result?: string;
  readonly errors?: readonly string[];
}

async function converse({ lines, send, exitReason }: Pipes, agenda: Agenda<ToolUse>): Promise<string> {
  send({ type: 'user', message: { role: 'user', content: 'Make the calls.' } });
  for await (const { type, request, request_id, message, result, errors } of messagesOf<Event>(lines)) {
    if (type === 'result') return summarise(result ?? errors?.join(' ') ?? '');
    if (request?.subtype === 'can_use_tool') {
      const response = agenda.asked(request.tool_use_id)?.isApproved
        ? { behavior: 'allow', updatedInput: request.input }
        : { behavior: 'deny', message: 'Not approved.' };
      send({ type: 'control_response', response: { subtype: 'success', request_id, response } });
    }
    const blocks = type === 'user' && typeof message?.content === 'object' ? message.content : [];
    for (const { tool_use_id, content, is_error = false } of blocks.filter((block) => block.type === 'tool_result'))
      agenda.answered(tool_use_id, typeof content === 'string' ? content : JSON.stringify(content), is_error);
  }
  return exitReason();
}

interface MessagesRequest {
  readonly model: string;
  readonly tools?: readonly { readonly name: string }[];
}

let replies = 0;

/** A request with at most one tool is the agent's own, for a title or a classifier, and gets no calls. */
function reply({ model, tools = [] }: MessagesRequest, agenda: Agenda<ToolUse>): ModelEvent[] {
  const uses = tools.length > 1 ? agenda.next() : [];
  const blocks = uses.map(([id, { name, input }]): [object, object] => [
    { type: 'tool_use', id, name, input: {} },
    { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  ]);
  const text = { type: 'text', text: '' };
  if (uses.length === 0) blocks.push([text, { type: 'text_delta', text: 'done' }]);
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${replies++}`, type: 'message', role: 'assistant', model, content: [], usage };
  return [
    { type: 'message_start', message },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: uses.length > 0 ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}
