import { dottedKey, entriesOf, isTable, tomlString } from '../config/table.ts';

/** A value on one line, as both a file and `--config` take it. */
function tomlValue(value: unknown): string {
  if (typeof value === 'string') return tomlString(value);
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(', ')}]`;
  if (isTable(value)) return `{ ${tomlPairs(value).join(', ')} }`;
  return String(value).replace('Infinity', 'inf').replace('NaN', 'nan');
}

export function tomlPairs(table: object): string[] {
  return entriesOf(table).flatMap(([key, value]) =>
    value === undefined ? [] : `${dottedKey([key])} = ${tomlValue(value)}`,
  );
}
