// A log may hold anything, so each field is read as what it should be, or as nothing.
import { isRecord, type LogRecord } from '../../log-lines.ts';

export const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const recordOf = (value: unknown): LogRecord => (isRecord(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** With forward slashes, whichever system wrote it. */
export function pathOf(value: unknown): string | undefined {
  return textOf(value)
    ?.replace(/^\\\\\?\\/, '')
    .replaceAll('\\', '/');
}
