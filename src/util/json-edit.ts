// Edits that keep a JSON or JSONC file's formatting. Removing what was inserted gives the same bytes back.
import type { JsonNode } from './json-tree.ts';
import { applyEdits, lineEndOf, type TextEdit } from './source-file.ts';

/** A comment that ends the line, with the comma before it. */
const TRAILING_COMMENT = /^(,?)[ \t]*\/\/.*/;

function endOf(node: JsonNode): number {
  return node.offset + node.length;
}

function indentAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf('\n', offset - 1), text.lastIndexOf('\r', offset - 1)) + 1;
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? '';
}

function rootOf(node: JsonNode): JsonNode {
  return node.parent ? rootOf(node.parent) : node;
}

/** Whether the node's file is one line, with no space after its colons. */
export function isMinified(text: string, node: JsonNode): boolean {
  const root = rootOf(node);
  const first = root.children?.[0]?.children;
  const hasNoSpace = first?.[0] !== undefined && first[1]?.offset === endOf(first[0]) + 1;
  return hasNoSpace && !/[\r\n]/.test(text.slice(root.offset, endOf(root)));
}

/** The whitespace that goes before an item of the container, and before its closing bracket. */
function layoutOf(text: string, container: JsonNode): { item: string; close: string } {
  const root = rootOf(container);
  const body = text.slice(root.offset, endOf(root));
  if (root.children?.length && !/[\r\n]/.test(body)) return { item: isMinified(text, root) ? '' : ' ', close: '' };
  const close = lineEndOf(text) + indentAt(text, container.offset);
  const last = container.children?.at(-1);
  const isOnOwnLine = last && /[\r\n]/.test(text.slice(container.offset, last.offset));
  const indentUnit = /[\r\n]([ \t]+)\S/.exec(body)?.[1] ?? '  ';
  return { item: isOnOwnLine ? lineEndOf(text) + indentAt(text, last.offset) : close + indentUnit, close };
}

/** The blank text between the brackets of an empty container, which an insertion replaces. */
export function innerBlank(text: string, container: JsonNode): string | undefined {
  const inner = text.slice(container.offset + 1, endOf(container) - 1);
  return inner.trim() === '' ? inner : undefined;
}

/** Inserts items, or `"key": value` texts, so that the first of them gets this index. */
export function insertionAt(text: string, container: JsonNode, index: number, items: readonly string[]): TextEdit {
  const { item, close } = layoutOf(text, container);
  const [previous, first] = [container.children?.[index - 1], container.children?.[0]];
  const comment = previous && /^[\r\n]/.test(item) && TRAILING_COMMENT.exec(text.slice(endOf(previous)));
  if (comment) {
    // The comment stays on the line that it is about.
    const lines = items.map((each) => item + each).join(',');
    const written = comment[1] ? `${comment[0]}${lines},` : `,${comment[0]}${lines}`;
    return { offset: endOf(previous), length: comment[0].length, text: written };
  }
  if (previous) return { offset: endOf(previous), length: 0, text: items.map((each) => `,${item}${each}`).join('') };
  if (first) return { offset: first.offset, length: 0, text: items.map((each) => `${each},${item}`).join('') };
  const blank = innerBlank(text, container);
  const inserted = items.map((each) => item + each).join(',');
  return {
    offset: container.offset + 1,
    length: blank?.length ?? 0,
    text: blank === undefined ? inserted : inserted + close,
  };
}

/** Removes items or properties of one container, with their commas. Comments stay. */
export function removalOf(text: string, container: JsonNode, removed: ReadonlySet<JsonNode>): TextEdit[] {
  const children = container.children ?? [];
  const firstKept = children.findIndex((child) => !removed.has(child));
  const cut = (from: number, child: JsonNode, to: number): TextEdit => {
    const around = text.slice(from, child.offset) + text.slice(endOf(child), to);
    const comments = around.replace(/("(?:[^"\\]|\\.)*"|\/\/.*|\/\*[\s\S]*?\*\/)|,/g, '$1');
    return { offset: from, length: to - from, text: comments.trim() === '' ? '' : comments };
  };
  const indexes = removed.size === 1 ? [...removed].map((child) => children.indexOf(child)) : [...children.keys()];
  return indexes.flatMap((index) => {
    const child = children[index];
    if (!child || !removed.has(child)) return [];
    const [previous, next] = [children[index - 1], children[index + 1]];
    if (firstKept >= 0 && index > firstKept && previous) return cut(endOf(previous), child, endOf(child));
    const from = index === 0 && firstKept < 0 ? container.offset + 1 : child.offset;
    return cut(from, child, next ? next.offset : endOf(container) - 1);
  });
}

/** Removes one item or property, and its whole line if it has one to itself. */
export function withoutNode(text: string, node: JsonNode): string {
  const child = node.parent?.type === 'property' ? node.parent : node;
  if (!child.parent) return text;
  const before = text.slice(0, child.offset).replace(/(?:\r\n|\n|\r)[ \t]*$/, '');
  const after = text.slice(endOf(child));
  const isOnOwnLine = before.length < child.offset;
  if (isOnOwnLine && /^,[\r\n]/.test(after)) return before + after.slice(1);
  const previous = child.parent.children?.[child.parent.children.indexOf(child) - 1];
  const gap = previous && before.slice(endOf(previous));
  if (previous && isOnOwnLine && gap?.startsWith(',') && /^[\r\n]\s*[}\]]/.test(after))
    return text.slice(0, endOf(previous)) + gap.slice(1) + after;
  return applyEdits(text, removalOf(text, child.parent, new Set([child])));
}

export function replacing(node: JsonNode, text: string): TextEdit {
  return { offset: node.offset, length: node.length, text };
}
