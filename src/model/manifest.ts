// What there is to know about an agent without reading its settings.

/** Paths count from the repository's root. */
export interface Manifest {
  /** The folder of its settings. A repository that has one uses this agent. */
  readonly folder: string;
}
