import { type SimpleGit, type SimpleGitOptions, simpleGit } from 'simple-git';
import { PermsError } from '../core/errors.ts';
import { relativeInside, resolvePath } from '../core/paths.ts';
import type { Snapshot } from '../core/snapshot.ts';
import { PATTERN_FILE_QUERY, refuseCostlyPatterns } from './git-patterns.ts';
import { FILTER_QUERY, SAFE_CONFIG, withoutFilters } from './git-safety.ts';

const LONGEST_CAUSE = 1000;
/** After this long, git is stopped if a pattern explains the wait. A quick run pays nothing for the look. */
const PATIENCE_SECONDS = 1;
const LONGEST_SILENCE_SECONDS = 60;

// Windows would otherwise look for git.exe in the repository before the PATH.
if (process.platform === 'win32') process.env.NoDefaultCurrentDirectoryInExePath = '1';

function client(folder: string, options: Partial<SimpleGitOptions> = {}): SimpleGit {
  return simpleGit({
    ...options,
    baseDir: folder,
    config: SAFE_CONFIG,
    timeout: { block: 1000 * LONGEST_SILENCE_SECONDS },
    // These are only ever switched off.
    allowConfig: ['safe.bareRepository', 'core.fsmonitor', 'core.hooksPath', 'filter.*', 'protocol.*'],
    // A commit hook names the index that is about to be committed, which is not always the usual one.
    allowEnvironment: ['GIT_INDEX_FILE'],
    // Waiting for `exit` as well keeps the process alive for another 50 ms.
    completion: { onClose: true, onExit: false },
  });
}

function explain(error: unknown, args: readonly string[]): PermsError {
  const message = error instanceof Error ? error.message.trim() : String(error);
  if (message.includes('spawn git ENOENT')) return new PermsError('git is not installed, or not on the PATH');
  if (message.includes('not a git repository')) {
    return new PermsError('this folder is not in a git repository', 'change to your repository, or run `git init`');
  }
  if (message.includes('block timeout')) {
    return new PermsError(
      `git gave no answer for ${LONGEST_SILENCE_SECONDS} seconds`,
      'look for a pattern with many `**` in a .gitattributes or .gitignore',
    );
  }
  if (message.includes('cannot use bare repository')) {
    return new PermsError(
      'this folder is a bare git repository, or poses as one',
      'change to the root of your checkout',
    );
  }
  if (message.includes('from promisor remote')) {
    return new PermsError(
      'this partial clone lacks a file that is needed, and perms never fetches',
      'run `git fetch --refetch --no-filter`, or clone without a filter',
    );
  }
  // The message starts with all that git printed before it failed.
  const cause = message.slice(Math.max(0, message.lastIndexOf('fatal: '))).replace(/^fatal: /, '');
  return new PermsError(`git ${args.find((arg) => /^[a-z][a-z-]*$/.test(arg))} failed: ${cause.slice(-LONGEST_CAUSE)}`);
}

/** Git's output. An exit with code 1 and no message counts as success, as for a search that finds nothing. */
export async function git(folder: string, args: readonly string[]): Promise<string> {
  const stop = new AbortController();
  const watch = setTimeout(() => stopIfStuck(folder, stop), 1000 * PATIENCE_SECONDS);
  try {
    return await client(folder, { abort: stop.signal }).raw([...args]);
  } catch (error) {
    stop.signal.throwIfAborted();
    throw explain(error, args);
  } finally {
    clearTimeout(watch);
  }
}

async function stopIfStuck(folder: string, stop: AbortController): Promise<void> {
  try {
    refuseCostlyPatterns(folder, (await client(folder).raw(PATTERN_FILE_QUERY)).split('\0').slice(0, -1));
  } catch (error) {
    // A look that fails is no reason to stop the work itself.
    if (error instanceof PermsError) stop.abort(error);
  }
}

/** Git's answer to `input`, undecoded. `checkSize` sees the bytes so far, and stops git by throwing. */
export async function gitBytes(
  folder: string,
  args: readonly string[],
  input: string,
  checkSize: (bytes: number) => void,
): Promise<Buffer> {
  const stop = new AbortController();
  const chunks: Buffer[] = [];
  let bytes = 0;
  const collect = (chunk: Buffer): void => {
    chunks.push(chunk);
    bytes += chunk.length;
    try {
      checkSize(bytes);
    } catch (error) {
      stop.abort(error);
    }
  };
  try {
    await client(folder, { input: () => input, abort: stop.signal })
      .outputHandler((_, stdout) => stdout.on('data', collect))
      .raw([...args]);
  } catch (error) {
    if (!stop.signal.aborted) throw explain(error, args);
  }
  stop.signal.throwIfAborted();
  return Buffer.concat(chunks);
}

/** The fields of an output that `-z` separates. */
export async function gitFields(folder: string, args: readonly string[]): Promise<string[]> {
  return (await git(folder, args)).split('\0').slice(0, -1);
}

/** For a command that compares the working tree, which git would pipe through the filters in `.gitattributes`. */
export async function unfilteredFields(root: string, args: readonly string[]): Promise<string[]> {
  return gitFields(root, [...withoutFilters(await gitFields(root, FILTER_QUERY)), ...args]);
}

export async function repositoryRoot(folder: string): Promise<string> {
  return (await git(folder, ['rev-parse', '--show-toplevel'])).replace(/\r?\n$/, '');
}

/** The commit that a ref names, if it names one. */
export async function resolveCommit(root: string, ref: string): Promise<string | undefined> {
  const output = (await git(root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`])).trim();
  // Git prints the ends of a range, or an exclusion such as `^main`, although neither is a commit.
  return /^[a-f\d]+$/.test(output) ? output : undefined;
}

/** Those of the paths that git ignores and does not track. They need not exist. */
export async function ignoredAmong({ root, realPath }: Snapshot, paths: readonly string[]): Promise<string[]> {
  // Git refuses a path that leads through a link.
  const real = paths.flatMap((path) => relativeInside(root, realPath(resolvePath(root, path))) ?? []);
  const answers = await Promise.all(real.map((path) => git(root, ['check-ignore', '--', path])));
  return real.filter((_, index) => answers[index] !== '');
}

export async function isShallowClone(root: string): Promise<boolean> {
  return (await git(root, ['rev-parse', '--is-shallow-repository'])).trim() === 'true';
}

/** To find an inexact rename, a partial clone would need file contents that it lacks. */
export async function renameOption(root: string): Promise<string> {
  return (await git(root, ['config', '--get-regexp', '^remote\\..*\\.promisor$'])) === '' ? '-M' : '-M100%';
}
