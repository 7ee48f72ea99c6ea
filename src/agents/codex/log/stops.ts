// Codex records that a call was stopped only in what it tells the model.
import type { Outcome } from '../../../model/log.ts';
import { listOf, recordOf, textOf } from '../../log-fields.ts';

/** What stands before Codex's reason. A command's own output has another start, so it cannot pass for one. */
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

export function stopOf(output: string, isTool: boolean): Outcome | undefined {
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
