// Reads a list of targets: one a line, a JSON array, or one column of a table.
import { parse } from 'csv-parse/sync';
import type { SourceFile } from '../model/settings.ts';
import { errorAt } from '../project/stored-file.ts';
import { sumOf } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { itemsOf, type JsonNode, parseJson, propertiesOf } from '../util/json-tree.ts';
import { count, listed, sample } from '../util/words.ts';

const LONGEST_TARGET = 4096;
/** The one that is rarest in ordinary text comes first. */
const DELIMITERS = ['\t', ';', ','];
/** How many rows are looked at to find the separator and the header. */
const TOP_ROWS = 20;
/** An address, a number and a URL. */
const SHAPES = [/@/, /^\+?[\d\s().-]+$/, /:\/\//];

type Rows = readonly (readonly string[] & { readonly line?: number })[];

interface Column {
  readonly cells: readonly string[];
  /** What was left out or guessed, for the person who approves. */
  readonly warnings: readonly string[];
}

const quoted = (texts: readonly string[]): string[] => texts.map((text) => `"${text}"`);
const filledIn = (row: readonly string[]): number => row.filter(Boolean).length;

function csvRows({ path, text }: SourceFile): string[][] {
  // Excel may name the separator on a line of its own.
  const [declaration = '', declared] = /^sep=(.)[\r\n]+/i.exec(text) ?? [];
  const body = text.slice(declaration.length);
  const top = body
    .slice(0, TOP_ROWS * LONGEST_TARGET)
    .replace(/"[^"\r\n]*"/g, '')
    .split(/[\r\n]+/, TOP_ROWS);
  // A title may have a comma in a table that has semicolons, so the separator is the one on the most lines.
  const linesWith = (delimiter: string): number => sumOf(top, (line) => Number(line.includes(delimiter)));
  const [commonest = ','] = DELIMITERS.filter(linesWith).sort((a, b) => linesWith(b) - linesWith(a));
  try {
    return parse(body, {
      delimiter: declared ?? commonest,
      trim: true,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      relax_quotes: true,
      on_record: (row, { lines }) => Object.assign(row, { line: lines + Number(declared !== undefined) }),
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
    });
  } catch (error) {
    throw new PermsError(`${path}:${(error as { lines?: number }).lines}: a quote is out of place, or never closed`);
  }
}

/** The row that has the column's name. Without one, the first after any title, which fills a single cell. */
function firstRowOf(rows: Rows, column: string | undefined): number {
  const top = rows.slice(0, TOP_ROWS);
  const named = top.findIndex((row) => row.some((cell) => cell.toLowerCase() === column));
  if (named >= 0 && !/^\d+$/.test(column ?? '')) return named;
  const wide = top.findIndex((row) => filledIn(row) > 1);
  if (wide < 0) {
    // In a single column, the header is the row above a run of like values.
    const shape = SHAPES.find((each) => each.test(top.at(-1)?.join('') ?? ''));
    const isLike = top.map((row) => shape?.test(row.join('')) ?? false);
    const first = isLike.indexOf(true);
    return first > 0 && isLike.slice(first).every(Boolean) ? first - 1 : 0;
  }
  // A short row of data is no title, and nor is the header of a column whose rows have stray separators.
  const isTitle = (row: readonly string[]): boolean => !SHAPES.some((shape) => shape.test(row.join('')));
  return wide > 0 && top.slice(0, wide).every(isTitle) && !top[wide]?.some(isValue) ? wide : 0;
}

const isValue = (cell: string): boolean => /[@\d/]/.test(cell);

/** A header is a plain word above cells that are not. If that is unclear it throws, since a guess would add or lose a target. */
function withoutHeader(path: string, cells: readonly string[], known: ReadonlySet<string> | undefined): Column {
  const [first = '', ...rest] = cells.filter(Boolean);
  const shapes = SHAPES.filter((shape) => rest.length > 0 && rest.every((cell) => shape.test(cell)));
  if (known?.has(first) || shapes.some((shape) => shape.test(first)) || (shapes.length === 0 && isValue(first)))
    return { cells, warnings: [] };
  if (rest.length > 0 && !isValue(first) && rest.every(isValue)) {
    const warning = `"${first}" is taken for a header, and is no target. If it is one, save the list as a .txt file.`;
    const isPlain = shapes.length > 0 && /mail|phone|url|id$|number/i.test(first);
    return { cells: cells.slice(cells.indexOf(first) + 1), warnings: isPlain ? [] : [warning] };
  }
  throw new PermsError(
    `${path}: is "${first}" a header or a target?`,
    `give --column "${first}" if it is a header, or else save the list as a .txt file`,
  );
}

function columnOf(path: string, all: Rows, given: string | undefined, known: ReadonlySet<string> | undefined): Column {
  const column = given?.trim().toLowerCase();
  const start = firstRowOf(all, column);
  const rows = all.slice(start);
  const [header] = rows;
  if (!header) return { cells: [], warnings: [] };
  // An unquoted separator moves every later cell into the wrong column.
  const long = rows.find((row) => filledIn(row.slice(header.length)) > 0);
  if (long)
    throw new PermsError(
      `${path}:${long.line}: this row has more columns than the first`,
      'put a cell that has the separator in quotes. If the first row is a title, name the column with --column',
    );
  const cellsAt = (index: number): string[] => rows.map((row) => row[index] ?? '');
  const named = header.flatMap((name, index) => (name.toLowerCase() === column ? index : []));
  if (named.length > 1)
    throw new PermsError(`${path} has ${named.length} columns named "${given}"`, 'give --column its number');
  const filled = header.flatMap((_, index) => (cellsAt(index).some(Boolean) ? index : []));
  const only = filled.length === 1 && (known || column === undefined) ? filled[0] : undefined;
  const index = named[0] ?? (/^\d+$/.test(column ?? '') ? Number(column) - 1 : only);
  if (index === undefined || !(index in header))
    throw new PermsError(
      column === undefined ? `${path} has ${header.length} columns` : `${path} has no column "${given}"`,
      `give --column a number, or one of ${listed(quoted(header), 'or')}`,
    );
  const found =
    named.length > 0 ? { cells: cellsAt(index).slice(1), warnings: [] } : withoutHeader(path, cellsAt(index), known);
  const titles = all.slice(0, start).map((row) => row.filter(Boolean).join(' '));
  const empty = found.cells.length - filledIn(found.cells);
  return {
    cells: found.cells,
    warnings: [
      ...(start > 0 ? [`${path} has ${sample(quoted(titles))} above its header, which is no target.`] : []),
      ...found.warnings,
      ...(empty > 0 ? [`${path} has no target in ${count(empty, 'row')}.`] : []),
    ],
  };
}

/** An array of texts or numbers, or of objects of which `column` names the key. It may be an object's only array. */
function jsonColumn(file: SourceFile, column: string | undefined): Column {
  const isLines = /\.(jsonl|ndjson)$/i.test(file.path);
  const text = isLines ? `[${file.text.trim().replace(/(?<=\S)[ \t]*(?=[\r\n])/g, ',')}]` : file.text;
  const fault = (offset: number, message: string, help?: string): PermsError =>
    errorAt({ ...file, text }, offset, message, help);
  const { tree, errors } = parseJson({ ...file, text }, 'jsonc');
  if (errors[0]) throw fault(errors[0].range.offset, errors[0].message);
  const arrays = [tree, ...propertiesOf(tree).map(({ value }) => value)].filter((node) => node?.type === 'array');
  if (arrays.length !== 1) throw fault(0, 'this is not one JSON array of targets');
  const cellOf = (item: JsonNode): string => {
    const keys = propertiesOf(item);
    const wanted = column?.trim().toLowerCase() ?? (keys.length === 1 ? keys[0]?.name.toLowerCase() : undefined);
    const node = item.type === 'object' ? keys.findLast(({ name }) => name.toLowerCase() === wanted)?.value : item;
    if (node?.type === 'string') return node.value;
    // As it is written, since a long id would lose digits as a number.
    if (node?.type === 'number') return text.slice(node.offset, node.offset + node.length);
    const help =
      keys.length > 0 ? `give --column one of ${listed(quoted(keys.map(({ name }) => name)), 'or')}` : undefined;
    throw fault(item.offset, 'this item has no text or number to be a target', help);
  };
  return { cells: itemsOf(arrays[0]).map(cellOf), warnings: [] };
}

function isJson(file: SourceFile): boolean {
  if (/\.(jsonl?|ndjson)$/i.test(file.path)) return true;
  return /^\s*[[{]/.test(file.text) && parseJson(file, 'jsonc').errors.length === 0;
}

/** A comment, a header or a total among addresses, and two addresses in one target, which would reach both. */
function oddTargetWarnings(targets: readonly string[]): string[] {
  const usual = SHAPES.find((shape) => sumOf(targets, (target) => Number(shape.test(target))) > targets.length / 2);
  const odd = targets.filter((target) => (usual && !usual.test(target)) || /@[^@]*[,;\s][^@]*@/.test(target));
  return odd.length > 0
    ? [
        `${sample(quoted(odd))} will be acted on too, but ${odd.length > 1 ? 'do' : 'does'} not look like one target of this list.`,
      ]
    : [];
}

/** Each target once, in the file's order. `known` are the approved ones, once there are any. */
export function readTargets(
  file: SourceFile,
  column: string | undefined,
  known?: ReadonlySet<string>,
): { targets: readonly string[]; warnings: string[] } {
  const { cells, warnings } = isJson(file)
    ? jsonColumn(file, column)
    : column !== undefined || isTableFile(file.path)
      ? columnOf(file.path, csvRows(file), column, known)
      : { cells: file.text.split(/\r\n|\n|\r/), warnings: [] };
  const all = cells.map((cell) => cell.trim()).filter(Boolean);
  const odd = all.findIndex((target) => target.length > LONGEST_TARGET || /[\0\r\n]/.test(target));
  if (odd >= 0)
    throw new PermsError(
      `${file.path}: target ${odd + 1} holds a line break or a NUL, or is longer than ${LONGEST_TARGET} characters`,
    );
  if (all.length === 0) throw new PermsError(`${file.path} lists no target`);
  const targets = [...new Set(all)];
  const repeats = `${file.path} repeats ${count(all.length - targets.length, 'target')}. Each counts once.`;
  return {
    targets,
    warnings: [...warnings, ...(all.length > targets.length ? [repeats] : []), ...oddTargetWarnings(targets)],
  };
}

/** Whether a file of this name has columns. */
export function isTableFile(path: string): boolean {
  return /\.([ct]sv|jsonl?|ndjson)$/i.test(path);
}
