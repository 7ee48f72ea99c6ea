// Lays JSON out as Prettier, Biome, oxfmt and dprint all leave it, and compares JSON apart from its layout.
import { type JsonNode, nodeAt, parseJson } from './json-tree.ts';
import { lineEndOf, type SourceFile } from './source-file.ts';

export interface JsonStyle {
  readonly useTabs: boolean;
  /** The columns of one level, which a tab takes too. */
  readonly indentWidth: number;
  readonly lineWidth: number;
  readonly hasTrailingCommas: boolean;
  /** Numbers share a line even where their list has to be broken. */
  readonly fillsNumbers: boolean;
}

/** The text with no whitespace outside its strings, and no trailing commas. */
export function withoutLayout(text: string): string {
  return text.replace(/("(?:[^"\\\n]|\\.)*")|,(?=\s*[}\]])|\s+/g, '$1');
}

/** One level of indentation, if the text has any. */
export function indentOf(text: string): string | undefined {
  return /^[ \t]+(?=")/m.exec(text)?.[0];
}

/** Lays out the lists and objects that differ from those in `before`. One with a comment in it stays as it is. */
export function layOut(file: SourceFile, before: string | undefined, style: JsonStyle): string {
  const { text } = file;
  const unit = indentOf(before ?? '') ?? (style.useTabs ? '\t' : ' '.repeat(style.indentWidth));
  const lineEnd = lineEndOf(text);
  const endOf = (node: JsonNode): number => node.offset + node.length;
  const sourceOf = (node: JsonNode, whole = text): string => whole.slice(node.offset, endOf(node));

  /** `taken` is how much of the line its key and its comma take. */
  function print(node: JsonNode, old: JsonNode | undefined, depth: number, taken: number): string {
    const children = node.children ?? [];
    if (children.length === 0 || (old && sourceOf(old, before) === sourceOf(node))) return sourceOf(node);
    const starts = [node.offset + 1, ...children.map(endOf)];
    const gaps = starts.map((start, index) => text.slice(start, children[index]?.offset ?? endOf(node) - 1));
    const colons = children.map(({ type, children: [key, value] = [] }) =>
      type === 'property' && key && value ? text.slice(endOf(key), value.offset) : '',
    );
    if ([...gaps, ...colons].some((gap) => gap.includes('/'))) return sourceOf(node);

    const hasComma = (index: number): boolean => index < children.length - 1 || style.hasTrailingCommas;
    const items = children.map((child, index) => {
      const [key, value = child] = child.type === 'property' ? (child.children ?? []) : [];
      const lead = key ? `${sourceOf(key)}: ` : '';
      return lead + print(value, nodeAt(old, [key?.value ?? index]), depth + 1, lead.length + Number(hasComma(index)));
    });
    // Formatters keep an object open once it is, but put a list on one line wherever it fits.
    const row = items.join(', ');
    const isPlainList = node.type === 'array' && children.every((child) => !child.children?.length);
    if (isPlainList && depth * style.indentWidth + taken + row.length + 2 <= style.lineWidth) return `[${row}]`;
    const margin = lineEnd + unit.repeat(depth);
    const isFilled = style.fillsNumbers && children.every(({ type }) => type === 'number');
    const lines = (isFilled ? [row] : items).map((item, index) => {
      const isAfterBlank = index > 0 && /\n\s*\n/.test(gaps[index] ?? '');
      return (isAfterBlank ? lineEnd : '') + margin + unit + item;
    });
    const body = lines.join(',') + (style.hasTrailingCommas ? ',' : '') + margin;
    return node.type === 'array' ? `[${body}]` : `{${body}}`;
  }

  const [tree, old] = [text, before ?? ''].map((each) => parseJson({ ...file, text: each }, 'jsonc').tree);
  return tree ? text.slice(0, tree.offset) + print(tree, old, 0, 0) + text.slice(endOf(tree)) : text;
}
