// Parses TOML into plain data, and records where each key is written so that findings and fixes can point at it.
import { type AST, ParseError, parseTOML } from 'toml-eslint-parser';
import type { Fault, SourceFile } from '../../../model/settings.ts';
import { PermsError } from '../../../util/errors.ts';
import { LIMITS } from '../../../util/limits.ts';
import type { Range } from '../../../util/source-file.ts';
import type { KeyPlace, Table } from './table.ts';

export interface Toml {
  /** Empty after a syntax fault. */
  readonly value: Table;
  /** For a table that is spread over several places, the first. The key of a list's item is its index. */
  placeOf(keys: readonly string[]): KeyPlace | undefined;
  readonly fault?: Fault;
}

type MutableTable = Record<string, unknown>;

export const REPEATED_KEY = 'a key or table that is defined twice';

function rangeOf({ range: [start, end] }: AST.TOMLNode): Range {
  return { offset: start, length: end - start };
}

function newTable(): MutableTable {
  return Object.create(null);
}

function syntaxFault(text: string, { index, message }: ParseError): Fault {
  const offset = Math.min(index, text.trimEnd().length);
  const length = /^[^\s=]*/.exec(text.slice(offset))?.[0].length ?? 0;
  const cause = /multiple times/.test(message) ? REPEATED_KEY : `malformed TOML (${message.toLowerCase()})`;
  return { kind: 'syntax', range: { offset, length }, message: cause };
}

function build(program: AST.TOMLProgram, tooDeep: PermsError): Toml {
  const root = newTable();
  const places = new Map<string, KeyPlace>();
  function note(keys: readonly string[], place: KeyPlace): void {
    if (keys.length > LIMITS.nesting) throw tooDeep;
    if (!places.has(JSON.stringify(keys))) places.set(JSON.stringify(keys), place);
  }
  function contentOf(node: AST.TOMLContentNode, keys: readonly string[]): unknown {
    if (node.type === 'TOMLValue') return node.value;
    if (node.type === 'TOMLInlineTable') return fill(newTable(), node.body, keys);
    return node.elements.map((item, index) => {
      note([...keys, `${index}`], { key: rangeOf(item), value: rangeOf(item) });
      return contentOf(item, [...keys, `${index}`]);
    });
  }
  function fill(table: MutableTable, pairs: readonly AST.TOMLKeyValue[], above: readonly string[]): MutableTable {
    for (const pair of pairs) {
      const keys = [...above];
      let parentTable = table;
      for (const step of pair.key.keys) {
        const name = step.type === 'TOMLBare' ? step.name : step.value;
        keys.push(name);
        const isLast = step === pair.key.keys.at(-1);
        const whole = isLast && { pair: rangeOf(pair), isInline: pair.parent.type === 'TOMLInlineTable' };
        note(keys, { key: rangeOf(step), value: rangeOf(pair.value), ...whole });
        parentTable[name] ??= isLast ? contentOf(pair.value, keys) : newTable();
        parentTable = parentTable[name] as MutableTable;
      }
    }
    return table;
  }
  for (const node of program.body[0].body) {
    if (node.type === 'TOMLKeyValue') {
      fill(root, [node], []);
      continue;
    }
    const keys: string[] = [];
    let [parentTable, written] = [root, 0];
    for (const [index, name] of node.resolvedKey.entries()) {
      const step = (typeof name === 'string' && node.key.keys[written++]) || node.key;
      keys.push(`${name}`);
      note(keys, { key: rangeOf(step), value: rangeOf(node.key) });
      parentTable[name] ??= typeof node.resolvedKey[index + 1] === 'number' ? [] : newTable();
      parentTable = parentTable[name] as MutableTable;
    }
    fill(parentTable, node.body, keys);
  }
  return { value: root, placeOf: (keys) => places.get(JSON.stringify(keys)) };
}

function failed(fault: Fault): Toml {
  return { value: newTable(), placeOf: () => undefined, fault };
}

/** Parses TOML 1.1, as Codex does. Offsets count a byte-order mark. */
export function parseToml({ path, text }: SourceFile): Toml {
  const tooDeep = new PermsError(`${path} nests deeper than ${LIMITS.nesting} levels`);
  // The parser takes this for a line end, and Codex does not.
  const offset = text.search(/\r(?!\n)/);
  if (offset >= 0)
    return failed({ kind: 'syntax', range: { offset, length: 0 }, message: 'a carriage return with no line feed' });
  try {
    return build(parseTOML(text.replace(/^\uFEFF/, ' '), { tomlVersion: '1.1' }), tooDeep);
  } catch (error) {
    if (error instanceof ParseError) return failed(syntaxFault(text, error));
    throw error instanceof RangeError ? tooDeep : error;
  }
}
