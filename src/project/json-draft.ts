// Edits a JSON file in place, keeping its comments and layout, and records how to undo each addition.
import { innerBlank, insertionAt, isMinified, removalOf, replacing, withoutNode } from '../util/json-edit.ts';
import { withoutLayout } from '../util/json-layout.ts';
import { type JsonNode, jsonValue, nodeAt, parseJson } from '../util/json-tree.ts';
import { applyEdits, lineEndOf, type SourceFile, type TextEdit } from '../util/source-file.ts';
import type { Made } from './lock.ts';
import { errorAt, refuseConflict } from './stored-file.ts';

const LONGEST_LINE_LIST = 60;
const NEW_FILE = '{}\n';

function keysOf(at: string): string[] {
  return at === '' ? [] : at.split('.');
}

/** A place in the file is given as keys joined by dots, such as `permissions.deny`, or as '' for the top level. */
export class JsonDraft {
  readonly path: string;
  private readonly dialect: 'json' | 'jsonc';
  private readonly blankFile: string;
  private current: string | undefined;
  private tree: JsonNode | undefined;
  /** By place, what `init` added or replaced, in this run or an earlier one. */
  private readonly undo: Map<string, Made>;

  constructor(path: string, text: string | undefined, made: readonly Made[], blankFile = NEW_FILE) {
    this.path = path;
    this.dialect = path.endsWith('.jsonc') ? 'jsonc' : 'json';
    this.blankFile = blankFile;
    this.load(text);
    // A value that a person has changed since is theirs.
    const ours = made.filter(
      ({ file, at, now }) =>
        file === path && (now === undefined || withoutLayout(now) === withoutLayout(this.source(at) ?? '')),
    );
    this.undo = new Map(ours.map((each) => [each.at, each]));
  }

  /** Undefined where there is no file. */
  get text(): string | undefined {
    return this.current;
  }

  get made(): Made[] {
    return [...this.undo.values()];
  }

  node(at: string): JsonNode | undefined {
    return nodeAt(this.tree, keysOf(at));
  }

  /** Adds a key at the end of its object, or replaces its value. */
  set(at: string, valueText: string): void {
    const existing = this.node(at);
    if (existing) {
      this.edit([replacing(existing, valueText)]);
      return;
    }
    const steps = keysOf(at);
    const parentAt = steps.slice(0, -1).join('.');
    const parent = this.container(parentAt, 'object');
    const colon = isMinified(this.current ?? '', parent) ? ':' : ': ';
    this.insert(parentAt, 'object', [
      [parent.children?.length ?? 0, [`${JSON.stringify(steps.at(-1))}${colon}${valueText}`]],
    ]);
  }

  /** Like `set`, but `tidy(true)` will restore the old value. */
  override(at: string, valueText: string): void {
    const earlier = this.undo.get(at);
    const was = earlier?.now === undefined ? this.source(at) : earlier.was;
    this.set(at, valueText);
    this.recordUndo(at, was, valueText);
  }

  /** Overrides a value, unless it is undefined or there already. A long list gets a line for each item. */
  save(at: string, value: unknown): void {
    const node = this.node(at);
    const text = JSON.stringify(value);
    if (value === undefined || JSON.stringify(node && jsonValue(node)) === text) return;
    if (!Array.isArray(value)) {
      this.override(at, text);
      return;
    }
    const items = value.map((item) => JSON.stringify(item));
    const margin = lineEndOf(this.current ?? '') + '  '.repeat(keysOf(at).length);
    this.override(
      at,
      text.length > LONGEST_LINE_LIST
        ? `[${items.map((item) => `${margin}  ${item}`).join(',')}${margin}]`
        : `[${items.join(', ')}]`,
    );
  }

  remove(at: string): void {
    const node = this.node(at);
    if (node) this.load(withoutNode(this.current ?? '', node));
    for (const key of this.undo.keys()) if (`${key}.`.startsWith(`${at}.`)) this.undo.delete(key);
  }

  /** Each insertion is an index in the list as it is now, and the items that go there. */
  insert(at: string, type: 'array' | 'object', insertions: Iterable<readonly [number, readonly string[]]>): void {
    const container = this.container(at, type);
    const text = this.current ?? '';
    if (innerBlank(text, container) !== undefined && !this.undo.has(at)) this.recordUndo(at, this.source(at));
    this.edit([...insertions].map(([index, items]) => insertionAt(text, container, index, items)));
  }

  removeItems(at: string, items: ReadonlySet<JsonNode>): void {
    const list = this.node(at);
    if (list && items.size > 0) this.edit(removalOf(this.current ?? '', list, items));
  }

  /** Removes the lists and objects that were added and are now empty, innermost first. With `isAll`, also undoes each `override`. */
  tidy(isAll = false): void {
    for (const { at, was, now } of this.made.sort((a, b) => b.at.length - a.at.length)) {
      const node = this.node(at);
      if (node && !(now === undefined ? this.isUnused(at, node) : isAll)) continue;
      this.undo.delete(at);
      if (!node) continue;
      if (at === '' && !was?.includes('{')) this.load(was);
      else if (was === undefined) this.remove(at);
      else this.edit([replacing(node, this.withOwnLineEnds(was))]);
    }
  }

  /** The text at a key, as it is written. */
  source(at: string): string | undefined {
    const node = this.node(at);
    return node && this.current?.slice(node.offset, node.offset + node.length);
  }

  private isUnused(at: string, node: JsonNode): boolean {
    const text = this.current ?? '';
    if (at === '') return withoutLayout(text) === withoutLayout(this.blankFile);
    return node.children !== undefined && innerBlank(text, node) !== undefined;
  }

  /** Git may have changed the file's line ends since the text was recorded in the lock. */
  private withOwnLineEnds(recorded: string): string {
    const ends = new Set(this.current?.match(/\r\n|\n|\r/g));
    return ends.size === 1 ? recorded.replace(/\r\n|\n|\r/g, lineEndOf(this.current ?? '')) : recorded;
  }

  private recordUndo(at: string, was: string | undefined, now?: string): void {
    this.undo.set(at, { file: this.path, at, was, now });
  }

  /** The list or object at a key, which is created if it is missing. */
  container(at: string, type: 'array' | 'object'): JsonNode {
    if (!this.node(at)) {
      this.recordUndo(at, at === '' ? this.current : undefined);
      if (at === '') this.load(this.blankFile);
      else this.set(at, type === 'array' ? '[]' : '{}');
    }
    const node = this.node(at) as JsonNode;
    if (node.type === type) return node;
    const name = at === '' ? 'the file' : `"${at}"`;
    const file = { path: this.path, text: this.current ?? '' };
    throw errorAt(
      file,
      node.offset,
      `${name} is not ${type === 'array' ? 'a list' : 'an object'}`,
      'mend it and try again',
    );
  }

  private edit(edits: readonly TextEdit[]): void {
    this.load(applyEdits(this.current ?? '', edits));
  }

  private load(text: string | undefined): void {
    const file = { path: this.path, text: text ?? '' };
    const { tree, errors } = parseJson(file, this.dialect);
    const help = 'nothing was written. Mend it and try again; `perms lint` shows the place';
    if (errors[0]) refuseConflict(file);
    if (errors[0]) throw errorAt(file, errors[0].range.offset, `cannot parse the file: ${errors[0].message}`, help);
    this.current = text;
    this.tree = tree;
  }
}

/** The string, number or boolean at a key such as `sandbox.enabled`. */
export function valueAt(file: SourceFile, at: string): unknown {
  return nodeAt(parseJson(file, 'jsonc').tree, keysOf(at))?.value;
}
