// Reads the fields of a log record. A log may contain anything, so a field of the wrong type reads as missing.
import { isRecord } from '../../util/collections.ts';
import { resolvePath } from '../../util/paths.ts';

export type LogRecord = Record<string, unknown>;

export const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const recordOf = (value: unknown): LogRecord => (isRecord(value) ? value : {});

const WINDOWS_START = /^([a-z]:([\\/]|$)|\\\\)/i;

function fromWindows(path: string): string {
  return path
    .replace(/^\\\\\?\\/, '')
    .replaceAll('\\', '/')
    .replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

/** A path made absolute. The log may come from Windows, whatever this machine is. */
export function loggedPath(path: string, cwd = '/'): string {
  return WINDOWS_START.test(path) || WINDOWS_START.test(cwd)
    ? resolvePath(fromWindows(cwd), fromWindows(path))
    : resolvePath(cwd, path);
}

/** Reads a field as a path with forward slashes. It may be relative. */
export function pathOf(value: unknown): string | undefined {
  return typeof value === 'string' ? fromWindows(value) : undefined;
}
