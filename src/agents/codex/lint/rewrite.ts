// Writes Codex's rules: as advice for a person, and as the edits of a fix.

import type { Advice } from '../../../model/lint.ts';
import type { Rule } from '../../../model/settings.ts';
import { literalPath, type PathPattern } from '../../../patterns/path-pattern.ts';
import { valueAt } from '../../../util/collections.ts';
import { joinPath, relativeInside } from '../../../util/paths.ts';
import { applyEdits, lineEndOf, type Range, type TextEdit } from '../../../util/source-file.ts';
import { sample } from '../../../util/words.ts';
import { DECISIONS, isCommandRule, parseCommandRuleText, patternText } from '../settings/command-rule.ts';
import type { ConfigFile } from '../settings/file.ts';
import { CONFIG_FILE } from '../settings/locations.ts';
import {
  accessOf,
  isGlob,
  keysOf,
  type PathRule,
  parsePathRuleText,
  pathRuleText,
  WORKSPACE_ROOTS,
} from '../settings/path-rule.ts';
import { dottedKey } from '../settings/table.ts';
import type { CodexSession } from './paths.ts';

/** Only `deny` accepts a glob, and Codex takes any name with a bracket for a glob. */
function entryFor(access: 'edit' | 'read', pattern: PathPattern): string {
  const named = literalPath(pattern);
  if (named && !isGlob(named.path)) return pathRuleText(named.path, access === 'edit' ? 'read' : 'deny');
  return pathRuleText(pattern.replace(/[?[\]]/g, '[$&]'), 'deny');
}

export function adviseDeny(
  { settings: { layers, selection }, folder }: CodexSession,
  access: 'edit' | 'read',
  patterns: readonly PathPattern[],
): Advice {
  const entries = sample(
    patterns.map((pattern) => entryFor(access, relativeInside(folder, pattern) ?? pattern)),
    4,
  );
  const file = layers.findLast(({ scope }) => scope === 'project') ?? layers.at(-1);
  const [profile] = selection.chain;
  const table = ['permissions', profile ?? '', 'filesystem', WORKSPACE_ROOTS];
  const key = [table, ['default_permissions'], ['sandbox_mode']].map((keys) => file?.placeOf(keys)).find(Boolean);
  return {
    place: {
      file: file ?? { path: joinPath(folder, CONFIG_FILE), text: '' },
      range: key?.key ?? { offset: 0, length: 0 },
    },
    text:
      profile === undefined
        ? `select a permission profile that has ${entries}`
        : `put ${entries} under [${dottedKey(table)}]`,
  };
}

function lineStart(text: string, offset: number): number {
  return Math.max(text.lastIndexOf('\n', offset - 1) + 1, text.startsWith('\uFEFF') ? 1 : 0);
}

/** Removes `key = value`, and its line if nothing else is on it. A comment stays. */
export function removalOf(text: string, { offset, length }: Range): TextEdit {
  const start = lineStart(text, offset);
  const after = /^[ \t]*(?:,[ \t]*)?(\r?\n|$)?/.exec(text.slice(offset + length));
  const end = offset + length + (after?.[0].length ?? 0);
  if (after?.[1] === undefined) return { offset, length: end - offset, text: '' };
  if (text.slice(start, offset).trim() === '') return { offset: start, length: end - start, text: '' };
  return { offset, length: end - after[1].length - offset, text: '' };
}

/** Rewrites a path rule. The new rules go in the same table. */
export function rewritePathRule(rule: Rule, texts: readonly string[]): TextEdit[] | undefined {
  const file = rule.file as ConfigFile;
  const written = file.rules.find(({ range, text }) => range.offset === rule.range.offset && text === rule.text);
  const place = written && file.placeOf(keysOf(written));
  if (!written || !place?.pair) return undefined;
  const fresh = new Map<PathRule['path'], string>();
  for (const text of texts) {
    const entry = parsePathRuleText(text);
    if (!entry) return undefined;
    const present = entry.path === written.path ? undefined : valueAt(file.value, keysOf({ ...written, ...entry }));
    if (present === undefined) fresh.set(entry.path, text);
    // TOML forbids a repeated key, and the existing rule for that path is a person's choice, so it stays.
    else if (accessOf(present) !== entry.access) return undefined;
  }
  if (fresh.size === 0) return [removalOf(file.text, place.pair)];
  const indent = file.text.slice(lineStart(file.text, place.pair.offset), place.pair.offset);
  const between = place.isInline ? ', ' : lineEndOf(file.text) + indent;
  const dottedStart = file.text.slice(place.pair.offset, place.key.offset);
  return [{ ...written.range, text: [...fresh.values()].join(between + dottedStart) }];
}

/** Each new rule copies the call, with its justification and examples. One that a loop or variable makes is skipped. */
export function rewriteCommandRule(rule: Rule, texts: readonly string[]): TextEdit[] | undefined {
  if (!isCommandRule(rule) || !rule.written) return undefined;
  const { file, range, written } = rule;
  if (texts.length === 0) return [removalOf(file.text, range)];
  const calls: string[] = [];
  for (const text of texts) {
    const fresh = parseCommandRuleText(text);
    if (!fresh) return undefined;
    const changes = [
      { place: written.pattern, from: patternText(rule.pattern), to: patternText(fresh.pattern) },
      { place: written.decision, from: `"${DECISIONS[rule.verdict]}"`, to: `"${DECISIONS[fresh.verdict]}"` },
    ].filter(({ from, to }) => from !== to);
    const edits = changes.flatMap(({ place, to }) =>
      place ? [{ offset: place.offset - range.offset, length: place.length, text: to }] : [],
    );
    if (edits.length < changes.length) return undefined;
    calls.push(applyEdits(file.text.slice(range.offset, range.offset + range.length), edits));
  }
  return [{ ...range, text: calls.join(lineEndOf(file.text)) }];
}
