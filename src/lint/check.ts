import type { Call } from '../model/call.ts';
import type { AgentId, Place, Rule } from '../model/settings.ts';
import type { Severity } from '../model/verdict.ts';
import type { TextEdit } from '../util/source-file.ts';
import type { Project } from './project.ts';

export interface Finding {
  readonly agent: AgentId;
  readonly severity: Severity;
  readonly place: Place;
  readonly rule?: Rule | undefined;
  /** What the agent will really do, in terms of this repository. */
  readonly message: string;
  /** Stands beside the marked text. */
  readonly label?: string | undefined;
  /** How to mend it. */
  readonly help: string;
  /** It rests on a file that git ignores, so others will not see it. */
  readonly isLocal?: boolean | undefined;
  /** A call that shows it. */
  readonly witness?: Call | undefined;
  /**
   * The rules that `rule` was meant to be, or none where it should go. `--fix` writes them in its place, and later
   * checks see them instead, so that one cause gives one finding.
   */
  readonly meant?: readonly string[] | undefined;
  /** Edits to the place's file that mend it, where `meant` cannot say how. */
  readonly edits?: readonly TextEdit[] | undefined;
  /** The fix rests on a guess or loses text, so it is unsafe even where it loosens no verdict. */
  readonly isRisky?: boolean | undefined;
}

export interface Check {
  readonly id: string;
  /** `text` checks read what is written. `effect` checks follow, on the settings as they were meant. */
  readonly stage: 'text' | 'effect';
  /** What it finds, in one line. */
  readonly summary: string;
  /** Why that matters, and when it is an error. */
  readonly explanation: string;
  /** The files of a small repository in which it fires. A value that is not text stands for JSON. */
  readonly example: Readonly<Record<string, unknown>>;
  run(project: Project): Iterable<Finding> | Promise<Iterable<Finding>>;
}

/** An example whose settings hold these permissions. */
export function claudeExample(permissions: object, others: Check['example'] = {}): Check['example'] {
  return { '.claude/settings.json': { permissions }, ...others };
}
