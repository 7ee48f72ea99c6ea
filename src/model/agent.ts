import { cachedFor } from '../util/collections.ts';
import { resolvePath } from '../util/paths.ts';
import type { SandboxStop } from './api.d.ts';
import type { Need } from './builds.ts';
import type { Call, PathKind, RuleExamples } from './call.ts';
import type { SettingChange, Update } from './changes.ts';
import type { Entry } from './entry.ts';
import type { InitSupport } from './init.ts';
import type { Linter } from './lint.ts';
import type { Driver, LiveRun } from './live.ts';
import type { LogReader } from './log.ts';
import type { Manifest } from './manifest.ts';
import type { Policy } from './policy.ts';
import type { Session } from './session.ts';
import type { AgentId, Place, Rule, Scope, Settings, SourceFile } from './settings.ts';
import type { FileView, Snapshot } from './snapshot.ts';
import type { Verdict } from './verdict.ts';

/** Where and how an agent starts. Paths are absolute. */
export interface Context {
  readonly root: string;
  readonly cwd: string;
  readonly home: string;
  /** The folder that `TMPDIR` names. */
  readonly tmp?: string | undefined;
  readonly disk: FileView;
  /** The mode given on the agent's command line, which beats its settings. */
  readonly mode?: string | undefined;
  /** The agent's user folder, where an environment variable moves it from its usual place in `home`. */
  readonly userFolders?: Partial<Record<AgentId, string>>;
  /** A folder of the repository whose files stand for the machine's managed settings, so that they can be reviewed. */
  readonly managedFolder?: string | undefined;
}

export interface Decision {
  readonly verdict: Verdict;
  /** False where `perms` cannot know. The verdict is then the loosest that the agent might give. */
  readonly certain: boolean;
  /** One clause for a person, without a full stop. */
  readonly reason: string;
  /** The rule that decides, where one does. */
  readonly rule?: Rule | undefined;
  /** A command that runs only inside a sandbox with no network. */
  readonly isConfined?: boolean;
  /** A command that needs no rule because it runs in a sandbox, which may still reach the network. */
  readonly isAutoAllowed?: boolean;
  /** The agent's classifier decides, with no prompt. The verdict is then an uncertain allow. */
  readonly isClassified?: boolean;
  /** A script seems to write into a folder that the sandbox hides, but what it writes is thrown away. */
  readonly isDiscarded?: boolean;
  /** `perms enforce` decides, and no rule. */
  readonly isByHook?: boolean;
  /** Other rules that match and do not decide. */
  readonly beaten?: readonly Rule[];
}

/** A call that two settings decide differently. */
export interface Witness {
  readonly call: Call;
  readonly before: Decision;
  readonly after: Decision;
}

/** A difference that could be neither shown nor ruled out. */
export interface Doubt {
  readonly reason: string;
  readonly rule?: Rule | undefined;
  /** The call that may be decided differently. */
  readonly call?: Call | undefined;
  /** The setting's key, for a doubt that is not about a rule. */
  readonly setting?: string;
  /** False only where the change is known to loosen nothing. */
  readonly mayLoosen: boolean;
}

/** The settings are the same only where both lists are empty. */
export interface Comparison {
  readonly witnesses: readonly Witness[];
  readonly doubts: readonly Doubt[];
}

/** Something that the policy wants and the agent's settings cannot express. */
export interface Loss {
  readonly message: string;
  readonly paths: readonly string[];
  /** It is no loss where `perms enforce` runs. */
  readonly isClosedByHook?: boolean;
  /** Reported as a warning, and not only listed among the agent's usual limits. */
  readonly isGrave?: boolean;
  /**
   * What the short summary of `init` says in place of the message and its paths. False leaves the loss to `--verbose`,
   * and is only for one that leaves nothing open or that another line tells of.
   */
  readonly brief?: string | false;
}

export interface Compiled {
  readonly entries: readonly Entry[];
  /** Not written, because people's own settings conflict. Without them the policy is not fully enforced. */
  readonly withheld?: readonly Entry[];
  readonly losses: readonly Loss[];
}

/** What a policy is compiled for. */
export interface Target<Loaded extends Settings> {
  readonly tree: Snapshot;
  readonly context: Context;
  /** What people wrote themselves, which the generated entries must leave in force. */
  readonly kept: Loaded;
  /** What the last run wrote. */
  readonly previous: readonly Entry[];
  /** For one person's file, whose rules have to apply wherever the agent starts. */
  readonly isLocal?: boolean;
  /** For the settings of a folder below the root. `context` and `kept` are then those of an agent started there. */
  readonly start?: Start<Loaded> | undefined;
}

export interface Start<Loaded extends Settings> {
  readonly folder: string;
  /** What people wrote for an agent that starts at the root. */
  readonly atRoot: Loaded;
}

/** A command that the settings make the agent run with no prompt. */
export interface Hook extends Place {
  readonly event: string;
  readonly command: string;
  /** Its other options, such as when it runs. They may contain a secret. */
  readonly terms?: string | undefined;
}

/** A setting that switches all of an agent's hooks off. */
export interface HookSwitch extends Place {
  readonly key: string;
}

/** An absent path, from the root, on which a sandbox puts a device file while a command runs. */
export interface Placeholder {
  readonly path: string;
  /** Whether the real thing would be a folder. */
  readonly isFolder: boolean;
}

/** One thing that has to hold for an agent's rules to be in force. */
export interface Diagnosis {
  readonly check: string;
  /** `warn` is for what cannot be known from here. */
  readonly status: 'ok' | 'warn' | 'fail';
  readonly message: string;
  readonly remedy?: string | undefined;
  /** The change to one of the user's own files by which `--trust` mends it. */
  readonly trust?: { readonly path: string; change(text: string | undefined): string } | undefined;
}

export interface Examination<Loaded extends Settings> {
  /** With the settings of every level. */
  readonly session: Session<Loaded>;
  /** For starting a program with an empty home. */
  readonly run: LiveRun;
}

export interface Agent<Loaded extends Settings = Settings> {
  readonly id: AgentId;
  readonly title: string;
  readonly manifest: Manifest;
  /** The verdict on an edit that the policy denies. It is `deny`, unless the agent cannot refuse an edit. */
  readonly deniedEdit?: Verdict;
  /** Its permission modes, if it has any. `parse` also takes an alias, and throws on an unknown name. */
  readonly modes?: { readonly names: readonly string[]; parse(name: string): string };
  read(snapshot: Snapshot, context: Context, scopes: readonly Scope[]): Promise<Loaded>;
  /** The settings as if every file loaded, with rules replaced. A rule is identified by its place. */
  amend?(settings: Loaded, replacements: ReadonlyMap<Rule, readonly string[]>): Loaded;
  hooks?(settings: Loaded): Hook[];
  hooksOffBy?(settings: Loaded): HookSwitch | undefined;
  /** The mode that it reports to a hook. */
  hookMode?(settings: Loaded, context: Context): string;
  /** Whether a hook's `allow` lets this edit run unasked. */
  isGrantable?(settings: Loaded, call: Call, context: Context): boolean;
  /** Set by `withHook`: the policy whose answers `decide` includes. */
  readonly enforcedFile?: SourceFile;
  /** For `perms doctor`: what is particular to this agent. */
  diagnose?(examination: Examination<Loaded>): Promise<Diagnosis[]>;
  /** What a person should know before trusting a verdict, such as a file that does not load. */
  caveats?(settings: Loaded, context: Context, decisions?: readonly Decision[]): string[];
  /** Pure, and the only place that matches rules. */
  decide(settings: Loaded, call: Call, context: Context): Decision;
  /** Why the sandbox would make an allowed command fail, given what the command needs. */
  sandboxStops?(settings: Loaded, allowed: Decision, needs: readonly Need[], context: Context): SandboxStop[];
  /** Reasons about the patterns, so it also finds differences that touch no existing file. */
  compare(before: Loaded, after: Loaded, context: Context): Comparison;
  /** The kinds of call on an existing file that may be decided differently. In doubt, it includes a kind. */
  affected?(before: Loaded, after: Loaded, context: Context): (path: string) => readonly PathKind[];
  /** Whether a command line may be decided differently. In doubt, true. */
  affectedCommands?(before: Loaded, after: Loaded, context: Context): (command: string) => boolean;
  /** Realistic example calls that together cover what the rules match. */
  sampleCalls?(settings: Loaded, context: Context): Call[];
  /** `budget` is the most rules that the policy's scope may take. */
  compile(policy: Policy, target: Target<Loaded>, budget: number): Compiled;
  /** For the manifest's `managed` file. The policy has only asks and denies, and `kept` is what the administrator wrote. */
  compileManaged?(policy: Pick<Policy, 'paths' | 'commands' | 'wrappers'>, kept: Loaded): Compiled;
  readonly init?: InitSupport<Loaded>;
  /** What its sandbox puts in a checkout that has these files. */
  placeholders?(settings: Loaded, context: Context, files: readonly string[]): Placeholder[];
  /** Calls that each rule is about, for `perms test` and `perms report` to try. */
  ruleExamples?(settings: Loaded, context: Context): RuleExamples[];
  /** Whether a rule allows some edit, perhaps of a file that does not exist yet. */
  grantsEdits?(settings: Loaded): boolean;
  /** The text that allows exactly this command line and grants nothing else, and the file that it goes in. */
  adviseAllow?(line: string): { readonly file: string; readonly text: string };
  /** What `perms diff` reports beside verdicts. Without it, hooks are compared and no other setting is. */
  settingChanges?(update: Update<Loaded>): Promise<SettingChange[]>;
  /** For `perms lint`. Without it, the agent gets only the findings that `decide` and its faults can prove. */
  linter?(): Promise<Linter<Loaded>>;
  /** For `perms test --live`. */
  driver?(): Promise<Driver<Loaded>>;
  /** For `perms stats`. */
  logReader?(): Promise<LogReader>;
}

/** The same context for an agent that starts in a folder of the repository. */
export function startedIn(context: Context, folder: string): Context {
  return { ...context, cwd: resolvePath(context.root, folder) };
}

/** The same context with no link followed, for questions about patterns and not about one disk. */
export const withoutLinks = cachedFor(
  (context: Context): Context => ({ ...context, disk: { kindOf: context.disk.kindOf, realPath: (path) => path } }),
);

/** The same context in the mode where only an explicit rule asks or denies. An agent with no modes ignores it. */
export const withoutPrompts = cachedFor((context: Context): Context => ({ ...context, mode: 'bypassPermissions' }));
