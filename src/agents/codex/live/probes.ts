// The tool calls that put a call to Codex, and how their results are read.
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import type { Call } from '../../../model/call.ts';
import type { Answer, Stage } from '../../../model/live.ts';
import { parentOf } from '../../../util/paths.ts';
import type { Outcome, Probe } from '../../live/agenda.ts';
import { judgeScript, unclear } from '../../live/answers.ts';
import { contentOf, landingOf, pathOf, put, scriptThatOpens } from '../../live/files.ts';
import { CommandGuard } from '../../live/guard.ts';
import { NOT_MCP, NOT_RUN, parseMcpName } from '../../live/mcp.ts';

export interface ToolUse {
  /** An item of the Responses API, without its id. */
  readonly item: object;
  /** It only prepares for a probe, so a prompt for it is answered with yes. */
  readonly isApproved?: boolean;
}

/** These are matched from the start, since a refusal quotes the command. */
const NOT_SPAWNED = /^exec_command failed[^`]*Failed to create unified exec process: No such file or directory/;
const REFUSED = /^exec_command failed.*(` rejected: |blocked by policy|approval required by policy)/s;

export function exec(options: object): ToolUse {
  const input = JSON.stringify({ login: false, yield_time_ms: 30_000, ...options });
  return { item: { type: 'function_call', name: 'exec_command', arguments: input } };
}

/** Codex decides first, and then the system cannot start the command, since its folder does not exist. */
export function commandGuard({ cwd }: Stage): CommandGuard<ToolUse> {
  const workdir = `${cwd}/${randomUUID()}`;
  return new CommandGuard(
    (cmd) => exec({ cmd, workdir }),
    (output) => NOT_SPAWNED.test(output),
  );
}

function judgeCommand(outcome: Outcome): Answer {
  if (outcome.wasAsked) return { verdict: 'ask' };
  if (NOT_SPAWNED.test(outcome.output)) return { verdict: 'allow' };
  return REFUSED.test(outcome.output) ? { verdict: 'deny' } : unclear(outcome);
}

function scriptOf(path: string, access: 'read' | 'write'): ToolUse[] {
  if (access === 'write') mkdirSync(parentOf(landingOf(path)), { recursive: true });
  // An empty file could not be told from one that the sandbox has masked.
  else if (!contentOf(path)?.length) put(landingOf(path), '\n');
  // Rules do not see past an assignment, so none can refuse the script or let it out of the sandbox.
  return [exec({ cmd: `PROBE=1 ${scriptThatOpens(path, access)}` })];
}

function toolOf(name: string): ToolUse[] | Answer {
  const named = parseMcpName(name);
  if (!named) return { unprobed: NOT_MCP };
  const [namespace, tool] = [`mcp__${named.server}`, named.tool].map((part) => part.replaceAll('-', '_'));
  return [{ item: { type: 'function_call', namespace, name: tool, arguments: '{}' } }];
}

function judgeTool(outcome: Outcome): Answer {
  if (outcome.wasAsked) return { verdict: 'ask' };
  if (outcome.output.includes(NOT_RUN)) return { verdict: 'allow' };
  return /unsupported call|requires approval/.test(outcome.output) ? { verdict: 'deny' } : unclear(outcome);
}

export interface Patches {
  probeOf(path: string): Probe<ToolUse>;
}

export function probeOf(call: Call, stage: Stage, guard: CommandGuard<ToolUse>, patches: Patches): Probe<ToolUse> {
  const { kind, target } = call;
  const path = pathOf(call, stage);
  switch (kind) {
    case 'edit':
    case 'write':
      return patches.probeOf(path);
    case 'read':
    case 'script':
      return { path, start: () => scriptOf(path, kind === 'read' ? 'read' : 'write'), judge: judgeScript };
    case 'bash':
      return {
        start: () =>
          /apply_?patch|\*\*\* Begin Patch/.test(target)
            ? { unprobed: 'Codex would apply this patch itself, with no shell' }
            : guard.pass(target),
        judge: judgeCommand,
      };
    case 'fetch':
      return { start: () => ({ unprobed: 'Codex has no tool that fetches a URL' }), judge: unclear };
    case 'tool':
      // The prompt for an MCP tool does not say which call it is about.
      return { isAlone: true, start: () => toolOf(target), judge: judgeTool };
  }
}
