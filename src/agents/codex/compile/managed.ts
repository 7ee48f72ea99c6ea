// The policy's limits as requirements.toml, which holds in every project and which no other file can lift.

import type { Compiled, Loss } from '../../../model/agent.ts';
import type { BlockEntry, Entry } from '../../../model/entry.ts';
import type { Policy } from '../../../model/policy.ts';
import { isInHome } from '../../../policy/lookup.ts';
import { valueAt } from '../../../util/collections.ts';
import { lossOn } from '../../shared/compile.ts';
import { commandRuleText, DECISIONS } from '../settings/command-rule.ts';
import type { CodexSettings } from '../settings/index.ts';
import { REQUIREMENTS_FILE } from '../settings/locations.ts';
import { tomlPairs, tomlString } from '../settings/table.ts';
import { gatesOf, justificationOf } from './commands.ts';
import { hiddenPaths } from './paths.ts';

export function compileManaged(policy: Pick<Policy, 'paths' | 'commands'>, kept: CodexSettings): Compiled {
  const theirs = kept.ruleFiles.find(({ toml }) => toml)?.toml?.value;
  const [entries, losses] = [[] as Entry[], [] as Loss[]];
  /** TOML cannot set a key or open a table twice, so what the administrator wrote stays as it is. */
  const add = (at: string, keys: readonly string[], lines: readonly string[], evidence: string): void => {
    const message = `Your own ${keys.join('.')} was left as it is. Without it, perms would write what ${evidence}`;
    if (valueAt(theirs, keys) !== undefined) losses.push({ message, paths: [], isGrave: true });
    else entries.push(block(at, lines, evidence, keys.length === 1));
  };
  const block = (at: string, lines: readonly string[], evidence: string, leads = false): BlockEntry => {
    return { kind: 'block', file: REQUIREMENTS_FILE, at, text: lines.join('\n'), leads, origin: 'gate', evidence };
  };

  const modes = 'allowed_sandbox_modes';
  add('sandbox', [modes], [`${modes} = ["read-only", "workspace-write"]`], 'keeps the sandbox on');
  const { hidden } = hiddenPaths({ paths: policy.paths.filter(isInHome) }, []);
  const items = hidden.map(({ path }) => `  ${tomlString(path)},`);
  if (items.length > 0)
    add(
      'secrets',
      ['permissions', 'filesystem'],
      ['[permissions.filesystem]', 'deny_read = [', ...items, ']'],
      'hides credentials',
    );

  const { gates, losses: ofCommands } = gatesOf(policy.commands);
  const rules = gates.flatMap(({ pattern, entry }) => [
    '[[rules.prefix_rules]]',
    ...tomlPairs({
      pattern: pattern.map((choices) => (choices.length === 1 ? { token: choices[0] } : { any_of: choices })),
      decision: DECISIONS[entry.verdict],
      justification: justificationOf(entry),
    }),
  ]);
  if (rules.length > 0) entries.push(block('gates', rules, 'what cannot be undone'));
  for (const { pattern, entry } of gates) {
    const [text, { verdict, reason }] = [commandRuleText(pattern, entry.verdict), entry];
    entries.push({ kind: 'rule', file: REQUIREMENTS_FILE, at: 'gates', text, verdict, ...reason });
  }

  const patterns = (access: string): string[] =>
    policy.paths.filter((entry) => entry.access === access && !isInHome(entry)).map(({ pattern }) => pattern);
  return {
    entries,
    losses: [
      ...losses,
      ...lossOn(patterns('read'), "It cannot name a project's files, so only each project's own profile hides"),
      ...lossOn(patterns('edit'), "It has no limit on edits, so only each project's own profile protects"),
      ...ofCommands,
    ],
  };
}
