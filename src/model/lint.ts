// What `perms lint` needs from an agent. The checks in src/lint are the same for every agent. An agent's `Linter` tells
// them how its rules are spelt and what to say about them, and adds the checks that exist only for its own file format.

import type { PathPattern } from '../patterns/path-pattern.ts';
import type { SourceFile, TextEdit } from '../util/source-file.ts';
import type { Decision } from './agent.ts';
import type { Severity, Verdict } from './api.d.ts';
import type { Call } from './call.ts';
import type { Entry } from './entry.ts';
import type { Session } from './session.ts';
import type { Fault, Place, Rule, Settings, SettingsFile } from './settings.ts';
import type { Snapshot } from './snapshot.ts';

export interface Finding {
  readonly severity: Severity;
  readonly place: Place;
  readonly rule?: Rule | undefined;
  /** What the agent will really do, in terms of this repository. */
  readonly message: string;
  /** Shown beside the underlined text. */
  readonly label?: string | undefined;
  readonly help: string;
  /** It depends on a file that git ignores, so teammates will not see it. */
  readonly isLocal?: boolean | undefined;
  readonly witness?: Call | undefined;
  /**
   * The rules to write in place of `rule`; an empty list removes it. `--fix` writes them, and the `effect` checks see
   * them instead of `rule`, so that one mistake gives one finding.
   */
  readonly replacement?: readonly string[] | undefined;
  /** A fix that `replacement` cannot express, as edits to the file of `place`. */
  readonly edits?: readonly TextEdit[] | undefined;
  /** The fix is a guess or loses text, so it is unsafe even if it loosens no verdict. */
  readonly isRisky?: boolean | undefined;
  /** The check has shown that the fix loosens nothing, so no further proof is sought. */
  readonly isProven?: boolean | undefined;
}

export type Findings = Iterable<Finding> | AsyncIterable<Finding>;

export interface Project {
  readonly snapshot: Snapshot;
  /** What `perms init` wrote, from the lock. */
  readonly entries: readonly Entry[];
}

/** What `perms checks` and docs/checks.md say about a check, and when it runs. */
export interface CheckMeta {
  readonly id: string;
  /** `text` checks see the settings as written. `effect` checks run afterwards, with the replacements applied. */
  readonly stage: 'text' | 'effect';
  /** It holds settings against the repository's own files, which says nothing of an administrator's. */
  readonly needsRepository?: boolean | undefined;
  /** What it finds, in one line. */
  readonly summary: string;
  /** Why that matters, and when it is an error. */
  readonly explanation: string;
  /** The files of a small repository in which it fires. A value that is not a string is written as JSON. */
  readonly example: Readonly<Record<string, unknown>>;
  /** For a check on staged moves: what `git mv` is given, once the example is committed. */
  readonly exampleMove?: readonly [from: string, to: string] | undefined;
}

/**
 * A check of one agent's own, with all its metadata, or the agent's addition to the common check with this id. An
 * addition's explanation is appended to the common one, and its `run` follows the common one.
 */
export interface AgentCheck<Loaded extends Settings = Settings> extends Partial<CheckMeta> {
  readonly id: string;
  run?(session: Session<Loaded>, project: Project): Findings;
}

/** Wraps a command in a line that runs it, such as `sh -c 'COMMAND'`. */
export type Route = (command: string) => string;

/** A command rule that the agent may read differently from how its author meant it. */
export interface Misreading {
  /** The commands that the rule was written for. It is reported only if `decide` shows that it misses one. */
  readonly commands: readonly string[];
  /** The rule also matches something else that its author may have meant, so it is never an error. */
  readonly isPartial?: boolean | undefined;
  /** Whether a missed command gets the verdict that the author wanted anyway. */
  isCovered(decision: Decision): boolean;
  /** `missed` are all the commands that the rule misses, and `shown` the worst of them. */
  describe(
    shown: readonly string[],
    missed: readonly string[],
  ): Pick<Finding, 'message' | 'help' | 'replacement' | 'isRisky'>;
}

/** A spelling of a gated command that runs with no prompt. */
export interface Leak {
  readonly rule: Rule;
  /** The spelling that the rule does match. */
  readonly gated: string;
  readonly command: string;
  readonly decision: Decision;
}

/** An agent's command rules, as the checks on commands need them. Every `rule` here is one that `isRule` accepts. */
export interface CommandSyntax<Loaded extends Settings = Settings> {
  isRule(rule: Rule): boolean;
  /** Whether this rule allows every command at once, as a bare `Bash` does. */
  allowsEverything?(rule: Rule): boolean;
  /** For broad-allow: the routes to try on an allow. An array that several rules share is tried only once. */
  routes(session: Session<Loaded>, rule: Rule): readonly Route[];
  /** For broad-allow: the denies that arbitrary code gets past, by name, and a few commands that they refuse. */
  bypassedDenies(session: Session<Loaded>): { names: string[]; commands: string[] };
  /** For broad-allow. `undone` names the denies that the allow defeats, if any. */
  describeBroadAllow(undone: string | undefined, isConfined: boolean): { consequence: string; help: string };
  /** For broad-allow: also trust an allow that `decide` is not certain of. */
  readonly trustsUncertainAllow?: boolean;
  /** For leaky-deny: each command that a gate was written for, with other ways to type it. */
  spellings(session: Session<Loaded>, rule: Rule): Iterable<{ gated: string; others: readonly string[] }>;
  /** For leaky-deny. `others` have the same cause. Undefined where broad-allow already reports it. */
  describeLeak(
    leak: Leak,
    others: readonly Leak[],
    isBroadAllow: boolean,
  ): { cause: string; opens: string[]; help: string } | undefined;
  /** For ungated-command. */
  allowed(session: Session<Loaded>): AllowedCommands;
  /** For agent-mismatch: the commands that the denies were written for. */
  denied(session: Session<Loaded>): Call[];
}

export interface AllowedCommands {
  /** The command lines that the allow rules spell out, with their wildcards left empty. */
  readonly stems: readonly string[];
  /** Every allowed command starts with one of these. */
  readonly starts: readonly string[];
  /** The setting that gives the network to commands that no rule matches. */
  readonly setting?: Place | undefined;
}

/** For shadowed-rule and redundant-rule. A rival is another rule that matches all the example calls of a rule. */
export interface RuleOverlap<Loaded extends Settings = Settings> {
  /** A few calls that the rule was written for. With none, the rule is not checked. */
  calls(session: Session<Loaded>, rule: Rule): readonly Call[];
  /** The rule itself. For a replacement: the rule that is still in the file, or undefined to ignore it. */
  asWritten(rule: Rule): Rule | undefined;
  /** Rivals to try before those that `calls` finds. */
  duplicates?(session: Session<Loaded>, rule: Rule): Rule[];
  /** Whether everyone who loads `rule` also loads `rival`. */
  loadsWith(rule: Rule, rival: Rule): boolean;
  /** Proves that a stricter rival always wins. `what` is what it wins on, and `hint` starts the help. */
  shadows(
    session: Session<Loaded>,
    rule: Rule,
    rival: Rule,
  ): { what: string; label?: string; hint?: string } | undefined;
  /** Proves that a rival of the same verdict does all that the rule does. `unless` is a reason to keep the rule. */
  covers(session: Session<Loaded>, rule: Rule, rival: Rule): { name: string; unless: string | undefined } | undefined;
}

/** For unmatched-path. */
export interface PathSyntax<Loaded extends Settings = Settings> {
  readonly ignoresCase: boolean;
  /** Each written path rule that counts from the start folder, with its pattern. */
  patterns(session: Session<Loaded>): Iterable<{ rule: Rule; pattern: string }>;
  /** The finding if the pattern is a typo for `corrected`. It is reported only if it has a witness. */
  describeTypo(session: Session<Loaded>, rule: Rule, corrected: string, project: Project): Promise<Finding | undefined>;
}

/** Files that the agent must not edit, with the pattern that names them if there is one. */
export interface ProtectedFiles {
  readonly pattern?: PathPattern;
  readonly files: readonly string[];
}

/** What a person should write, and where. */
export interface Advice {
  readonly place: Place;
  readonly text: string;
}

/** Lets `perms lint FILE` read a settings file that lies elsewhere, such as a template. */
interface SampleFiles {
  readonly extensions: readonly string[];
  /** Where the agent would load a file of this lower-case name. */
  placeFor(name: string): string | undefined;
  /** The real settings files, which are hidden while a sample is linted. `files` are those that git shares. */
  realFiles(files: readonly string[]): string[];
}

/** Every member is optional. Without any, an agent gets the findings that `decide` and its files' faults can prove. */
export interface Linter<Loaded extends Settings = Settings> {
  readonly checks?: readonly AgentCheck<Loaded>[];
  /** By check id, for the common checks that have no `AgentCheck`. */
  readonly explanations?: Readonly<Record<string, string>>;
  readonly examples?: Readonly<Record<string, CheckMeta['example']>>;
  readonly commands?: CommandSyntax<Loaded>;
  readonly overlap?: RuleOverlap<Loaded>;
  readonly paths?: PathSyntax<Loaded>;
  readonly samples?: SampleFiles;
  /** The agent's own word for each verdict, such as `forbidden` for a deny. */
  readonly verdictNames?: Readonly<Record<Verdict, string>>;

  /** The id of the check that reports a fault. Undefined where another fault of the file already covers it. */
  checkOfFault?(file: SettingsFile, fault: Fault): string | undefined;
  describeFault?(session: Session<Loaded>, file: SettingsFile, fault: Fault): Omit<Finding, 'severity' | 'place'>;
  /** Whether a settings file could not be parsed at all, so that the `effect` checks would only guess. */
  isUnreadable?(settings: Loaded): boolean;
  /** For dead-command. The rule is one that `commands.isRule` accepts. */
  misreading?(session: Session<Loaded>, rule: Rule, project: Project): Promise<Misreading | undefined>;
  /** The rules to search for credentials. By default, those in force. */
  rulesToScan?(session: Session<Loaded>): readonly Rule[];
  /** Files that list hooks, beside the settings files. */
  hookFiles?(settings: Loaded): readonly SourceFile[];
  /** Indirect ways to change files that a rule seems to protect. */
  bypasses?(session: Session<Loaded>, project: Project, groups: readonly ProtectedFiles[]): Iterable<Finding>;
  /** Its read denies have no exceptions, so `perms init` may hide more files from it than the policy asks. */
  readonly hidesExtraFiles?: boolean;
  /** What to tell someone who runs lint in this subfolder. `files` are those that were linted. */
  subfolderNote?(folder: string, files: readonly string[]): string | undefined;

  /** How to keep the agent from these paths, which count from the root. */
  adviseDeny?(session: Session<Loaded>, access: 'edit' | 'read', patterns: readonly PathPattern[]): Advice;
  /** The edits that put these rules in one rule's place, or remove it. Undefined where it cannot be rewritten. */
  rewrite?(rule: Rule, texts: readonly string[]): TextEdit[] | undefined;
  /** `rewrite` never makes a file invalid, so `Agent.amend` can prove its edits safe without parsing them. */
  readonly rewritesSafely?: boolean;
  /** Whether the rule makes an exception to others, so that their order matters. */
  isException?(rule: Rule): boolean;
}
