import { findNodeAtOffset } from 'jsonc-parser';
import type { Rule } from '../../model/settings.ts';
import { insertionAt, removalOf, replacing } from '../../util/json-edit.ts';
import { itemsOf } from '../../util/json-tree.ts';
import type { TextEdit } from '../../util/source-file.ts';
import type { ClaudeFile } from './settings/file.ts';

export function rewrite(rule: Rule, texts: readonly string[]): TextEdit[] | undefined {
  const { tree, text } = rule.file as ClaudeFile;
  const node = tree && findNodeAtOffset(tree, rule.range.offset);
  // What a check sees in place of a rule does not stand in the file yet.
  if (!node?.parent || node.value !== rule.text) return undefined;
  const items = itemsOf(node.parent);
  const index = items.indexOf(node);
  // A rule that is there already need not be repeated, unless an exception between the two makes order matter.
  const isThere = (text: string): boolean =>
    items.some((item) => item !== node && item.value === text) &&
    !items.some(({ value }) => String(value).includes('(!'));
  const [first, ...more] = texts.filter((each) => !isThere(each)).map((each) => JSON.stringify(each));
  if (first === undefined) return removalOf(text, node.parent, new Set([node]));
  return [replacing(node, first), ...(more.length > 0 ? [insertionAt(text, node.parent, index + 1, more)] : [])];
}
