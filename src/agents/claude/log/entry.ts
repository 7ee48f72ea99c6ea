import type { LogRecord } from '../../log-fields.ts';
import { isRecord, loggedPath } from '../../log-fields.ts';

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

/** Content is a list of blocks, or one text. */
export function blocksOf(content: unknown): LogRecord[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return Array.isArray(content) ? content.filter(isRecord) : [];
}

export function textsOf(content: unknown): string[] {
  return blocksOf(content).flatMap(({ text }) => (typeof text === 'string' ? [text] : []));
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
  return { record, uuid, session: sessionId, time, cwd: loggedPath(cwd), branch };
}
