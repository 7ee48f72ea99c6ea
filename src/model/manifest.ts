// What there is to know about an agent without reading its settings.

/** Paths count from the repository's root. */
export interface Manifest {
  /** The folder of its settings. A repository that has one uses this agent. */
  readonly folder: string;
  /** The environment variable that moves the user's own settings out of their usual folder. */
  readonly userFolderVariable?: string;
  /** The folder in which it makes git worktrees of its own. */
  readonly worktreeFolder?: string;
  /** Its rules can allow exactly the edits that a policy allows, so `perms diff` takes them for the team's intent. */
  readonly hasExactScope?: boolean;
}
