// What `perms test --live` needs from an agent, to check our verdicts against the real program's.
import type { Call } from './call.ts';
import type { Settings, SourceFile } from './settings.ts';
import type { Verdict } from './verdict.ts';

/** The temporary folders in which a real agent runs. Paths are absolute, with no link in them. */
export interface Stage {
  /** Contains all the others. A call on a path outside it is not made, and the driver keeps its own files here. */
  readonly folder: string;
  /** The copy of the repository, which is a git repository too. */
  readonly root: string;
  readonly cwd: string;
  readonly home: string;
}

export interface LiveRun {
  /** For messages. */
  readonly agent: { readonly id: string; readonly title: string };
  /** The agent's program: a name on `PATH`, or an absolute path. */
  readonly binary: string;
  readonly stage: Stage;
  /** The mode to give on the agent's command line. An agent with no modes ignores it. */
  readonly mode?: string | undefined;
  /** The words that start `perms enforce`, where the hook is to run too. */
  readonly hook?: readonly string[] | undefined;
  /** Ends the agent and all that it started. The promise then rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

/** What the real agent did with a call, or why it could not be probed: one clause, without a full stop. */
export type Answer =
  | { readonly verdict: Verdict; readonly unprobed?: undefined }
  | { readonly verdict?: undefined; readonly unprobed: string };

/** Makes a real agent attempt calls, through a scripted model on loopback. No probed command is ever run. */
export interface Driver<Loaded extends Settings = Settings> {
  /** Such as `2.1.358`. Throws a `PermsError` where the program is missing or is not this agent. */
  version(run: LiveRun): Promise<string>;
  /**
   * Copies of the settings files for the stage, each with its original `path`. They keep what decides a verdict, drop
   * whatever runs a program, and load only if the originals do. Managed files are left out. `relocate` gives the place
   * in the stage of an absolute path that a rule names; `~` needs none.
   */
  harmlessFiles(settings: Loaded, relocate: (path: string) => string): SourceFile[];
  /**
   * One answer for each call, in order, from a single run of the agent if possible. A path counts from `stage.root` or
   * is absolute. The files that are probed may be made, emptied or removed. Throws a `PermsError` where the agent does
   * not start.
   */
  ask(calls: readonly Call[], run: LiveRun): Promise<Answer[]>;
}
