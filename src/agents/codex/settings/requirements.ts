// Parses an administrator's requirements.toml. Its command rules beat a project's, and any fault keeps Codex from starting.
import type { Fault, SourceFile } from '../../../model/settings.ts';
import { isRecord, listOf, valueAt } from '../../../util/collections.ts';
import { refuseLargeSettings } from '../../../util/limits.ts';
import { listed } from '../../../util/words.ts';
import { refuseManyRules } from '../../shared/settings.ts';
import { type CommandRule, commandRuleText, type Prefix, type RulesFile } from './command-rule.ts';
import { dottedKey } from './table.ts';
import { parseToml } from './toml.ts';

export const RULES_KEYS = ['rules', 'prefix_rules'];
export const DENY_READ_KEYS = ['permissions', 'filesystem', 'deny_read'];

/** The lists of what a person or a project may choose. */
export const CHOICES: Readonly<Record<string, readonly string[]>> = {
  allowed_approval_policies: ['untrusted', 'on-failure', 'on-request', 'never'],
  allowed_sandbox_modes: ['read-only', 'workspace-write', 'danger-full-access', 'external-sandbox'],
};

const VERDICT_OF = new Map<unknown, CommandRule['verdict']>([
  ['prompt', 'ask'],
  ['prompt-user', 'ask'],
  ['forbidden', 'deny'],
]);

/** Each word is `{ token = "git" }` or `{ any_of = ["push", "pull"] }`. */
function prefixOf(pattern: unknown): Prefix | undefined {
  const words = listOf(pattern).map((word): unknown => {
    const [token, choices] = [valueAt(word, ['token']), valueAt(word, ['any_of'])];
    return token === undefined ? choices : choices === undefined && [token];
  });
  const isWord = (choices: unknown): choices is string[] =>
    Array.isArray(choices) && choices.length > 0 && choices.every((each) => typeof each === 'string' && each.trim());
  return words.length > 0 && words.every(isWord) ? words : undefined;
}

function* choiceFaults(value: unknown): Generator<[keys: string[], message: string]> {
  for (const [key, choices] of Object.entries(CHOICES)) {
    const list = valueAt(value, [key]);
    if (list === undefined) continue;
    if (!Array.isArray(list) || list.length === 0) {
      yield [[key], `${key} must be a list of one choice or more`];
      continue;
    }
    const wanted = listed(
      choices.map((choice) => `"${choice}"`),
      'or',
    );
    // A granular approval policy is a table.
    for (const [index, item] of list.entries())
      if (!choices.includes(item) && !isRecord(item))
        yield [[key, `${index}`], `${key} takes ${wanted}, and not ${JSON.stringify(item)}`];
    if (key === 'allowed_sandbox_modes' && !list.includes('read-only')) yield [[key], `${key} must have "read-only"`];
  }
  const hidden = valueAt(value, DENY_READ_KEYS) ?? [];
  if (!Array.isArray(hidden)) yield [DENY_READ_KEYS, `${dottedKey(DENY_READ_KEYS)} must be a list of paths`];
  for (const [index, path] of listOf(hidden).entries())
    if (typeof path !== 'string' || path.startsWith('/*'))
      yield [[...DENY_READ_KEYS, `${index}`], 'a path in deny_read must name a folder before its first wildcard'];
}

export function readRequirements(source: SourceFile): RulesFile {
  refuseLargeSettings(source);
  const toml = parseToml(source);
  const [rules, faults] = [[] as CommandRule[], toml.fault ? [toml.fault] : ([] as Fault[])];
  const file: RulesFile = { ...source, scope: 'managed', toml, rules, faults, unanalysed: [], executables: new Map() };
  const rangeAt = (keys: readonly string[]): Fault['range'] =>
    toml.placeOf(keys)?.value ?? (keys.length > 0 ? rangeAt(keys.slice(0, -1)) : { offset: 0, length: 0 });
  const addFault = (keys: readonly string[], message: string): number =>
    faults.push({ kind: 'value', range: rangeAt(keys), message });

  for (const [keys, message] of choiceFaults(toml.value)) addFault(keys, message);
  const tables = listOf(valueAt(toml.value, RULES_KEYS));
  if (toml.value.rules !== undefined && tables.length === 0)
    addFault(RULES_KEYS, '[rules] must have prefix_rules, with one rule or more');
  refuseManyRules(source.path, tables.length);
  for (const [index, table] of tables.entries()) {
    const at = [...RULES_KEYS, `${index}`];
    const [pattern, verdict] = [prefixOf(valueAt(table, ['pattern'])), VERDICT_OF.get(valueAt(table, ['decision']))];
    if (!pattern)
      addFault([...at, 'pattern'], 'a pattern must be a list such as [{ token = "git" }, { any_of = ["push"] }]');
    else if (!verdict) addFault([...at, 'decision'], 'a decision here must be "prompt" or "forbidden"');
    else
      rules.push({
        file,
        range: rangeAt([...at, 'pattern']),
        text: commandRuleText(pattern, verdict),
        verdict,
        pattern,
      });
  }
  return file;
}
