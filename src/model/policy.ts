// What a team wants its agents to be allowed, as plain data. policy/ makes it and answers calls from it, and each
// agent compiles it into its own settings.
import type { PathPattern } from '../patterns/path-pattern.ts';
import type { Origin } from './api.d.ts';
import type { Build } from './builds.ts';
import type { Verdict } from './verdict.ts';

export interface Reason {
  readonly origin: Origin;
  /** One clause for a person, such as "Terraform" or "12 files, each covered 83% or more". */
  readonly evidence: string;
  /** The shared policy that asks for it, where the repository's own config does not. */
  readonly source?: string | undefined;
}

export type { PathPattern };

/** The policy's own verdict on a call. */
export interface PolicyDecision {
  readonly verdict: Verdict;
  readonly reason: Reason;
  /** What a gate is for, such as `deploy`. */
  readonly category?: string | undefined;
  /** More tests would free the file. */
  readonly needsTests?: boolean;
}

/** The most that one run may use. `denials` counts refused calls. */
export type Budget = Readonly<Partial<Record<'minutes' | 'calls' | 'tokens' | 'denials', number>>>;

export interface PathEntry {
  readonly access: 'edit' | 'read';
  readonly verdict: Verdict;
  /** From the repository's root, or from home after `~/`. A last step of `**` means everything in a folder. */
  readonly pattern: PathPattern;
  /** Exceptions to the pattern. */
  readonly except?: readonly PathPattern[];
  /** The tests write it, so a sandbox cannot make it read-only. */
  readonly isOutput?: boolean;
  readonly reason: Reason;
}

/**
 * By its coverage: `tested`, `middling` or `weak`. `support` is an example or a test helper. `prose` is docs, a changelog
 * or a translation, where those are free. `instructions` are an agent's. `other` is not code, or has nothing to run.
 */
export type FileGrade =
  'tested' | 'middling' | 'weak' | 'unmeasured' | 'test' | 'support' | 'prose' | 'instructions' | 'other';

/** One existing file under a coverage scope. */
export interface ScopedFile {
  readonly path: string;
  readonly grade: FileGrade;
  readonly covered: number;
  readonly total: number;
  /** One of the policy's `paths` has decided it already. */
  readonly isFixed: boolean;
  /** The verdicts that a compiler may give it, each with a score for choosing rules within the budget. */
  readonly worth: Readonly<Partial<Record<Verdict, number>>>;
}

/** Prose files that one pattern frees. */
export interface ProseGroup {
  readonly allow: PathEntry;
  /** For the files that the pattern matches and that are not prose. */
  readonly asks: readonly PathEntry[];
  readonly files: readonly string[];
  /** The folder of docs or translations that the pattern is for, if it is for one. */
  readonly folder?: string | undefined;
}

/** The verdict on editing each of the repository's files. */
export type Verdicts = Pick<ReadonlyMap<string, Verdict>, 'get'>;

/** The files that may be edited, by their coverage. A rule for each would be too many, so each agent chooses a few. */
export interface PolicyScope {
  /** One for each file of the snapshot, in the same order. */
  readonly files: readonly ScopedFile[];
  /** Patterns such as `*.test.ts`, which match only tests and can save many rules. The most useful comes first. */
  readonly testPatterns: readonly PathEntry[];
  /** Patterns for the tests that may be added anywhere. */
  readonly newTests: readonly PathEntry[];
  /** Whether a new file, or one that is not code, is free in a folder. One that is not listed is like the one above it. */
  readonly folders: readonly { readonly path: string; readonly isOpen: boolean }[];
  /** The most useful comes first. */
  readonly prose: readonly ProseGroup[];
  /** Asks for the names that agents read instructions from, so that a new such file does not follow its folder. */
  readonly instructions: readonly PathEntry[];
  /** Where a feature scope applies too: only files that one of these matches may be allowed. */
  readonly features?: readonly PathEntry[] | undefined;
}

/** A command line in which `*` is any text and a backslash escapes. A lone final ` *` also matches no arguments. */
export type CommandPattern = string;

/** One command that is allowed or gated, in the two forms that agents can match. */
export interface CommandEntry {
  readonly verdict: Verdict;
  /** The usual way to type it, for people to read and for checking the rules. */
  readonly words: readonly string[];
  /** For an agent whose rules take wildcards. */
  readonly patterns: readonly CommandPattern[];
  /** For an agent that matches a command's first words. Empty where those cannot tell it from a harmless command. */
  readonly prefixes: readonly (readonly string[])[];
  /** For an allow: the uses that ask all the same, such as an option that runs another program. */
  readonly except?: readonly CommandPattern[];
  /** For a gate on a tool of the catalog: that entry's example, which identifies it. */
  readonly risk?: string | undefined;
  /** Left out of lists for people: it is another spelling of an earlier entry, or too minor to mention. */
  readonly isSpelling?: boolean;
  /** What a gate is for, such as `deploy`. */
  readonly category?: string | undefined;
  readonly reason: Reason;
}

/** Every tool of one MCP server. */
export interface ToolEntry {
  readonly verdict: Verdict;
  readonly server: string;
  /** The file that defines the server. */
  readonly file: string;
  readonly category: string;
  readonly reason: Reason;
}

/** What the team wants. It knows no agent and no rule budget. Where entries overlap, the strictest wins. */
export interface Policy {
  readonly paths: readonly PathEntry[];
  readonly scope?: PolicyScope | undefined;
  /** Of the allows, the most useful come first. */
  readonly commands: readonly CommandEntry[];
  /** Programs such as `rtk`, behind which each of the `commands` has its patterns again. */
  readonly wrappers?: readonly string[] | undefined;
  readonly tools: readonly ToolEntry[];
  /** Edits are limited to a scope, so every other edit has to ask. If false, each person's mode decides. */
  readonly isScoped: boolean;
  /** What is not allowed has to ask even where prompts are skipped. */
  readonly isUnattended: boolean;
  /** A hook answers from this policy at run time, so the scope needs no rules. */
  readonly isEnforced?: boolean;
  readonly budget?: Budget | undefined;
  /** The limits on paths have to apply to scripts too. */
  readonly isSandboxed: boolean;
  /** Commands in a sandbox may write `.git`, apart from its hooks and config. */
  readonly isGitOpen?: boolean;
  /** The tests and builds that have to work in a sandbox. */
  readonly builds?: readonly Build[];
  /** What git ignores, with a slash after each folder. It is not among a tree's files, and needs guarding too. */
  readonly ignored: readonly string[];
}

/** Where capped jobs are kept, unless the config moves them. */
export const JOBS_FOLDER = '.perms/jobs';

/** Where the policy is stored for the hook. */
export const POLICY_FILE = '.perms/policy.jsonl';
export const LOCAL_POLICY_FILE = '.perms/local/policy.jsonl';
/** One person's policy, which has the team's limits in it, comes first. */
export const POLICY_FILES = [LOCAL_POLICY_FILE, POLICY_FILE];
