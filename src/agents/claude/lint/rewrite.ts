// Writes Claude Code's rules: as advice for a person, and as the edits of a fix.

import { findNodeAtOffset } from 'jsonc-parser';
import type { Advice, CheckMeta } from '../../../model/lint.ts';
import type { Rule } from '../../../model/settings.ts';
import type { PathPattern } from '../../../patterns/path-pattern.ts';
import { insertionAt, removalOf, replacing } from '../../../util/json-edit.ts';
import { itemsOf, type JsonNode, nodeAt, rangeOf } from '../../../util/json-tree.ts';
import { joinPath, relativeInside } from '../../../util/paths.ts';
import type { TextEdit } from '../../../util/source-file.ts';
import { sample } from '../../../util/words.ts';
import type { ClaudeFile } from '../settings/file.ts';
import { spellPattern } from '../settings/gitignore.ts';
import { PROJECT_FILE } from '../settings/locations.ts';
import { type ClaudeRule, parseRule } from '../settings/rule.ts';
import type { ClaudeSession } from './faults.ts';

/** `"A"` or `"A" and "B"`, as they would be written in the file. */
export function quoted(texts: readonly string[]): string {
  return texts.map((text) => JSON.stringify(text)).join(' and ');
}

/** The rule's text with another tool or pattern. */
export function respelt(rule: ClaudeRule, { tool = rule.tool, content }: { tool?: string; content?: string }): string {
  return content === undefined ? tool + rule.text.slice(rule.text.indexOf('(')) : `${tool}(${content})`;
}

/** The same rule in the same place, with another text. */
export function withText(rule: ClaudeRule, text: string): ClaudeRule {
  return { ...rule, text, ...parseRule(text, rule.verdict) };
}

/** An example repository whose settings have these permissions. */
export function exampleWith(permissions: object, others: CheckMeta['example'] = {}): CheckMeta['example'] {
  return { [PROJECT_FILE]: { permissions }, ...others };
}

export function adviseDeny(
  { settings, folder }: ClaudeSession,
  access: 'edit' | 'read',
  patterns: readonly PathPattern[],
): Advice {
  const file = settings.files.find(({ scope }) => scope === 'project') ?? settings.files.at(-1);
  const key = (nodeAt(file?.tree, ['permissions', 'deny']) ?? nodeAt(file?.tree, ['permissions']))?.parent
    ?.children?.[0];
  const rules = patterns.map((pattern) =>
    JSON.stringify(
      `${access === 'edit' ? 'Edit' : 'Read'}(/${spellPattern(relativeInside(folder, pattern) ?? pattern).text})`,
    ),
  );
  return {
    place: {
      file: file ?? { path: joinPath(folder, PROJECT_FILE), text: '' },
      range: key ? rangeOf(key) : { offset: 0, length: 0 },
    },
    text: `deny ${sample(rules, 4)}`,
  };
}

export function rewrite(rule: Rule, texts: readonly string[]): TextEdit[] | undefined {
  const { tree, text } = rule.file as ClaudeFile;
  const node = tree && findNodeAtOffset(tree, rule.range.offset);
  // A replacement from an earlier check is not in the file yet, so it cannot be rewritten.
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

export function sourceOf(file: ClaudeFile, { offset, length }: JsonNode): string {
  return file.text.slice(offset, offset + length);
}

/** Adds the items that a list lacks. They go first, so that an exception among them cannot weaken the existing rules. */
export function mergeInto(file: ClaudeFile, list: JsonNode, items: readonly JsonNode[]): TextEdit[] {
  const present = new Set(itemsOf(list).map((item) => sourceOf(file, item)));
  const missing = items.map((item) => sourceOf(file, item)).filter((item) => !present.has(item));
  return missing.length > 0 ? [insertionAt(file.text, list, 0, missing)] : [];
}
