// What each of Codex's settings means to a reviewer. A key that is in none of these lists may widen.

import type { KeyMeanings } from '../../shared/key-changes.ts';
import { USER_ONLY_KEYS } from '../settings/validate.ts';

/** They change what is shown, which model answers or what it is told, and nothing that it may do. */
const HARMLESS = `check_for_update_on_startup commit_attribution compact_prompt developer_instructions disable_paste_burst
  file_opener hide_agent_reasoning history instructions model model_auto_compact_token_limit
  model_auto_compact_token_limit_scope model_context_window model_reasoning_effort model_reasoning_summary
  model_supports_reasoning_summaries model_verbosity notice personality plan_mode_reasoning_effort
  project_doc_fallback_filenames project_doc_max_bytes review_model service_tier show_raw_agent_reasoning
  suppress_unstable_features_warning tool_output_token_limit tui`;

export const REQUIREMENT_KEYS: KeyMeanings = {
  harmless: new Set(['check_for_update_on_startup', 'feedback', 'log_dir', 'sqlite_home']),
  compared: /^rules\./,
  // biome-ignore format: one setting a line
  watched: [
    { keys: /^allowed_(sandbox_modes|approval_policies)$/, meaning: 'limits', does: 'lists all that people and projects may choose', isCertain: true },
    { keys: /^allowed_\w+$/, meaning: 'limits', does: 'lists all that people and projects may choose' },
    { keys: /^permissions\.filesystem\.deny_read$/, meaning: 'restricts', does: 'hides those paths in every project', isCertain: true },
    { keys: /^allow_managed_hooks_only$/, meaning: 'restricts', does: 'keeps people and projects from adding hooks' },
  ],
};

export const KEYS: KeyMeanings = {
  harmless: new Set([...HARMLESS.split(/\s+/), ...USER_ONLY_KEYS]),
  compared:
    /^(approval_policy|approvals_reviewer|sandbox_mode|default_permissions|permissions|hooks|mcp_servers|sandbox_workspace_write\.(writable_roots|network_access|exclude_slash_tmp|exclude_tmpdir_env_var))(\.|$)/,
  // biome-ignore format: one setting a line
  watched: [
    { keys: /^shell_environment_policy\./, meaning: 'either', does: 'decides which variables commands get', isSecret: true },
    { keys: /^(web_search|tools\.web_search)$/, meaning: 'switches', does: 'decides whether Codex searches the web' },
    { keys: /^allow_login_shell$/, meaning: 'switches', does: "lets commands load a person's shell profile" },
    { keys: /^features\./, meaning: 'either', does: 'switches a part of Codex on or off' },
    { keys: /^(apps|plugins|marketplaces)\./, meaning: 'either', does: 'decides which outside tools Codex has', isSecret: true },
    { keys: /^agents\..*config_file$/, meaning: 'either', does: 'gives a subagent settings of its own' },
  ],
};
