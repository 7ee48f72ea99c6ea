// The lines of a transcript that are part of the conversation. Any field may be missing, or of another type.
import { resolvePath } from '../../../core/paths.ts';
import { isRecord, type LogRecord } from '../../log-lines.ts';

export interface Entry {
  readonly record: LogRecord;
  /** A fork's copy of the line has the same. */
  readonly uuid: string;
  readonly session: string;
  readonly time: number;
  readonly cwd: string;
  readonly branch: string | undefined;
}

const ENTRY_TYPES: readonly unknown[] = ['user', 'assistant', 'attachment'];

export function fieldsOf(value: unknown): LogRecord {
  return isRecord(value) ? value : {};
}

/** Content is a list of blocks, or one text. */
export function blocksOf(content: unknown): LogRecord[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return Array.isArray(content) ? content.filter(isRecord) : [];
}

export function textsOf(content: unknown): string[] {
  return blocksOf(content).flatMap(({ text }) => (typeof text === 'string' ? [text] : []));
}

/** The log may come from Windows, whatever this machine is. */
export function loggedPath(cwd: string, path: string): string {
  if (!/^([a-z]:|\\\\)/i.test(cwd)) return resolvePath(cwd, path);
  const spell = (text: string): string => text.replaceAll('\\', '/').replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  return resolvePath(spell(cwd), spell(path));
}

export function isConversation({ type }: LogRecord): boolean {
  return ENTRY_TYPES.includes(type);
}

/** Undefined where the line does not say when and where it was written. */
export function entryOf(record: LogRecord): Entry | undefined {
  const { uuid, sessionId, timestamp, cwd, gitBranch } = record;
  const time = typeof timestamp === 'string' ? Date.parse(timestamp) : Number.NaN;
  if (typeof uuid !== 'string' || typeof sessionId !== 'string' || typeof cwd !== 'string' || Number.isNaN(time))
    return undefined;
  const branch = typeof gitBranch === 'string' && gitBranch !== '' && gitBranch !== 'HEAD' ? gitBranch : undefined;
  return { record, uuid, session: sessionId, time, cwd: loggedPath(cwd, '.'), branch };
}
