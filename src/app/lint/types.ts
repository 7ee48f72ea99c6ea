import type { CallJson } from '../../core/call.ts';
import type { AgentId } from '../../core/settings.ts';
import type { Severity } from '../../core/severity.ts';
import type { ChangeJson } from '../file-diff.ts';
import type { CommonOptions } from '../workspace.ts';

export interface LintOptions extends CommonOptions {
  /** Report on these files only. One that no agent loads from its place is judged as the project's settings. */
  readonly files?: readonly string[] | undefined;
  /** Read the index alone. */
  readonly staged?: boolean | undefined;
  /** Include the user's own settings. */
  readonly user?: boolean | undefined;
  /** Make the edits that loosen no verdict. */
  readonly fix?: boolean | undefined;
  /** Make the others too. */
  readonly unsafeFixes?: boolean | undefined;
  /** Return the fixes as a diff, and write nothing. */
  readonly dryRun?: boolean | undefined;
}

export interface FindingJson {
  readonly check: string;
  readonly severity: Severity;
  readonly agent: AgentId;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
  readonly rule: string | null;
  readonly witness: CallJson | null;
  readonly message: string;
  readonly label?: string | undefined;
  readonly help: string;
  /** The text of that line. */
  readonly source: string;
  /** It comes from a file that git does not share, so others will not see it. */
  readonly local: boolean;
  readonly fix: { readonly safe: boolean } | null;
}

export interface LintResult {
  readonly version: 1;
  /** After `fix`, those that remain. On a dry run, those that the files have now. */
  readonly findings: readonly FindingJson[];
  /** The settings files that were read. */
  readonly files: readonly string[];
  /** With `fix`: how many findings were mended, and in which files. */
  readonly fixed?: number | undefined;
  readonly changes?: readonly ChangeJson[] | undefined;
  readonly notes: readonly string[];
}
