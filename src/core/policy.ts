import type { Origin } from './api.d.ts';
import type { Build } from './builds.ts';
import type { Verdict } from './verdict.ts';

export interface Reason {
  readonly origin: Origin;
  /** One clause for a person, such as "Terraform" or "12 files, each covered 83% or more". */
  readonly evidence: string;
}

/** Steps joined by `/`. A step is `**`, or a name in which `*` is any text and a backslash escapes. */
export type PathPattern = string;

export interface PathEntry {
  readonly access: 'edit' | 'read';
  readonly verdict: Verdict;
  /** From the repository's root, or from home after `~/`. A last step of `**` means everything in a folder. */
  readonly pattern: PathPattern;
  /** Files that the pattern spares. */
  readonly except?: readonly PathPattern[];
  /** The tests write it, so a sandbox cannot make it read-only. */
  readonly isOutput?: boolean;
  readonly reason: Reason;
}

/** What the team wants for one existing file, where the choice of rules is left to the agent's compiler. */
export interface FileWish {
  readonly path: string;
  /** What reaching each verdict is worth. The file may get only the verdicts that are listed. */
  readonly worth: Readonly<Partial<Record<Verdict, number>>>;
}

/** The verdict on editing each of the repository's files. */
export type Verdicts = Pick<ReadonlyMap<string, Verdict>, 'get'>;

/** The part of a policy that is spent from a budget of rules. */
export interface PolicyScope {
  /** One for each file of the tree, in the same order. */
  readonly wishes: readonly FileWish[];
  /** Patterns that match only files which may be allowed, and are worth a rule where a folder will not do. */
  readonly shortcuts: readonly PathEntry[];
  /** Why a rule gives these files this verdict. */
  reasonFor(verdict: Verdict, files: readonly string[]): Reason;
  /** Where a task narrows the scope. The wider one keeps its denies, and only what is within the task is granted. */
  readonly narrowing?: { readonly wider: PolicyScope; isWithin(path: string, isFolder: boolean): boolean };
}

/** What else a gated command may look like, for an agent whose rules take wildcards. */
export type CommandShape =
  | {
      readonly kind: 'tool';
      /** Another program may start it, as `npx` does. */
      readonly isLaunched: boolean;
      /** Options may stand before its subcommand. */
      readonly hasOptions: boolean;
      /** The last word is an option, which may stand anywhere. */
      readonly endsInFlag: boolean;
      /** The program does the same with no subcommand at all. */
      readonly isDefault: boolean;
    }
  /** The last word bundles short options, and more has to follow it. So does any option that ends in the same way. */
  | { readonly kind: 'bundle'; readonly ending: string }
  /** The last word names a task. Its neighbours are the ungated tasks whose names hold that one. */
  | { readonly kind: 'task'; readonly runners: readonly string[]; readonly neighbours: readonly string[] }
  /** The last word is a script's path. With no interpreters, it is a shell script. */
  | { readonly kind: 'file'; readonly interpreters: readonly string[]; readonly isNameShared: boolean };

/** A command, by the words that it starts with. */
export interface CommandEntry {
  readonly verdict: Verdict;
  readonly words: readonly string[];
  /** An allow that holds only with no further word, since one could reach something gated. */
  readonly isExact?: boolean;
  /** Another way to write an earlier entry, which a list for people leaves out. */
  readonly isSpelling?: boolean;
  readonly shape?: CommandShape;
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

/** What the team wants. It knows no agent and no rule budget. Where entries overlap, the strictest holds. */
export interface Policy {
  readonly paths: readonly PathEntry[];
  readonly scope?: PolicyScope | undefined;
  readonly commands: readonly CommandEntry[];
  readonly tools: readonly ToolEntry[];
  /** A strategy limits what may be edited, so every other edit has to ask. Otherwise that is each person's choice. */
  readonly isScoped: boolean;
  /** What is not allowed has to ask even where prompts are skipped. */
  readonly isUnattended: boolean;
  /** The boundary has to hold against scripts too. */
  readonly isSandboxed: boolean;
  /** Commands in a sandbox may write `.git`, apart from its hooks and config. */
  readonly isGitOpen?: boolean;
  /** The tests and builds that have to work in a sandbox. */
  readonly builds?: readonly Build[];
  /** What git ignores, with a slash after each folder. It is not among a tree's files, and needs guarding too. */
  readonly ignored: readonly string[];
}
