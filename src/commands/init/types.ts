import type { AgentChoice } from '../../agents/index.ts';
import type { Backtest } from '../../facts/features/backtest.ts';
import type { RelatedFile } from '../../facts/features/related.ts';
import type { CallJson, ChangeJson, CommonOptions, Origin } from '../../model/api.d.ts';
import type { AgentId } from '../../model/settings.ts';
import type { Verdict } from '../../model/verdict.ts';
import type { Replay } from '../../policy/replay.ts';

export interface InitOptions extends CommonOptions {
  readonly agent?: AgentChoice | undefined;
  /** Reports to read, or none to look for them. False removes the strategy. */
  readonly byCoverage?: readonly string[] | false | undefined;
  /** False removes the strategy. */
  readonly byFeature?: readonly string[] | false | undefined;
  readonly alias?: readonly string[] | undefined;
  readonly withRelated?: boolean | undefined;
  readonly byCommits?: string | false | undefined;
  readonly unattended?: boolean | undefined;
  readonly sandbox?: boolean | undefined;
  readonly local?: boolean | undefined;
  readonly allowAt?: number | undefined;
  readonly denyBelow?: number | undefined;
  readonly maxRules?: number | undefined;
  readonly dryRun?: boolean | undefined;
}

export interface GeneratedRule {
  readonly text: string;
  readonly verdict: Verdict;
  readonly origin: Origin;
  readonly evidence: string;
}

export interface AgentSummary {
  readonly agent: AgentId;
  readonly title: string;
  /** How many of the repository's files get each verdict on editing. */
  readonly files: Readonly<Record<Verdict, number>>;
  /** Those that ask only because no rule matches them. */
  readonly openWithoutPrompts: number;
  /** The starting mode that `init` sets. Absent where it leaves that to people. */
  readonly mode?: string | undefined;
  readonly rules: readonly GeneratedRule[];
  /** How this agent's boundary differs from the policy. */
  readonly losses: readonly { readonly message: string; readonly paths: readonly string[] }[];
  /** Ignored folders that builds and tests probably need, and that a sandbox holds shut. */
  readonly outputFolders: readonly string[];
  readonly added: readonly string[];
  readonly removed: readonly string[];
}

export interface CoverageSummary {
  /** Empty where the figures come from the lock. */
  readonly reports: readonly { path: string; format: string; mapped: number; listed: number }[];
  readonly allowAt: number;
  readonly denyBelow: number;
  readonly maxRules: number;
  /** Covered lines in the well-tested files that a rule could allow, and in those that one does. */
  readonly testedLines: number;
  readonly freedLines: number;
  /** What asks because the budget had no rule left for it, the largest first. */
  readonly dropped: Readonly<Record<'tested' | 'weak' | 'tests', readonly string[]>>;
  /** Source files that no report measures, and commands that would. */
  readonly unmeasured: number;
  readonly measureWith: readonly string[];
}

interface TaskPartSummary {
  readonly patterns: readonly string[];
  readonly files: number;
  /** Those of its files that the baseline, a pin or coverage keeps from being allowed. */
  readonly held: readonly string[];
}

export interface FeatureSummary extends TaskPartSummary {
  readonly name: string;
  /** The file that maps it. */
  readonly source: string;
  readonly isDiscovered: boolean;
  readonly related: readonly (RelatedFile & { readonly isAllowed: boolean })[];
  readonly backtest: Backtest & { readonly isShallow: boolean };
}

export interface CommitsSummary extends TaskPartSummary {
  /** Absent where the paths come from the config. */
  readonly commits?: number | undefined;
}

export interface SandboxSummary {
  /** Whether a sandboxed command that no rule matches runs unasked. */
  readonly autoAllow: boolean;
  /** Files whose edit is denied, and that a script can write all the same. */
  readonly writable: readonly string[];
  /** Denies with a glob, which hold a script only to the files that are spelt out. */
  readonly openToNewFiles: readonly string[];
}

export interface GatesSummary {
  /** Each command stands once, in its usual spelling. */
  readonly categories: readonly { category: string; setting: 'ask' | 'deny' | 'off'; commands: readonly string[] }[];
  /** The tests, linters, type checks, formatters and builds that run unasked. */
  readonly checks: readonly string[];
  /** The git and gh commands that run unasked. */
  readonly daily: readonly string[];
}

export interface ServerSummary {
  readonly name: string;
  readonly file: string;
  /** What the policy wants. A warning says where an agent cannot be held to it. */
  readonly gate?: Verdict | undefined;
  readonly category?: string | undefined;
}

/** Calls with one purpose, which the last run of `init` held more tightly. */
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

export interface InitResult {
  readonly version: 1;
  readonly dryRun: boolean;
  readonly changes: readonly ChangeJson[];
  readonly agents: readonly AgentSummary[];
  readonly coverage?: CoverageSummary | undefined;
  readonly features?: readonly FeatureSummary[] | undefined;
  readonly commits?: CommitsSummary | undefined;
  readonly gates?: GatesSummary;
  readonly servers?: readonly ServerSummary[];
  readonly loosened?: readonly Loosened[];
  readonly isLocal?: boolean;
  /** Absent where Claude Code's sandbox is off. */
  readonly sandbox?: SandboxSummary | undefined;
  /** How settings that people wrote weaken the sandbox, or turn it off. Absent where the config asks for none. */
  readonly sandboxGaps?: readonly string[] | undefined;
  readonly history?: (Replay & { readonly isShallow: boolean }) | undefined;
  readonly warnings: readonly string[];
}
