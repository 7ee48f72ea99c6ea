import type { Call, CallKind } from '../../../model/call.ts';
import type { LogRecord } from '../../log-fields.ts';
import { loggedPath, recordOf } from '../../log-fields.ts';
import { TOOL_ALIASES } from '../tools.ts';

/** A tool's kind of call, and the field of its input that holds the target. */
const TARGETS: ReadonlyMap<string, readonly [CallKind, string]> = new Map([
  ['Bash', ['bash', 'command']],
  ['Edit', ['edit', 'file_path']],
  ['MultiEdit', ['edit', 'file_path']],
  ['NotebookEdit', ['edit', 'notebook_path']],
  ['Write', ['write', 'file_path']],
  ['Read', ['read', 'file_path']],
  ['NotebookRead', ['read', 'notebook_path']],
  ['Glob', ['read', 'path']],
  ['Grep', ['read', 'path']],
  ['LS', ['read', 'path']],
  ['WebFetch', ['fetch', 'url']],
]);

export function callOf({ name, input }: LogRecord, cwd: string): Call | undefined {
  if (typeof name !== 'string') return undefined;
  const [kind, field] = TARGETS.get(name) ?? [];
  const target = field && recordOf(input)[field];
  if (!kind || typeof target !== 'string') return { kind: 'tool', target: TOOL_ALIASES.get(name) ?? name };
  return { kind, target: kind === 'bash' || kind === 'fetch' ? target : loggedPath(target, cwd) };
}
