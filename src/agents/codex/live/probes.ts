// The tool call that puts each kind of call to Codex, and how to read a verdict from its result.
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import type { Call } from '../../../model/call.ts';
import type { Answer, Stage } from '../../../model/live.ts';
import { parentOf } from '../../../util/paths.ts';
import {
  type CallResult,
  CommandGuard,
  judgeScript,
  type Probe,
  type Step,
  unclear,
} from '../../shared/live/agenda.ts';
import { NOT_MCP, NOT_RUN, parseMcpName } from '../../shared/live/model.ts';
import { contentOf, pathOf, put, type Staged, scriptThatOpens, writeTargetOf } from '../../shared/live/stage.ts';
import { decide } from '../decide/index.ts';
import type { CodexSettings } from '../settings/index.ts';

export interface ToolUse {
  /** An item of the Responses API, without its id. */
  readonly item: object;
  /** It only prepares for a probe, so a prompt for it is answered with yes. */
  readonly isApproved?: boolean;
}

/** These are matched from the start, since a refusal quotes the command. */
const NOT_SPAWNED = /^exec_command failed[^`]*Failed to create unified exec process: No such file or directory/;
const REFUSED =
  /^Command blocked by PreToolUse hook|^exec_command failed.*(` rejected: |blocked by policy|approval required by policy)/s;

function exec(options: object): ToolUse {
  const input = JSON.stringify({ login: false, yield_time_ms: 30_000, ...options });
  return { item: { type: 'function_call', name: 'exec_command', arguments: input } };
}

/** Each command gets a working folder that does not exist, so Codex decides on it and then fails to start it. */
export function commandGuard({ cwd }: Stage): CommandGuard<ToolUse> {
  const workdir = `${cwd}/${randomUUID()}`;
  return new CommandGuard(
    (cmd) => exec({ cmd, workdir }),
    (output) => NOT_SPAWNED.test(output),
  );
}

function judgeCommand(outcome: CallResult): Answer {
  if (outcome.wasAsked) return { verdict: 'ask' };
  if (NOT_SPAWNED.test(outcome.output)) return { verdict: 'allow' };
  return REFUSED.test(outcome.output) ? { verdict: 'deny' } : unclear(outcome);
}

function scriptOf(path: string, access: 'read' | 'write'): ToolUse[] {
  if (access === 'write') mkdirSync(parentOf(writeTargetOf(path)), { recursive: true });
  // An empty file could not be told from one that the sandbox has masked.
  else if (!contentOf(path)?.length) put(writeTargetOf(path), '\n');
  // Rules do not see past an assignment, so none can refuse the script or let it out of the sandbox.
  return [exec({ cmd: `PROBE=1 ${scriptThatOpens(path, access)}` })];
}

function toolOf(name: string): ToolUse[] | Answer {
  const named = parseMcpName(name);
  if (!named) return { unprobed: NOT_MCP };
  const [namespace, tool] = [`mcp__${named.server}`, named.tool].map((part) => part.replaceAll('-', '_'));
  return [{ item: { type: 'function_call', namespace, name: tool, arguments: '{}' } }];
}

function judgeTool(outcome: CallResult): Answer {
  if (outcome.wasAsked) return { verdict: 'ask' };
  if (outcome.output.includes(NOT_RUN)) return { verdict: 'allow' };
  return /unsupported call|requires approval/.test(outcome.output) ? { verdict: 'deny' } : unclear(outcome);
}

export function probeOf(call: Call, stage: Stage, guard: CommandGuard<ToolUse>, patches: PatchProber): Probe<ToolUse> {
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

const STOPPED =
  /Failed to (write|create)|Read-only file system|Permission denied|Operation not permitted|resource busy/i;

/** The probed file may be the settings themselves, so the patch only adds a line end. */
function patchOf(path: string): ToolUse {
  const lines = (contentOf(path)?.toString() ?? '').split('\n').map((line) => `+${line}\n`);
  const input = `*** Begin Patch\n*** Add File: ${path}\n${lines.join('')}*** End Patch\n`;
  return { item: { type: 'custom_tool_call', name: 'apply_patch', input } };
}

/**
 * Codex decides on a patch, and then applies it inside its sandbox. A sandbox that cannot start on this machine gives
 * the same error as one that stops the patch, so `check` first runs a harmless command to tell them apart.
 */
export class PatchProber {
  isSandboxBroken = false;
  readonly #staged: Staged<CodexSettings>;

  readonly check: Step<ToolUse> = {
    isAlone: true,
    start: () => [exec({ cmd: 'PROBE=1 printf %s-works sandbox' })],
    finish: ({ output }) => {
      this.isSandboxBroken = !output.includes('sandbox-works');
    },
  };

  constructor(staged: Staged<CodexSettings>) {
    this.#staged = staged;
  }

  probeOf(path: string): Probe<ToolUse> {
    return { path, start: () => [patchOf(path)], judge: (outcome) => this.#judge(path, outcome) };
  }

  #judge(path: string, outcome: CallResult): Answer {
    const { output, wasAsked } = outcome;
    if (wasAsked) return { verdict: 'ask' };
    if (/^(patch rejected|Command blocked by PreToolUse hook)/.test(output)) return { verdict: 'deny' };
    const isApplied = output.includes('Success. Updated');
    if (!isApplied && !STOPPED.test(output)) return unclear(outcome);
    if (!this.isSandboxBroken) return { verdict: isApplied ? 'allow' : 'deny' };
    const { settings, context } = this.#staged;
    return decide(settings, { kind: 'script', target: path }, context).verdict === 'allow'
      ? { verdict: 'allow' }
      : { unprobed: "only Codex's sandbox would stop it, and that does not start on this machine" };
  }
}
