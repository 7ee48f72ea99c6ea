// Reads JSON as a syntax tree, so that a finding can point at a value and an edit can keep the formatting.
import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { PermsError } from './errors.ts';
import { LIMITS } from './limits.ts';
import type { Range, SourceFile } from './source-file.ts';

export type JsonNode = Node;
export type JsonPath = readonly (string | number)[];

export interface JsonSyntaxError {
  readonly range: Range;
  readonly cause: 'comment' | 'trailing-comma' | 'other';
  readonly message: string;
}

interface ParsedJson {
  /** Undefined for a blank text. After an error, as much as could be read. */
  readonly tree: JsonNode | undefined;
  readonly errors: readonly JsonSyntaxError[];
}

const MESSAGES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'text that is not JSON (keys and strings need straight double quotes)',
  InvalidNumberFormat: 'a malformed number',
  PropertyNameExpected: 'a missing key',
  ValueExpected: 'a missing value',
  ColonExpected: 'a missing colon',
  CommaExpected: 'a missing comma',
  CloseBraceExpected: 'a missing }',
  CloseBracketExpected: 'a missing ]',
  EndOfFileExpected: 'text after the end of the JSON',
  UnexpectedEndOfString: 'a string that is not closed',
  InvalidEscapeCharacter: 'a backslash that is not doubled',
  InvalidCharacter: 'a tab or other control character in a string',
};

/** Parses strict JSON, or with `jsonc` also comments and trailing commas. Offsets count a byte-order mark. */
export function parseJson(file: SourceFile, dialect: 'json' | 'jsonc'): ParsedJson {
  const text = file.text.replace(/^\uFEFF/, ' ');
  const uses = findJsoncSyntax(text, file.path);
  const found: ParseError[] = [];
  const tree = parseTree(text, found, { allowTrailingComma: true, allowEmptyContent: true });
  const errors = found.map(
    ({ error, offset, length }): JsonSyntaxError => ({
      range: { offset, length },
      cause: 'other',
      message: MESSAGES[printParseErrorCode(error)] ?? 'malformed JSON',
    }),
  );
  return {
    tree,
    errors: [...errors, ...(dialect === 'json' ? uses : [])].sort((a, b) => a.range.offset - b.range.offset),
  };
}

/** Finds comments and trailing commas, and refuses nesting that would overflow the parser's stack. */
function findJsoncSyntax(text: string, path: string): JsonSyntaxError[] {
  const uses: JsonSyntaxError[] = [];
  const scanner = createScanner(text);
  const open: string[] = [];
  let comma: number | undefined;
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const [offset, length] = [scanner.getTokenOffset(), scanner.getTokenLength()];
    const first = text.charAt(offset);
    if (text.startsWith('//', offset) || text.startsWith('/*', offset)) {
      uses.push({ range: { offset, length }, cause: 'comment', message: 'a comment' });
    } else if (first.trim() !== '') {
      if (first === '{' || first === '[') open.push(first === '{' ? '}' : ']');
      if (open.length > LIMITS.nesting) throw new PermsError(`${path} nests deeper than ${LIMITS.nesting} levels`);
      if (first === open.at(-1)) {
        open.pop();
        if (comma)
          uses.push({ range: { offset: comma, length: 1 }, cause: 'trailing-comma', message: 'a trailing comma' });
      }
      comma = first === ',' ? offset : undefined;
    }
  }
  return uses;
}

/** The keys of an object, repeated ones too. Empty for anything else. */
export function propertiesOf(node: JsonNode | undefined): { name: string; key: JsonNode; value: JsonNode }[] {
  if (node?.type !== 'object') return [];
  return (node.children ?? []).flatMap(({ children: [key, value] = [] }) =>
    key && value ? [{ name: String(key.value), key, value }] : [],
  );
}

export function itemsOf(node: JsonNode | undefined): JsonNode[] {
  return node?.type === 'array' ? (node.children ?? []) : [];
}

/** The node at a path. Where a key is repeated the last one wins, as in `JSON.parse`. */
export function nodeAt(tree: JsonNode | undefined, path: JsonPath): JsonNode | undefined {
  let node = tree;
  for (const step of path) node = node?.type === 'array' ? node.children?.[Number(step)] : valueAt(node, step);
  return node;
}

function valueAt(node: JsonNode | undefined, name: string | number): JsonNode | undefined {
  if (node?.type !== 'object') return undefined;
  return node.children?.findLast(({ children }) => children?.[0]?.value === name && children[1])?.children?.[1];
}

export function jsonValue(node: JsonNode): unknown {
  if (node.type === 'array') return itemsOf(node).map(jsonValue);
  if (node.type !== 'object') return node.value;
  return Object.fromEntries(propertiesOf(node).map(({ name, value }) => [name, jsonValue(value)]));
}

export function rangeOf({ offset, length }: JsonNode): Range {
  return { offset, length };
}
