// The values that make Codex refuse to start. An unknown key is accepted, since a new release may add any.

import type { Fault } from '../../../model/settings.ts';
import { words } from '../../../patterns/names.ts';
import { isRecord, valueAt } from '../../../util/collections.ts';
import { listed } from '../../../util/words.ts';
import { accessOf } from './path-rule.ts';
import { dottedKey, entriesOf } from './table.ts';
import type { Toml } from './toml.ts';

export interface Schema {
  /** Completes "must be …". */
  readonly wanted: string;
  accepts(value: unknown): boolean;
  readonly choices?: readonly string[];
  readonly keys?: Readonly<Record<string, Schema>>;
  /** The schema under any key that `keys` does not name. */
  readonly others?: Schema | undefined;
}

export interface ValueFault extends Fault {
  readonly keys: readonly string[];
  readonly schema: Schema;
  readonly value: unknown;
}

/** Codex takes these out of a project's file before it reads the rest. */
export const USER_ONLY_KEYS = words(
  'profile profiles notify otel model_provider model_providers openai_base_url chatgpt_base_url',
);

const TEXT: Schema = { wanted: 'a string', accepts: (value) => typeof value === 'string' };
const NUMBER: Schema = { wanted: 'a whole number', accepts: Number.isInteger };
export const FLAG: Schema = { wanted: 'true or false', accepts: (value) => typeof value === 'boolean' };
export const TEXTS: Schema = {
  wanted: 'a list of strings',
  accepts: (value) => Array.isArray(value) && value.every(TEXT.accepts),
};

function oneOf(choices: readonly string[], isAlso: Schema['accepts'] = () => false): Schema {
  const quoted = choices.map((choice) => `"${choice}"`);
  const wanted = listed(quoted, 'or');
  return { wanted, choices, accepts: (value) => choices.includes(value as string) || isAlso(value) };
}

function table(keys: Readonly<Record<string, Schema>>, others?: Schema): Schema {
  return { wanted: 'a table', accepts: isRecord, keys, others };
}

const ACCESS = oneOf(['read', 'write', 'deny'], (value) => accessOf(value) !== undefined);

const PROFILE = table({
  description: TEXT,
  extends: TEXT,
  workspace_roots: table({}, FLAG),
  filesystem: table(
    { glob_scan_max_depth: { wanted: 'a whole number from 1', accepts: (n) => Number.isInteger(n) && Number(n) > 0 } },
    { ...ACCESS, accepts: (value) => isRecord(value) || ACCESS.accepts(value), others: ACCESS },
  ),
  network: table({ enabled: FLAG, mode: oneOf(['limited', 'full']), domains: table({}, oneOf(['allow', 'deny'])) }),
});

const GRANULAR_KEYS = ['sandbox_approval', 'rules', 'mcp_elicitations'];
const GRANULAR: Schema = {
  wanted: `a table that sets ${listed(GRANULAR_KEYS)} to true or false`,
  accepts: (value) => GRANULAR_KEYS.every((key) => FLAG.accepts(valueAt(value, [key]))),
};

const HOOK_GROUPS: Schema = {
  wanted: 'a list of tables, each with a list of hooks',
  accepts: (value) =>
    Array.isArray(value) && value.every((group) => isRecord(group) && Array.isArray(group.hooks ?? [])),
};

/** Under `[agents]` an unknown key names a role and must be a table, so a top-level key misplaced there is fatal. */
const MISPLACED: Schema = { wanted: 'moved above the first table', accepts: isRecord };

function each(names: string, schema: Schema): Record<string, Schema> {
  return Object.fromEntries(words(names).map((name) => [name, schema]));
}

const APPROVAL_MODE = oneOf(['auto', 'prompt', 'writes', 'approve']);

const SERVER = table({
  ...each('command url cwd bearer_token_env_var', TEXT),
  ...each('args enabled_tools disabled_tools', TEXTS),
  ...each('env http_headers env_http_headers', table({}, TEXT)),
  ...each('enabled required', FLAG),
  ...each('startup_timeout_sec tool_timeout_sec', {
    wanted: 'a number',
    accepts: (value) => typeof value === 'number',
  }),
  default_tools_approval_mode: APPROVAL_MODE,
  tools: table({}, table({ approval_mode: APPROVAL_MODE })),
});

export const CONFIG = table({
  approval_policy: {
    ...oneOf(['on-request', 'never'], (value) => value === 'on-failure' || valueAt(value, ['granular']) !== undefined),
    keys: { granular: GRANULAR },
  },
  approvals_reviewer: oneOf(['user', 'auto_review', 'guardian_subagent']),
  sandbox_mode: oneOf(['read-only', 'workspace-write', 'danger-full-access']),
  default_permissions: TEXT,
  permissions: table({}, PROFILE),
  sandbox_workspace_write: table({
    writable_roots: TEXTS,
    network_access: FLAG,
    exclude_tmpdir_env_var: FLAG,
    exclude_slash_tmp: FLAG,
  }),
  shell_environment_policy: table({ inherit: oneOf(['core', 'all', 'none']), exclude: TEXTS }),
  allow_login_shell: FLAG,
  web_search: oneOf(['disabled', 'cached', 'indexed', 'live']),
  projects: table({}, table({ trust_level: oneOf(['trusted', 'untrusted']) })),
  hooks: table(each('PreToolUse PermissionRequest PostToolUse SessionStart UserPromptSubmit Stop', HOOK_GROUPS)),
  // A few features take a table of options.
  features: table({ hooks: FLAG }, { ...FLAG, accepts: (value) => isRecord(value) || FLAG.accepts(value) }),
  mcp_servers: table({}, SERVER),
  windows: table({ sandbox: oneOf(['elevated', 'unelevated', 'mxc']) }),
  history: table({ persistence: oneOf(['save-all', 'none']), max_bytes: NUMBER }),
  file_opener: oneOf(['vscode', 'vscode-insiders', 'windsurf', 'cursor', 'none']),
  ...each('hide_agent_reasoning show_raw_agent_reasoning suppress_unstable_features_warning', FLAG),
  ...each('model_auto_compact_token_limit tool_output_token_limit', NUMBER),
  ...each('project_doc_fallback_filenames project_root_markers', TEXTS),
  ...each('instructions review_model service_tier model_instructions_file', TEXT),
  ...each('tui tools skills memories plugins marketplaces', table({})),
  agents: table({ approval_policy: MISPLACED, sandbox_mode: MISPLACED, default_permissions: MISPLACED }),
  model: TEXT,
  model_context_window: NUMBER,
  model_reasoning_effort: TEXT,
  model_reasoning_summary: oneOf(['auto', 'concise', 'detailed', 'none']),
  model_verbosity: oneOf(['low', 'medium', 'high']),
  personality: oneOf(['none', 'friendly', 'pragmatic']),
  developer_instructions: TEXT,
  project_doc_max_bytes: NUMBER,
});

export function schemaUnder({ keys, others }: Schema, key: string): Schema | undefined {
  return keys && Object.hasOwn(keys, key) ? keys[key] : others;
}

export function valueFaults(file: Toml): ValueFault[] {
  function faultsIn(value: unknown, schema: Schema | undefined, keys: readonly string[]): ValueFault[] {
    if (!schema) return [];
    if (schema.accepts(value))
      return entriesOf(value).flatMap(([key, inner]) => faultsIn(inner, schemaUnder(schema, key), [...keys, key]));
    const range = file.placeOf(keys)?.value ?? { offset: 0, length: 0 };
    return [{ kind: 'value', range, message: `${dottedKey(keys)} must be ${schema.wanted}`, keys, schema, value }];
  }
  return faultsIn(file.value, CONFIG, []);
}
