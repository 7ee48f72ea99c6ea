// TOML as plain data, and as text. No parser is imported here, so any module can use this at no cost.
import { isRecord } from '../../../util/collections.ts';
import type { Range } from '../../../util/source-file.ts';

/** A table has no prototype, so `constructor` is a key like any other. */
export type Table = Readonly<Record<string, unknown>>;

export interface KeyPlace {
  /** The last step of a dotted key. */
  readonly key: Range;
  /** For a table with a header, the name in that header. */
  readonly value: Range;
  /** The whole of `key = value`, where it is written so. */
  readonly pair?: Range;
  /** It stands between braces. */
  readonly isInline?: boolean;
}

/** Empty for anything but a table. */
export function entriesOf(value: unknown): [string, unknown][] {
  return isRecord(value) ? Object.entries(value) : [];
}

export function tomlString(text: string): string {
  // JSON's escapes are TOML's, but for DEL.
  return JSON.stringify(text).replaceAll('\x7f', '\\u007f');
}

export function dottedKey(keys: readonly string[]): string {
  return keys.map((key) => (/^[\w-]+$/.test(key) ? key : tomlString(key))).join('.');
}

/** A value on one line, as both a file and `--config` take it. */
function tomlValue(value: unknown): string {
  if (typeof value === 'string') return tomlString(value);
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(', ')}]`;
  if (isRecord(value)) return `{ ${tomlPairs(value).join(', ')} }`;
  return String(value).replace('Infinity', 'inf').replace('NaN', 'nan');
}

export function tomlPairs(table: object): string[] {
  return entriesOf(table).flatMap(([key, value]) =>
    value === undefined ? [] : `${dottedKey([key])} = ${tomlValue(value)}`,
  );
}
