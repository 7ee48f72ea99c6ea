// What `perms init --format json` prints. The parts about one agent are in model/init.ts.

import type { Backtest } from '../../facts/features/backtest.ts';
import type { RelatedFile } from '../../facts/features/related.ts';
import type { CallJson, ChangeJson } from '../../model/api.d.ts';
import type { AgentSummary, SandboxSummary } from '../../model/init.ts';
import type { Budget } from '../../model/policy.ts';
import type { AgentId } from '../../model/settings.ts';
import type { Verdict } from '../../model/verdict.ts';
import type { FileToTest } from '../../policy/files-to-test.ts';
import type { Replay } from '../../policy/replay.ts';

export interface AgentResult extends AgentSummary {
  /** Those of the losses that may leave something open and are no warning, each in a short sentence. */
  readonly gaps: readonly string[];
}

export interface CoverageSummary {
  /** Empty where the figures come from the lock. */
  readonly reports: readonly { path: string; format: string; mapped: number; listed: number }[];
  readonly allowAt: number;
  readonly denyBelow: number;
  readonly maxRules: number;
  /** Covered lines in the well-tested files, and in those of them that a rule allows. */
  readonly testedLines: number;
  readonly freedLines: number;
  /** What asks because the budget had no rule left for it, the largest first. */
  readonly dropped: Readonly<Record<'tested' | 'weak' | 'tests', readonly string[]>>;
  /** Source files that no report measures, and commands that would. */
  readonly unmeasured: number;
  readonly measureWith: readonly string[];
  /** The source that lacks tests, ranked by the past commits that testing it would free. */
  readonly toTest: readonly FileToTest[];
}

interface ScopePartSummary {
  readonly patterns: readonly string[];
  readonly files: number;
  /** Those of its files that the baseline, a pin or coverage keeps from being allowed. */
  readonly held: readonly string[];
}

export interface FeatureSummary extends ScopePartSummary {
  readonly name: string;
  /** The file that maps it. */
  readonly source: string;
  readonly isDiscovered: boolean;
  readonly related: readonly (RelatedFile & { readonly isAllowed: boolean })[];
  readonly backtest: Backtest & { readonly isShallow: boolean };
}

export interface CommitsSummary extends ScopePartSummary {
  /** Absent where the paths come from the config. */
  readonly commits?: number | undefined;
}

export interface GatesSummary {
  /** Each command appears once, in its usual spelling. */
  readonly categories: readonly { category: string; setting: 'ask' | 'deny' | 'off'; commands: readonly string[] }[];
  /** The tests, linters, type checks, formatters and builds that run unasked. */
  readonly checks: readonly string[];
  /** The git and gh commands that run unasked. */
  readonly daily: readonly string[];
}

export interface ServerSummary {
  readonly name: string;
  readonly file: string;
  /** What the policy wants. A warning says where an agent cannot enforce it. */
  readonly gate?: Verdict | undefined;
  readonly category?: string | undefined;
}

/** Calls with one purpose, on which the last run of `init` was stricter. */
export interface Loosened {
  readonly agent: AgentId;
  /**
   * `unasked` now runs with no prompt. `undenied` was denied, and asks. `ungated` has lost its rule, and asks only
   * where the mode does. `mode`, which has no calls, means that the starting mode is no longer set.
   */
  readonly change: 'unasked' | 'undenied' | 'ungated' | 'mode';
  readonly purpose: string;
  /** Examples, and not all that changed. */
  readonly calls: readonly CallJson[];
}

export interface StartFoldersSummary {
  readonly folders: readonly string[];
  /** What the settings there leave open, beyond what the root's do. */
  readonly gaps: readonly string[];
  /** The globs of the repository's workspaces, where the config does not say where people start. */
  readonly suggested: readonly string[];
}

export interface InitResult {
  readonly version: 1;
  readonly dryRun: boolean;
  readonly changes: readonly ChangeJson[];
  readonly agents: readonly AgentResult[];
  readonly coverage?: CoverageSummary | undefined;
  readonly features?: readonly FeatureSummary[] | undefined;
  readonly commits?: CommitsSummary | undefined;
  readonly startFolders?: StartFoldersSummary | undefined;
  readonly gates?: GatesSummary;
  readonly servers?: readonly ServerSummary[];
  readonly loosened?: readonly Loosened[];
  /** Absent where no hook is installed. With `failsClosed`, an agent that cannot start perms can do nothing. */
  readonly enforce?: { readonly failsClosed: boolean; readonly budget: Budget } | undefined;
  readonly isLocal?: boolean;
  /** A git hook runs `perms lint` already. */
  readonly hasLintHook?: boolean;
  /** Absent where no optional sandbox is on. */
  readonly sandbox?: SandboxSummary | undefined;
  /** How settings that people wrote weaken the sandbox, or turn it off. Absent where the config asks for none. */
  readonly sandboxGaps?: readonly string[] | undefined;
  readonly history?: (Replay & { readonly isShallow: boolean }) | undefined;
  readonly warnings: readonly string[];
}
