import { realInside, type Snapshot } from '../model/snapshot.ts';
import { PermsError } from '../util/errors.ts';
import { FILTER_QUERY, PATTERN_FILE_QUERY, refuseCostlyPatterns, runGit, withoutFilters } from './git-process.ts';

const LONGEST_CAUSE = 1000;
/** After this long, git is stopped if a pattern explains the wait. A quick run pays nothing for the look. */
const PATIENCE_SECONDS = 1;
const LONGEST_SILENCE_SECONDS = 60;

function explain(error: unknown, args: readonly string[]): PermsError {
  if (error instanceof PermsError) return error;
  const message = error instanceof Error ? error.message.trim() : String(error);
  if (message.includes('spawn git ENOENT')) return new PermsError('git is not installed, or not on the PATH');
  if (message.includes('directory that does not exist')) return new PermsError('this folder does not exist');
  if (message.includes('not a git repository')) {
    return new PermsError('this folder is not in a git repository', 'change to your repository, or run `git init`');
  }
  if (message.includes('cannot use bare repository')) {
    return new PermsError(
      'this folder is a bare git repository, or poses as one',
      'change to the root of your checkout',
    );
  }
  if (message.includes('from promisor remote')) {
    return new PermsError(
      'this partial clone lacks a file, and git could not fetch it',
      'check that `git fetch` works',
    );
  }
  // Warnings may come first.
  const cause = message.slice(Math.max(0, message.lastIndexOf('fatal: '))).replace(/^fatal: /, '');
  return new PermsError(`git ${args.find((arg) => /^[a-z][a-z-]*$/.test(arg))} failed: ${cause.slice(-LONGEST_CAUSE)}`);
}

/** Git's answer to `input`, undecoded. `checkSize` sees the bytes so far, and stops git by throwing. */
export async function gitBytes(
  folder: string,
  args: readonly string[],
  input?: string,
  checkSize?: (bytes: number) => void,
): Promise<Buffer> {
  let patience: NodeJS.Timeout | undefined;
  let silence: NodeJS.Timeout | undefined;
  try {
    return await runGit(folder, args, {
      input,
      onStart(stop) {
        patience = setTimeout(() => stopIfStuck(folder, stop), 1000 * PATIENCE_SECONDS);
        silence = setTimeout(() => stop(silenceError()), 1000 * LONGEST_SILENCE_SECONDS);
      },
      onOutput(bytes) {
        silence?.refresh();
        checkSize?.(bytes);
      },
    });
  } catch (error) {
    throw explain(error, args);
  } finally {
    clearTimeout(patience);
    clearTimeout(silence);
  }
}

function silenceError(): PermsError {
  return new PermsError(
    `git gave no answer for ${LONGEST_SILENCE_SECONDS} seconds`,
    'look for a pattern with many `**` in a .gitattributes or .gitignore',
  );
}

async function stopIfStuck(folder: string, stop: (error: unknown) => void): Promise<void> {
  try {
    refuseCostlyPatterns(folder, fieldsOf(await runGit(folder, PATTERN_FILE_QUERY)));
  } catch (error) {
    // A look that fails is no reason to stop the work itself.
    if (error instanceof PermsError) stop(error);
  }
}

export async function git(folder: string, args: readonly string[]): Promise<string> {
  return (await gitBytes(folder, args)).toString();
}

function fieldsOf(output: Buffer): string[] {
  return output.toString().split('\0').slice(0, -1);
}

/** The fields of an output that `-z` separates. */
export async function gitFields(folder: string, args: readonly string[]): Promise<string[]> {
  return fieldsOf(await gitBytes(folder, args));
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
  // Git makes no branch of such a name, and simple-git would take it for an option.
  if (ref.startsWith('-')) return undefined;
  const output = (await git(root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`])).trim();
  // Git prints the ends of a range, or an exclusion such as `^main`, although neither is a commit.
  return /^[a-f\d]+$/.test(output) ? output : undefined;
}

export async function isIgnoredByGit(root: string, path: string): Promise<boolean> {
  return (await git(root, ['check-ignore', '--', `./${path}`])) !== '';
}

/** Those of the paths that git ignores and does not track. They need not exist. */
export async function ignoredAmong(snapshot: Snapshot, paths: readonly string[]): Promise<string[]> {
  // Git refuses a path that leads through a link.
  const real = paths.flatMap((path) => realInside(snapshot, path) ?? []);
  const answers = await Promise.all(real.map((path) => isIgnoredByGit(snapshot.root, path)));
  return real.filter((_, index) => answers[index]);
}

export async function isShallowClone(root: string): Promise<boolean> {
  return (await git(root, ['rev-parse', '--is-shallow-repository'])).trim() === 'true';
}

/** To find an inexact rename, a partial clone would fetch file contents over the network. */
export async function renameOption(root: string): Promise<string> {
  return (await git(root, ['config', '--get-regexp', '^remote\\..*\\.promisor$'])) === '' ? '-M' : '-M100%';
}
