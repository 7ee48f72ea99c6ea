// Parses one settings.json. Claude Code wants strict JSON: a comment or a trailing comma makes it skip the file.

import type { Fault, Scope, SettingsFile, SourceFile } from '../../../model/settings.ts';
import { VERDICTS } from '../../../model/verdict.ts';
import { itemsOf, type JsonNode, nodeAt, parseJson, rangeOf } from '../../../util/json-tree.ts';
import { refuseLargeSettings } from '../../../util/limits.ts';
import { refuseLongRule, refuseManyRules } from '../../shared/settings.ts';
import { type ClaudeRule, parseRule } from './rule.ts';
import { valueFaults } from './validate.ts';

export interface ClaudeFile extends SettingsFile {
  readonly tree: JsonNode | undefined;
  /** Every rule that is written in it, in force or not. */
  readonly rules: readonly ClaudeRule[];
  /** In a managed file a bad value costs only its own key, and is no fault of the file. */
  readonly skipped: readonly Fault[];
}

export function parseSettingsFile(source: SourceFile, scope: Scope): ClaudeFile {
  refuseLargeSettings(source);
  const { tree, errors } = parseJson(source, 'json');
  const syntax = errors.map(({ range, message }): Fault => ({ kind: 'syntax', range, message }));
  const rules: ClaudeRule[] = [];
  const values = syntax.length > 0 || !tree ? [] : valueFaults(tree);
  const [faults, skipped] = scope === 'managed' ? [syntax, values] : [[...syntax, ...values], []];
  const file: ClaudeFile = { ...source, scope, tree, rules, faults, skipped };
  for (const verdict of VERDICTS) {
    for (const node of itemsOf(nodeAt(tree, ['permissions', verdict]))) {
      if (typeof node.value !== 'string') continue;
      refuseManyRules(source.path, rules.length + 1);
      refuseLongRule(source.path, node.length);
      rules.push({ file, range: rangeOf(node), text: node.value, verdict, ...parseRule(node.value, verdict) });
    }
  }
  return file;
}
