// What the checks on Claude Code's settings files share.

import { type ClaudeFile, parseSettingsFile } from '../agents/claude/settings/file.ts';
import { type ClaudeSettings, settingsOf } from '../agents/claude/settings/index.ts';
import type { Call } from '../model/call.ts';
import { directionOf } from '../model/comparison.ts';
import { cachedFor } from '../util/collections.ts';
import { insertionAt } from '../util/json-edit.ts';
import { itemsOf, type JsonNode, type JsonPath, parseJson, propertiesOf } from '../util/json-tree.ts';
import type { TextEdit } from '../util/source-file.ts';
import { count } from '../util/words.ts';
import type { ClaudeSubject } from './claude-rules.ts';
import type { Project } from './project.ts';

export function droppedWith(file: ClaudeFile): string {
  const denies = file.rules.filter(({ verdict }) => verdict === 'deny').length;
  return `Claude Code drops the whole file${denies > 0 ? `, with its ${count(denies, 'deny rule')}` : ''}`;
}

/** After a worse fault than a comment or a trailing comma, the tree is only a guess at what was written. */
export const isLegible = cachedFor(
  (file: ClaudeFile): boolean =>
    !file.faults.some(({ kind }) => kind === 'syntax') || parseJson(file, 'jsonc').errors.length === 0,
);

/** Every file whose keys can be trusted, also one that does not load. */
export function* legibleFiles({ claude }: Project): Generator<{ subject: ClaudeSubject; file: ClaudeFile }> {
  for (const subject of claude) for (const file of subject.files) if (isLegible(file)) yield { subject, file };
}

/** A call that these settings would hold back, and the present ones do not. */
export function heldBackBy(subject: ClaudeSubject, settings: ClaudeSettings): Call | undefined {
  const stricter = subject
    .compareInEveryMode(settings)
    .flatMap(({ witnesses }) => witnesses)
    .filter((witness) => directionOf(witness) === 'stricter');
  const refused = stricter.filter(({ after }) => after.verdict === 'deny');
  // A Read deny stops edits too, but reading is what it was written for.
  return (refused.find(({ call }) => call.kind === 'read') ?? refused[0] ?? stricter[0])?.call;
}

/** A call that gets through because this file does not load. */
export function lostWithFile(subject: ClaudeSubject, file: ClaudeFile): Call | undefined {
  const files = subject.settings.files.map((each) => (each === file ? { ...file, faults: [] } : each));
  return heldBackBy(subject, settingsOf(files));
}

/** The deny and ask rules at any depth of the value of a key with this name. */
export function guardsIn(name: string, value: JsonNode): { deny: string[]; ask: string[] } {
  const under = (verdict: string, key: string, node: JsonNode): string[] => [
    ...(key === verdict ? [node, ...itemsOf(node)].flatMap((item) => (item.type === 'string' ? item.value : [])) : []),
    ...propertiesOf(node).flatMap((property) => under(verdict, property.name, property.value)),
  ];
  return { deny: under('deny', name, value), ask: under('ask', name, value) };
}

/** A call that gets through because these rules of the file are not in force. */
export function lostWithRules(subject: ClaudeSubject, file: ClaudeFile, permissions: object): Call | undefined {
  const meant = subject.asMeant(new Map());
  const lost = parseSettingsFile({ path: file.path, text: JSON.stringify({ permissions }) }, file.scope);
  return heldBackBy(meant, settingsOf([...meant.settings.files, lost]));
}

/** Only for these can a comparison of verdicts see all that a new value does. */
export function isRuleList(path: JsonPath): boolean {
  return path.length === 2 && path[0] === 'permissions' && ['allow', 'ask', 'deny'].includes(`${path[1]}`);
}

export function sourceOf(file: ClaudeFile, { offset, length }: JsonNode): string {
  return file.text.slice(offset, offset + length);
}

/** Puts the items that a list lacks at its start, where an exception among them cannot weaken the rest. */
export function mergeInto(file: ClaudeFile, list: JsonNode, items: readonly JsonNode[]): TextEdit[] {
  const present = new Set(itemsOf(list).map((item) => sourceOf(file, item)));
  const missing = items.map((item) => sourceOf(file, item)).filter((item) => !present.has(item));
  return missing.length > 0 ? [insertionAt(file.text, list, 0, missing)] : [];
}
