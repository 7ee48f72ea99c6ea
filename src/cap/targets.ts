// Reads a list of targets: one a line, or one column of a table.
import { parse } from 'csv-parse/sync';
import type { SourceFile } from '../model/settings.ts';
import { PermsError } from '../util/errors.ts';
import { listed } from '../util/words.ts';

const LONGEST_TARGET = 4096;
/** The one that is rarest in ordinary text comes first. */
const DELIMITERS = ['\t', ';', ','];

interface TargetList {
  /** Each once, in the file's order. */
  readonly targets: readonly string[];
  readonly repeats: number;
}

export function isTableFile(path: string): boolean {
  return /\.[ct]sv$/i.test(path);
}

function rowsOf({ path, text }: SourceFile): string[][] {
  // Excel may name the separator on a line of its own.
  const [declaration = '', declared] = /^sep=(.)[\r\n]+/i.exec(text) ?? [];
  const body = text.slice(declaration.length);
  const firstLine = /^.*\S.*$/m.exec(body)?.[0].replace(/"[^"]*"/g, '') ?? '';
  const delimiter = declared ?? DELIMITERS.find((each) => firstLine.includes(each)) ?? ',';
  try {
    return parse(body, {
      delimiter,
      trim: true,
      record_delimiter: ['\r\n', '\n', '\r'],
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
    });
  } catch (error) {
    const { code, lines } = error as { code?: string; lines?: number };
    const fault = code?.includes('INCONSISTENT')
      ? 'this row has another number of columns than the first'
      : 'a quote is out of place';
    throw new PermsError(`${path}:${lines}: ${fault}`, 'the table has to start with its header or its first row');
  }
}

/** A header is a plain word above cells that are not. If that is unclear it throws, since a guess would add or lose a target. */
function withoutHeader(
  path: string,
  cells: readonly string[],
  known: ReadonlySet<string> | undefined,
): readonly string[] {
  const [first = '', ...rest] = cells;
  const isValue = (cell: string): boolean => /[@\d/]/.test(cell);
  const shapes = [/@/, /^\+?[\d\s().-]+$/, /:\/\//].filter(
    (shape) => rest.length > 0 && rest.every((cell) => shape.test(cell)),
  );
  if (known?.has(first) || shapes.some((shape) => shape.test(first)) || (shapes.length === 0 && isValue(first)))
    return cells;
  if (rest.length > 0 && !isValue(first) && rest.every(isValue)) return rest;
  throw new PermsError(
    `${path}: is "${first}" a header or a target?`,
    `give --column "${first}" if it is a header, or else save the list as a .txt file`,
  );
}

function columnOf(
  file: SourceFile,
  column: string | undefined,
  known: ReadonlySet<string> | undefined,
): readonly string[] {
  const rows = rowsOf(file);
  const [header] = rows;
  if (!header) return [];
  const cellsAt = (index: number): string[] => rows.map((row) => row[index] ?? '');
  const named = header.flatMap((name, index) => (name.toLowerCase() === column?.trim().toLowerCase() ? index : []));
  if (named.length > 1)
    throw new PermsError(`${file.path} has ${named.length} columns named "${column}"`, 'give --column its number');
  if (named[0] !== undefined) return cellsAt(named[0]).slice(1);
  const filled = header.flatMap((_, index) => (cellsAt(index).some(Boolean) ? index : []));
  const index = /^\d+$/.test(column ?? '')
    ? Number(column) - 1
    : filled.length === 1 && (known || column === undefined)
      ? filled[0]
      : undefined;
  if (index !== undefined && index in header) return withoutHeader(file.path, cellsAt(index), known);
  throw new PermsError(
    column === undefined ? `${file.path} has ${header.length} columns` : `${file.path} has no column "${column}"`,
    `give --column a number, or one of ${listed(
      header.map((name) => `"${name}"`),
      'or',
    )}`,
  );
}

/** `known` are the approved targets, once there are any. */
export function readTargets(
  file: SourceFile,
  table: { column: string | undefined } | undefined,
  known?: ReadonlySet<string>,
): TargetList {
  const cells = table ? columnOf(file, table.column, known) : file.text.split(/\r\n|\n|\r/);
  const all = cells.map((cell) => cell.trim()).filter(Boolean);
  const odd = all.findIndex((target) => target.length > LONGEST_TARGET || /[\0\r\n]/.test(target));
  if (odd >= 0)
    throw new PermsError(
      `${file.path}: target ${odd + 1} holds a line break or a NUL, or is longer than ${LONGEST_TARGET} characters`,
    );
  if (all.length === 0) throw new PermsError(`${file.path} lists no target`);
  const targets = [...new Set(all)];
  return { targets, repeats: all.length - targets.length };
}
