// What tests, builds and other commands need from a sandbox. None of it is particular to an agent.

/** One tool's project in the repository. Paths count from the root. */
export interface Build {
  readonly tool: string;
  /** The environment variables that move its caches to a temporary folder. */
  readonly variables: Readonly<Record<string, string>>;
  /** The folders that it writes and that the repository's `.gitignore` files name. They need not exist. */
  readonly outputs: readonly string[];
  readonly emptiesOutputs: boolean;
  /** The existing env files that it cannot start without reading. */
  readonly envFiles: readonly string[];
  /** The name of a public file that it has to read, and that looks like a secret. */
  readonly publicFile: string | undefined;
  readonly listens: boolean;
}

/** Something that a command needs, and that a sandbox may refuse it. */
export type Need = {
  /** The command that has the need, in words that contain no secret. */
  readonly command: string;
  /** False where it depends on what the command finds. */
  readonly certain: boolean;
} & (
  | { readonly kind: 'network' | 'socket' }
  /** Paths are absolute. `git` is the repository's own data, `output` a folder to write in, and `files` anything else. */
  | { readonly kind: 'git' | 'output' | 'files' | 'env-file' | 'tracked-file' | 'input'; readonly path: string }
  /** The cache is where `variable` says, or else in one of the `usual` places, which may start with `~/`. */
  | { readonly kind: 'cache'; readonly variable: string; readonly usual: readonly string[] }
);

export const VITE_ENV_REMEDY = 'set `envDir: false` in the Vite or Vitest config';
