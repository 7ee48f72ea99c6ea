// What `lint`, `explain` and `diff` take and return. The package publishes this file as it is, since an install from
// git has no compiler, so it imports nothing.

export type AgentId = 'claude' | 'codex';
export type Verdict = 'allow' | 'ask' | 'deny';
export type Severity = 'error' | 'warning' | 'info';
export type Effect = 'widens' | 'may-widen' | 'narrows';

/** A call as users write and read it: `{"edit": "src/a.ts"}`. */
export type CallJson = Partial<Record<'edit' | 'write' | 'read' | 'script' | 'bash' | 'fetch' | 'tool', string>>;

export interface CommonOptions {
  /** Any folder of the repository. By default the current one. */
  readonly cwd?: string | undefined;
  /** Called with a short description as each step begins. */
  readonly onProgress?: ((text: string) => void) | undefined;
}

export type Origin =
  | 'deploy'
  | 'migration'
  | 'secret'
  | 'guard'
  | 'mode'
  | 'pin'
  | 'coverage'
  | 'task'
  | 'sandbox'
  | 'build'
  | 'gate'
  | 'check'
  | 'daily'
  | 'team'
  | 'cap'
  | 'unattended'
  | 'hook'
  | 'guidance';

export interface LintOptions extends CommonOptions {
  /** Report on these files only. One at a path that no agent loads is linted as the project's settings. */
  readonly files?: readonly string[] | undefined;
  /** Leave out the findings that the merge base with this ref has too. */
  readonly base?: string | undefined;
  /** Read the index alone. */
  readonly staged?: boolean | undefined;
  /** Include the user's own settings. */
  readonly user?: boolean | undefined;
  /** Make the edits that loosen no verdict. */
  readonly fix?: boolean | undefined;
  /** Also make the edits that may loosen a verdict. */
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

export interface ChangeJson {
  readonly path: string;
  readonly action: 'create' | 'update' | 'delete';
  /** On a dry run: the lines of a unified diff, without its header. */
  readonly diff?: readonly string[] | undefined;
}

export interface ExplainOptions extends CommonOptions {
  /** Paths count from `cwd`, which is also where the agent starts. */
  readonly calls: readonly CallJson[];
  readonly agent?: AgentId | 'all' | undefined;
  /** Claude Code's permission mode. By default the one that its settings choose. */
  readonly mode?: string | undefined;
}

export interface Explanation {
  /** The call's place in the list that was given. */
  readonly index: number;
  readonly call: CallJson;
  readonly agent: AgentId;
  readonly verdict: Verdict;
  readonly certain: boolean;
  readonly reason: string;
  /** The agent's classifier runs or blocks the call, with no prompt. The verdict is then an uncertain `allow`. */
  readonly classified?: true | undefined;
  /** `perms enforce` decides, and no rule. */
  readonly byHook?: true | undefined;
  readonly rule: RuleJson | null;
  readonly beaten: readonly RuleJson[];
  /** For a generated rule: the config text that would override it for this path. */
  readonly lift?: string | undefined;
  /** For a generated rule that no pin can override. */
  readonly permanent?: true | undefined;
  /** The file's coverage, as recorded in the lock. */
  readonly coverage?: { readonly covered: number; readonly total: number } | undefined;
  /** For an edit: whether a program that is already running could write there. */
  readonly script?: Pick<Explanation, 'verdict' | 'certain' | 'reason'> | undefined;
  /** For a folder: how many of its files get each verdict. */
  readonly files?: Readonly<Record<Verdict, number>> | undefined;
  /** For a command that starts with no prompt: why the agent's sandbox then makes it fail. */
  readonly stops?: readonly SandboxStop[] | undefined;
}

export interface SandboxStop {
  /** False where it depends on what the command finds. */
  readonly certain: boolean;
  readonly reason: string;
  readonly remedy: string;
}

export interface ExplainResult {
  readonly version: 1;
  readonly results: readonly Explanation[];
  readonly notes: readonly string[];
}

export interface RuleJson {
  readonly text: string;
  readonly verdict: Verdict;
  readonly file: string;
  readonly line: number;
  /** Present where `perms init` wrote the rule. */
  readonly origin?: Origin;
  readonly evidence?: string;
  /** The shared policy that it comes from, if it does. */
  readonly source?: string;
}

export interface RefOptions {
  /** By default the main branch. The comparison starts at its merge base with the head. */
  readonly base?: string | undefined;
  /** By default the working tree. */
  readonly head?: string | undefined;
}

export interface DiffOptions extends CommonOptions, RefOptions {
  /** Names of features. A changed file in none of them is out of scope. */
  readonly scope?: readonly string[] | undefined;
}

export interface DiffResult extends Strays {
  readonly version: 1;
  /** `commit` is the merge base of `ref` and the head. */
  readonly base: { readonly ref: string; readonly commit: string };
  /** Null for the working tree. */
  readonly head: { readonly commit: string | null };
  readonly summary: {
    readonly widens: number;
    readonly mayWiden: number;
    readonly narrows: number;
    readonly changedFiles: number;
    readonly outOfScope: number;
  };
  /** Widenings first. */
  readonly changes: readonly Change[];
  readonly notes: readonly string[];
}

/** The rule or setting that is responsible for a change. */
export interface Cause {
  readonly text: string;
  readonly file: string;
  readonly line: number;
  /** Whether it is in the new files, or only in the old. */
  readonly side: 'base' | 'head';
  /** The lock's reason for a generated rule. Absent where a person wrote it. */
  readonly evidence?: string | undefined;
}

export interface Change {
  readonly effect: Effect;
  /** `pattern` touches nothing that exists, `setting` is an agent's, and `policy` is under `.perms/`. */
  readonly kind: 'files' | 'command' | 'tool' | 'pattern' | 'setting' | 'policy';
  /** Absent for the team's policy. */
  readonly agent?: AgentId | undefined;
  /** One sentence for a reviewer, without a full stop. Repository text in it is between backticks. */
  readonly summary: string;
  readonly from?: Verdict | undefined;
  readonly to?: Verdict | undefined;
  /** A call that shows it. */
  readonly example?: CallJson | undefined;
  readonly cause?: Cause | undefined;
  /** The existing files whose verdict changes. */
  readonly files?: readonly string[] | undefined;
  /** How many of those the lock does not show to be well tested. */
  readonly untested?: number | undefined;
  /** Present where the cause is a rule that only one side has. */
  readonly rule?: { readonly verdict: Verdict; readonly status: 'added' | 'removed' } | undefined;
  /** Why `init` wrote the cause, where the lock says that it did. */
  readonly origin?: Origin | undefined;
  /** What the example does, if it is a risky command. */
  readonly does?: string | undefined;
}

export interface ChangedFile {
  readonly path: string;
  readonly status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** The name before a rename. */
  readonly oldPath?: string | undefined;
}

/** Why one agent could not have made a change by itself. */
export interface Hold {
  readonly agent: AgentId;
  readonly verdict: 'ask' | 'deny';
  readonly reason: string;
  readonly cause?: Cause | undefined;
}

export interface Stray extends ChangedFile {
  /** The strictest first. */
  readonly holds: readonly Hold[];
}

export interface Unmeasured {
  readonly path: string;
  /** The allow that matches it, which was written for the coverage of other files. */
  readonly cause: Cause;
}

export interface Strays {
  readonly outOfScope: readonly Stray[];
  readonly unmeasured: readonly Unmeasured[];
  readonly deletedTests: readonly string[];
}
