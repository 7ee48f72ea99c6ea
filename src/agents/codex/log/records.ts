// Reads a tool call from a log, in the spelling of any release of Codex, and whether it was stopped. Codex records that
// only in the output that it gives the model.

import type { Call } from '../../../model/call.ts';
import type { Outcome } from '../../../model/log.ts';
import { commandLine } from '../../../shell/word.ts';
import { listOf } from '../../../util/collections.ts';
import { resolvePath } from '../../../util/paths.ts';
import { type LogRecord, pathOf, recordOf, textOf } from '../../shared/log-fields.ts';

export interface Request {
  readonly calls: readonly Call[];
  /** The model asked to leave the sandbox. */
  readonly isEscalated?: boolean;
}

const SHELL_TOOLS = new Set(['exec_command', 'shell', 'shell_command', 'local_shell', 'container.exec']);
const SHELL = /(^|[/\\])(sh|bash|zsh|pwsh|powershell)(\.exe)?$/i;
const PATCH_COMMAND = /^\s*(?:cd\s+(?:'([^']*)'|"([^"]*)"|(\S+))\s*&&\s*)?apply_?patch\s/;

function patchCalls(patch: string, cwd: string): Call[] {
  return [...patch.matchAll(/^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm)].map(([, verb, path]) => ({
    kind: verb === 'Add File' || verb === 'Move to' ? 'write' : 'edit',
    target: resolvePath(cwd, pathOf(path)?.trim() ?? ''),
  }));
}

function lineOf(command: unknown): string {
  if (typeof command === 'string') return command;
  const words = listOf(command).map((word) => textOf(word) ?? '');
  const isScript = SHELL.test(words[0] ?? '') && /^-(l?c|command)$/i.test(words.at(-2) ?? '');
  return isScript ? (words.at(-1) ?? '') : commandLine(words);
}

/** Codex applies a patch itself even when it comes as a command. */
function commandCalls(command: unknown, cwd: string): Call[] {
  const line = lineOf(command);
  const patch = PATCH_COMMAND.exec(line);
  if (patch) return patchCalls(line, resolvePath(cwd, patch[1] ?? patch[2] ?? patch[3] ?? '.'));
  return line.trim() === '' ? [] : [{ kind: 'bash', target: line }];
}

function argumentsOf(item: LogRecord): LogRecord {
  if (item.type === 'local_shell_call') return recordOf(item.action);
  try {
    return recordOf(JSON.parse(textOf(item.arguments) ?? '{}'));
  } catch {
    // The model's mistake, which Codex turns down before any decision.
    return {};
  }
}

/** Has no calls for a tool that needs no permission, such as the one that updates the plan. */
export function requestOf(item: LogRecord, cwd: string): Request {
  const name = item.type === 'local_shell_call' ? 'local_shell' : (textOf(item.name) ?? '');
  const namespace = textOf(item.namespace)?.replace(/__$/, '');
  const fullName = namespace ? `${namespace}__${name}` : name;
  if (fullName.startsWith('mcp__')) return { calls: [{ kind: 'tool', target: fullName }] };
  const input = argumentsOf(item);
  if (name === 'apply_patch') return { calls: patchCalls(textOf(item.input ?? input.input) ?? '', cwd) };
  if (!SHELL_TOOLS.has(name)) return { calls: [] };
  return {
    calls: commandCalls(input.cmd ?? input.command, resolvePath(cwd, pathOf(input.workdir) ?? '.')),
    isEscalated: input.sandbox_permissions === 'require_escalated' || input.with_escalated_permissions === true,
  };
}

/** A call that the model made from a script of its own shows only as a finished item. */
export function requestOfItem(item: LogRecord, cwd: string): Request {
  if (item.type === 'CommandExecution') return { calls: commandCalls(item.command, cwd) };
  if (item.type === 'McpToolCall')
    return { calls: [{ kind: 'tool', target: `mcp__${textOf(item.server)}__${textOf(item.tool)}` }] };
  const calls = Object.entries(recordOf(item.changes)).flatMap(([path, change]): Call[] => {
    const { type, move_path } = recordOf(change);
    const moved = pathOf(move_path);
    const first: Call = { kind: type === 'add' ? 'write' : 'edit', target: resolvePath(cwd, pathOf(path) ?? '') };
    return moved ? [first, { kind: 'write', target: resolvePath(cwd, moved) }] : [first];
  });
  return { calls };
}

/** What Codex puts before its reason. A command's own output starts differently, so it cannot pass for a refusal. */
const WRAPPING = /^(?:exec_command failed(?: for `.*?`)?: (?:CreateProcess \{ message: ")?(?:Rejected\(\\?")?)/s;
const MCP_WRAPPING = /^Wall time: [\d.]+ seconds\nOutput:\n?(?:\[\{"type":"text","text":")?/;

const REASONS: readonly (readonly [RegExp, Outcome])[] = [
  [/^((exec command |patch )?rejected by user(?! approval)|user (rejected|cancelled) MCP tool call)/, 'refused'],
  [
    /^(approval request failed|approval policy is |approval required by policy|MCP tool call requires approval)/,
    'unanswered',
  ],
  [/^`.*` rejected: approval required by policy/s, 'unanswered'],
  [/^patch rejected: .*approval settings/, 'unanswered'],
  [
    /^(`.*` rejected: |execpolicy forbids|This action was rejected|(Command|Tool call) blocked by PreToolUse hook)/s,
    'denied',
  ],
];

export function outputText(output: unknown): string {
  return (
    textOf(output) ??
    textOf(recordOf(output).content) ??
    listOf(output)
      .map((part) => textOf(recordOf(part).text) ?? '')
      .join('\n')
  );
}

export function refusalOf(output: string, isTool: boolean): Outcome | undefined {
  const reason = output.replace(isTool ? MCP_WRAPPING : WRAPPING, '');
  return REASONS.find(([pattern]) => pattern.test(reason))?.[1];
}

/** Whether the call got past the decision. One that was malformed or cut short may not have. */
export function hasRun(output: string): boolean {
  return /^(Chunk ID: |Exit code: |\{"output":|Success\. |Wall time: [\d.]+ seconds\n(Process|Output))/.test(output);
}

/** Codex turns these down before it decides anything. */
export function isMalformed(output: string): boolean {
  return /^(apply_patch verification failed|failed to parse function arguments)/.test(output);
}
