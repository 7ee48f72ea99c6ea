// Drives a real Claude Code for `perms test --live`.

import type { Driver, LiveRun, Stage } from '../../../model/live.ts';
import { groupBy } from '../../../util/collections.ts';
import { nodeAt, propertiesOf } from '../../../util/json-tree.ts';
import { askInOneStart, collectAnswers, NotStarted, type Question } from '../../shared/live/index.ts';
import { type McpTools, type Model, NOT_RUN } from '../../shared/live/model.ts';
import { type Launch, versionOf } from '../../shared/live/process.ts';
import { managedModel, put, settingsOnStage } from '../../shared/live/stage.ts';
import { type ClaudeSettings, readSettings, settingValue } from '../settings/index.ts';
import { parseMode } from '../settings/mode.ts';
import { harmlessFiles } from './harmless.ts';
import { commandGuard, probeOf } from './probes.ts';
import { converse, reply } from './protocol.ts';

interface Start {
  /** Only for a start in which no probed command is sent. */
  readonly hasRealShell?: boolean;
  readonly isSandboxOff?: boolean;
}

/** A shell that runs nothing. Claude Code accepts it only if it is named `bash`. */
function writeStubShell({ folder }: Stage): string {
  put(`${folder}/stand-in/bash`, `#!/bin/sh\necho ${NOT_RUN}\n`, 0o700);
  return `${folder}/stand-in/bash`;
}

function launchOf({ mode, stage }: LiveRun, model: Model, tools: McpTools, start: Start): Launch {
  const servers = [...tools.keys()].map((name) => [name, { type: 'http', url: model.mcpUrl(name) }]);
  const overrides = { disableAllHooks: true, ...(start.isSandboxOff && { sandbox: { enabled: false } }) };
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
      ...(!start.hasRealShell && { CLAUDE_CODE_SHELL: writeStubShell(stage) }),
      // Without this, root may not skip prompts, and CI often runs as root.
      ...(process.getuid?.() === 0 && { IS_SANDBOX: '1' }),
    },
  };
}

function askOnce(questions: readonly Question[], run: LiveRun, start: Start): Promise<string> {
  const { stage } = run;
  const guard = commandGuard();
  const projects = { [stage.root]: { hasTrustDialogAccepted: true } };
  put(`${stage.home}/.claude.json`, JSON.stringify({ hasCompletedOnboarding: true, projects }));
  return askInOneStart(questions, run, {
    guard,
    endpoint: '/v1/messages',
    probeOf: (call) => probeOf(call, stage, guard),
    launch: (model, tools) => launchOf(run, model, tools, start),
    reply,
    converse,
  });
}

/** For calls that need a working sandbox. Without one Claude Code may not start, which costs only these answers. */
async function askInSandbox(questions: readonly Question[], run: LiveRun, start: Start): Promise<void> {
  if (questions.length === 0) return;
  try {
    await askOnce(questions, run, start);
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

const ROUTING =
  /^(ANTHROPIC_(\w*BASE_URL|API_KEY|AUTH_TOKEN)|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY)|(HTTPS?|ALL|NO)_PROXY)$/i;

export function refuseManagedModel({ files }: ClaudeSettings): void {
  for (const { path, tree } of files.filter(({ scope }) => scope === 'managed')) {
    if (nodeAt(tree, ['apiKeyHelper'])) throw managedModel(path, 'apiKeyHelper');
    const variable = propertiesOf(nodeAt(tree, ['env'])).find(({ name }) => ROUTING.test(name));
    if (variable) throw managedModel(path, `env.${variable.name}`);
  }
}
