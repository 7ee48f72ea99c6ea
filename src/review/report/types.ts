// The data that the page is given. Every verdict is worked out beforehand.

import type { FileKind } from '../../facts/file-kind.ts';
import type { Change } from '../../model/api.d.ts';
import type { AgentId } from '../../model/settings.ts';
import type { Verdict } from '../../model/verdict.ts';
import type { FileToTest } from '../../policy/files-to-test.ts';

export const ACCESSES = ['edit', 'read', 'script'] as const;
export type Access = (typeof ACCESSES)[number];

/** A decision, as plain data. */
export interface Ruling {
  readonly verdict: Verdict;
  readonly certain: boolean;
  readonly reason: string;
  readonly isConfined?: boolean | undefined;
  readonly rule?:
    | { readonly text: string; readonly file: string; readonly line: number; readonly evidence?: string | undefined }
    | undefined;
  /** How to lift the rule: a sentence around the config's text, which is cut where a file's quoted path goes. */
  readonly lift?: { readonly before: string; readonly pin?: readonly string[]; readonly after: string } | undefined;
}

/** The well-tested files that an agent has no allow for. */
export interface Dropped {
  readonly paths: readonly string[];
  /** The most rules, if all are used. Otherwise more rules would not help. */
  readonly spentBudget?: number | undefined;
}

/** For each agent in turn, an index into `rulings`. Thousands of files share a few of them. */
export type Rulings = readonly number[];

export interface ReportFile extends Readonly<Record<Access, Rulings>> {
  readonly path: string;
  readonly bytes: number;
  readonly kind: FileKind;
  readonly coverage?: readonly [covered: number, total: number] | undefined;
  /** What the base's settings say of the same path. */
  readonly before?: Readonly<Record<Access, Rulings>> | undefined;
}

export interface ReportCommand {
  readonly line: string;
  readonly group: 'task' | 'risky' | 'rule';
  readonly does?: string | undefined;
  readonly rulings: Rulings;
}

/** One agent's command rules, so that a search can find the one that matches a typed line. */
export interface CommandRules {
  /** The strictest come first. A form is a list of texts, with any text between each two. */
  readonly rules: readonly { readonly forms: readonly (readonly string[])[]; readonly ruling: number }[];
  /** The ruling on a command that no rule matches. */
  readonly otherwise: number;
}

/** Changed files that a reviewer should look at, for one reason. */
export interface Concern {
  readonly title: string;
  readonly paths: readonly string[];
}

export interface ReportReview {
  readonly ref: string;
  readonly commit: string;
  readonly changes: readonly Change[];
  readonly concerns: readonly Concern[];
}

export interface ReportData {
  readonly name: string;
  readonly agents: readonly { readonly id: AgentId; readonly title: string; readonly dropped?: Dropped | undefined }[];
  readonly thresholds: { readonly allowAt: number; readonly denyBelow: number };
  readonly files: readonly ReportFile[];
  readonly toTest: readonly FileToTest[];
  readonly commands: readonly ReportCommand[];
  readonly commandRules: readonly CommandRules[];
  readonly rulings: readonly Ruling[];
  readonly review?: ReportReview | undefined;
  readonly notes: readonly string[];
}
