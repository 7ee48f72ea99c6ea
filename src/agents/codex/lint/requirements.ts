// What is wrong in an administrator's requirements.toml, beyond the faults that keep Codex from starting.

import type { Finding } from '../../../model/lint.ts';
import type { Fault, SourceFile } from '../../../model/settings.ts';
import { words } from '../../../patterns/names.ts';
import { listOf, valueAt } from '../../../util/collections.ts';
import { nearest } from '../../../util/words.ts';
import type { RulesFile } from '../settings/command-rule.ts';
import { CHOICES, DENY_READ_KEYS, RULES_KEYS } from '../settings/requirements.ts';
import { dottedKey, entriesOf } from '../settings/table.ts';

const KEYS = words(`
  additional_developer_instructions allow_appshots allow_browser_and_computer_use allow_login_shell
  allow_managed_hooks_only allow_remote_control allowed_approval_policies allowed_approvals_reviewers
  allowed_chatgpt_workspaces allowed_login_methods allowed_model_providers allowed_permission_profiles
  allowed_sandbox_modes allowed_web_search_modes application apps auto_review browser_use chatgpt_base_url
  check_for_update_on_startup computer_use default_permissions enforce_residency experimental_network features feedback
  guardian_extra_policy guardian_policy_config hooks in_app_browser log_dir marketplaces mcp_servers model_catalog_json
  model_provider model_providers models otel permissions plugins remote_sandbox_config rules sqlite_home windows`);

/** Keys of config.toml, and keys out of their table, each with what it has to be here. */
const MEANT: Readonly<Record<string, string>> = {
  approval_policy: 'allowed_approval_policies',
  sandbox_mode: 'allowed_sandbox_modes',
  prefix_rules: dottedKey(RULES_KEYS),
  deny_read: dottedKey(DENY_READ_KEYS),
};

export function describeRequirementFault(
  { text }: SourceFile,
  { kind, range, message }: Fault,
): Omit<Finding, 'severity' | 'place'> {
  const written = text.slice(range.offset + 1, range.offset + range.length - 1);
  const meant = message.includes(', and not ') && nearest(written, Object.values(CHOICES).flat());
  return {
    message: `Codex refuses to start for everyone who has this file, because ${kind === 'syntax' ? 'of ' : ''}${message}`,
    help: meant ? `use "${meant}"` : 'correct it',
    edits: meant ? [{ ...range, text: `"${meant}"` }] : undefined,
    isRisky: true,
  };
}

/** A key that is merely unknown is not reported, since a newer release may read it. */
export function* ignoredRequirements(file: RulesFile): Generator<Finding> {
  const { value, placeOf } = file.toml ?? {};
  function* ignored(keys: readonly string[], message: string, help: string, part: 'key' | 'value'): Generator<Finding> {
    const range = placeOf?.(keys)?.[part];
    if (range) yield { severity: 'error', place: { file, range }, message, help };
  }
  for (const [key] of entriesOf(value).filter(([name]) => !KEYS.includes(name))) {
    const meant = Object.hasOwn(MEANT, key) ? MEANT[key] : nearest(key, KEYS, 3);
    if (meant)
      yield* ignored([key], `Codex does not read ${key} in requirements, so it limits nothing`, `use ${meant}`, 'key');
  }
  // A key belongs to the table above it, whatever the blank lines suggest.
  const rules = valueAt(value, RULES_KEYS);
  const tables = [
    ...[['rules'], ['permissions', 'filesystem']].map((keys) => [keys, valueAt(value, keys)] as const),
    ...listOf(rules).map((rule, index) => [[...RULES_KEYS, `${index}`], rule] as const),
  ];
  for (const [keys, table] of tables) {
    for (const [key] of entriesOf(table).filter(([name]) => name.startsWith('allow') && KEYS.includes(name)))
      yield* ignored(
        [...keys, key],
        `Codex does not read ${key} inside a table, so it limits nothing`,
        'move it above the first table',
        'key',
      );
  }
  const hidden = valueAt(value, DENY_READ_KEYS);
  for (const [index, path] of listOf(hidden).entries()) {
    if (typeof path === 'string' && !/^([/~]|[a-z]:)/i.test(path))
      yield* ignored(
        [...DENY_READ_KEYS, `${index}`],
        `"${path}" does not count from a project, so it hides nothing there`,
        "write a path from / or ~/, and leave a project's files to its own profile",
        'value',
      );
  }
}
