import type { ConfigFile } from '../config/file.ts';
import { isTable } from '../config/table.ts';
import { settingAt } from './layers.ts';

/** What Codex may ask a person. Where it may not ask, it refuses. */
export interface Approvals {
  readonly isNever: boolean;
  /** To go beyond the sandbox. */
  readonly sandbox: boolean;
  /** For a command that a `prompt` rule matches. */
  readonly rules: boolean;
}

export function approvalsOf(layers: readonly ConfigFile[]): Approvals {
  const policy = settingAt(layers, ['approval_policy'])?.value;
  const mayAsk = (key: string): boolean =>
    isTable(policy) ? settingAt(layers, ['approval_policy', 'granular', key])?.value !== false : policy !== 'never';
  return { isNever: policy === 'never', sandbox: mayAsk('sandbox_approval'), rules: mayAsk('rules') };
}
