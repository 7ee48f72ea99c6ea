import { PermsError } from '../../../core/errors.ts';
import type { Driver, LiveRun } from '../../../core/live.ts';
import { Agenda, stepOf } from '../../live/agenda.ts';
import { collectAnswers, type Question } from '../../live/answers.ts';
import { put } from '../../live/files.ts';
import { type McpTools, mcpToolsOf } from '../../live/mcp.ts';
import { type Model, withModel } from '../../live/model.ts';
import { type Launch, versionOf, withAgent } from '../../live/process.ts';
import { parseMode } from '../mode.ts';
import type { ClaudeSettings } from '../settings.ts';
import { converse } from './converse.ts';
import { harmlessFiles } from './harmless.ts';
import { type MessagesRequest, reply } from './messages.ts';
import { commandGuard, probeOf } from './probes.ts';
import { writeStandIns } from './stand-ins.ts';

/** With `standIns`, no command runs. */
function launchOf({ mode }: LiveRun, model: Model, tools: McpTools, standIns: string | undefined): Launch {
  const servers = [...tools.keys()].map((name) => [name, { type: 'http', url: model.mcpUrl(name) }]);
  return {
    agent: 'claude',
    standIns,
    args: [
      ...['--print', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'],
      ...['--permission-prompt-tool', 'stdio', '--no-session-persistence'],
      ...['--settings', JSON.stringify({ disableAllHooks: true })],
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
      ...(standIns && { CLAUDE_CODE_SHELL: writeStandIns(standIns) }),
      // Without this, root may not skip prompts, and CI often runs as root.
      ...(process.getuid?.() === 0 && { IS_SANDBOX: '1' }),
    },
  };
}

async function askInOneStart(questions: readonly Question[], run: LiveRun, standIns?: string): Promise<string> {
  const { stage } = run;
  const guard = commandGuard();
  const steps = questions.map(({ call, record }) => stepOf(probeOf(call, stage, guard), record));
  const agenda = new Agenda(questions.some(({ call }) => call.kind === 'bash') ? [...guard.steps, ...steps] : steps);
  const tools = mcpToolsOf(questions.map(({ call }) => call));
  const projects = { [stage.root]: { hasTrustDialogAccepted: true } };
  put(`${stage.home}/.claude.json`, JSON.stringify({ hasCompletedOnboarding: true, projects }));
  return withModel(
    { endpoint: '/v1/messages', tools, reply: (request: MessagesRequest) => reply(request, agenda) },
    (model) => withAgent(run, launchOf(run, model, tools, standIns), (pipes) => converse(pipes, agenda)),
  ).finally(() => agenda.restore());
}

/** These need the real shell and sandbox, so they get a start of their own, in which no probed command is sent. */
async function askScripts(questions: readonly Question[], run: LiveRun): Promise<void> {
  try {
    // In other modes the script might be refused without a prompt.
    await askInOneStart(questions, { ...run, mode: 'default' });
  } catch (error) {
    if (!(error instanceof PermsError) || run.signal?.aborted) throw error;
    for (const { record } of questions) record({ unprobed: error.message });
  }
}

export const claudeDriver: Driver<ClaudeSettings> = {
  id: 'claude',
  binary: 'claude',
  version: (run) => versionOf('claude', /^(\d\S*) \(Claude Code\)/, run),
  harmlessFiles,
  ask: (calls, run) =>
    collectAnswers(calls, run.stage, async (questions) => {
      const scripts = questions.filter(({ call }) => call.kind === 'script');
      const others = questions.filter(({ call }) => call.kind !== 'script');
      const ending = others.length > 0 ? await askInOneStart(others, run, `${run.stage.folder}/stand-ins`) : undefined;
      if (scripts.length > 0) await askScripts(scripts, run);
      return ending;
    }),
};
