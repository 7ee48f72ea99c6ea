// What `perms init` asks of an agent beyond `compile`. All of it is optional.
import type { AgentId, Origin, Verdict } from './api.d.ts';
import type { Entry } from './entry.ts';
import type { McpServer, Settings } from './settings.ts';
import type { Snapshot } from './snapshot.ts';

interface GeneratedRule {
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
  /** How many files ask only because no rule matches them, and so are open in a mode that skips prompts. */
  readonly openWithoutPrompts: number;
  /** The starting mode that `init` sets. Absent where it leaves that to people. */
  readonly mode?: string | undefined;
  readonly rules: readonly GeneratedRule[];
  /** What the policy wants and this agent cannot express. */
  readonly losses: readonly { readonly message: string; readonly paths: readonly string[] }[];
  /** Ignored folders that builds and tests probably need, and that a sandbox keeps them from writing. */
  readonly outputFolders: readonly string[];
  readonly added: readonly string[];
  readonly removed: readonly string[];
}

export interface SandboxSummary {
  /** Whether a sandboxed command that no rule matches runs unasked. */
  readonly autoAllow: boolean;
  /** Files whose edit is denied, and that a script can write all the same. */
  readonly writable: readonly string[];
  /** Denies with a glob. The sandbox takes only plain paths, so a script can create a new file that one matches. */
  readonly openToNewFiles: readonly string[];
}

/** The input for one agent's text in the summary of `init`. */
export interface InitOutcome extends AgentSummary {
  readonly isScoped: boolean;
  readonly isLocal?: boolean | undefined;
  readonly hasStartFolders?: boolean;
  readonly sandbox?: SandboxSummary | undefined;
  readonly sandboxGaps?: readonly string[] | undefined;
}

/** The name of the generated block that contains the guidance. */
export const GUIDANCE_BLOCK = 'action-rules';

export interface PlacedGuidance {
  readonly text: string;
  /** A new block has to go at the top of the file. */
  readonly leads: boolean;
  readonly warnings: readonly string[];
}

export interface McpServers {
  readonly servers: readonly McpServer[];
  readonly warnings: readonly string[];
}

export interface InitSupport<Loaded extends Settings = Settings> {
  /** The servers in the manifest's `serversFile`. */
  servers?(settings: Loaded, snapshot: Snapshot, isLocal: boolean): Promise<McpServers>;
  /** Adapts the guidance to the way in which the agent reads its file. */
  placeGuidance?(text: string, snapshot: Snapshot): Promise<PlacedGuidance>;
  /** Undefined where the settings leave the manifest's `sandboxKey` off. */
  sandboxState?(settings: Loaded): Omit<SandboxSummary, 'writable'> | undefined;
  /** How people's own settings weaken the sandbox. `generated` are the rules that `init` wrote. */
  sandboxGaps?(settings: Loaded, generated: ReadonlySet<string>, wanted: readonly Entry[]): string[];
  /** The summary's section on what the rules cannot do. `losses` has a sentence for each loss. */
  limitsText?(outcome: InitOutcome, losses: readonly string[]): { title: string; lines: string[] };
  /** The summary's text on the limits that a script can bypass. */
  scriptsText?(outcome: InitOutcome): string;
  /** The summary's text on whether a scope holds in the modes that ask less. */
  modeText?(outcome: InitOutcome): string | undefined;
  /** The summary's text when `init` removes that setting. */
  readonly modeRemovedText?: string;
}
