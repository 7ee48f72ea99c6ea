// Runs git on a repository that may be someone else's pull request. Git runs the programs that its config names and
// can hang on a crafted `.gitignore`, so every call switches those programs off and has a time limit.
import { simpleGit } from 'simple-git';
import { PermsError } from '../util/errors.ts';
import { LIMITS } from '../util/limits.ts';
import { resolvePath } from '../util/paths.ts';
import { diskLink, readDiskFile } from './disk.ts';

// Windows would otherwise look for git.exe in the repository before the PATH.
if (process.platform === 'win32') process.env.NoDefaultCurrentDirectoryInExePath = '1';

const SAFE_CONFIG = [
  // A folder with HEAD, objects and a config can be committed, and git would take it for a repository.
  'safe.bareRepository=explicit',
  'core.fsmonitor=',
  // `git diff` refreshes the index, which runs a hook; husky and its like keep hooks in the working tree.
  'core.hooksPath=/dev/null',
  'diff.relative=false',
];
/** After this long, the `.gitignore` and `.gitattributes` files are searched for a pattern that git is stuck on. */
const SLOW_SECONDS = 1;
const LONGEST_SILENCE_SECONDS = 60;
const LONGEST_MESSAGE = 1000;

/** Git's errors that get a message of our own, each found by a part of its text. */
const KNOWN_FAILURES: readonly (readonly [fragment: string, message: string, help?: string])[] = [
  ['spawn git ENOENT', 'git is not installed, or not on the PATH'],
  ['directory that does not exist', 'this folder does not exist'],
  ['not a git repository', 'this folder is not in a git repository', 'change to your repository, or run `git init`'],
  [
    'cannot use bare repository',
    'this folder is a bare git repository, or poses as one',
    'change to the root of your checkout',
  ],
  [
    'from promisor remote',
    'this partial clone lacks a file, and git could not fetch it',
    'check that `git fetch` works',
  ],
];

/** What git prints, undecoded. `checkSize` is told the number of bytes so far, and stops git by throwing. */
export async function gitBytes(
  folder: string,
  args: readonly string[],
  input?: string,
  checkSize?: (bytes: number) => void,
): Promise<Buffer> {
  const controller = new AbortController();
  const stop = (error: unknown): void => controller.abort(error);
  const slow = setTimeout(() => {
    // If the search itself fails, git may still finish.
    refuseCostlyPatterns(folder).catch((error) => error instanceof PermsError && stop(error));
  }, 1000 * SLOW_SECONDS);
  const silence = setTimeout(() => {
    const help = 'look for a pattern with many `**` in a .gitattributes or .gitignore';
    stop(new PermsError(`git gave no answer for ${LONGEST_SILENCE_SECONDS} seconds`, help));
  }, 1000 * LONGEST_SILENCE_SECONDS);
  try {
    return await runGit(folder, args, controller, input, (bytes) => {
      silence.refresh();
      checkSize?.(bytes);
    });
  } catch (error) {
    throw error instanceof PermsError ? error : describeFailure(error, args);
  } finally {
    clearTimeout(slow);
    clearTimeout(silence);
  }
}

function describeFailure(error: unknown, args: readonly string[]): PermsError {
  const message = error instanceof Error ? error.message.trim() : String(error);
  const known = KNOWN_FAILURES.find(([fragment]) => message.includes(fragment));
  if (known) return new PermsError(known[1], known[2]);
  // Warnings may come first.
  const cause = message.slice(Math.max(0, message.lastIndexOf('fatal: '))).replace(/^fatal: /, '');
  const subcommand = args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
  // Git goes on with its advice on further lines.
  const [first, ...advice] = cause.slice(-LONGEST_MESSAGE).split(/\s*\n\s*/);
  return new PermsError(`git ${subcommand} failed: ${first}`, advice.join(' ') || undefined);
}

/**
 * Exit code 1 with no message is a search that found nothing, and so a success. simple-git's own rule takes any silent
 * failure for success, and would accept the output of a killed git.
 */
function failureOf(exitCode: number | null, stdErr: readonly Buffer[]): Buffer | undefined {
  const message = Buffer.concat(stdErr).toString();
  if (exitCode === 0 || (exitCode === 1 && message === '')) return undefined;
  return Buffer.from(message || `it ended with ${exitCode === null ? 'a signal' : `code ${exitCode}`}`);
}

/**
 * Most `GIT_` variables could point git at another repository. These stay: the index that a commit hook is about to
 * commit, and the ways in which a container passes git's config. `SAFE_CONFIG` overrides that like any other.
 */
const KEPT_VARIABLE = /^(?!GIT_)|^GIT_(INDEX_FILE|CONFIG_\w+|DISCOVERY_ACROSS_FILESYSTEM|EXEC_PATH)$/i;

function safeEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => KEPT_VARIABLE.test(name));
  // We recognise git's messages in English, and `grep -i` folds letters beyond ASCII only in a UTF-8 locale.
  return { ...Object.fromEntries(kept), LC_ALL: 'C.UTF-8', LANGUAGE: 'C' };
}

function keysIn(environment: NodeJS.ProcessEnv): string[] {
  const numbered = Object.entries(environment).filter(([name]) => /^GIT_CONFIG_KEY_/i.test(name));
  // `git -c` hands its settings to a hook as `'key'='value'` or `'key=value'`.
  const handedOn = environment.GIT_CONFIG_PARAMETERS?.match(/(?<=(?:^| )')[^'=]+/g) ?? [];
  return [...numbered.map(([, key = '']) => key), ...handedOn];
}

/** Aborting `controller` kills git, and rejects at once with the reason. */
function runGit(
  folder: string,
  args: readonly string[],
  controller = new AbortController(),
  input?: string,
  onOutput?: (bytes: number) => void,
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    controller.signal.addEventListener('abort', () => reject(controller.signal.reason));
    let output: Buffer[] = [];
    let bytes = 0;
    const count = (chunk: Buffer): void => {
      bytes += chunk.length;
      try {
        onOutput?.(bytes);
      } catch (error) {
        controller.abort(error);
      }
    };
    const environment = safeEnvironment();
    simpleGit({
      baseDir: folder,
      config: SAFE_CONFIG,
      // simple-git refuses some keys unless told that it may. Ours only switch programs off, and the rest are the user's.
      allowConfig: [...SAFE_CONFIG.map((setting) => setting.replace(/=.*/, '')), 'filter.*', ...keysIn(environment)],
      // simple-git would refuse to run with such common variables as EDITOR, PAGER and SSH_ASKPASS.
      allowEnvironment: Object.keys(environment),
      // Its ban on abbreviated options would also reach the programs that git starts, such as git-lfs.
      unsafe: { allowAbbreviatedOptions: true },
      abort: controller.signal,
      input: () => input,
      errors(_, { exitCode, stdOut, stdErr }) {
        // Sizes in git's output count bytes, so the chunks are taken from simple-git before it makes text of them.
        output = stdOut.splice(0);
        return failureOf(exitCode, stdErr);
      },
      // Waiting for `exit` as well keeps the process alive for another 50 ms.
      completion: { onClose: true, onExit: false },
    })
      .env(environment)
      .outputHandler((_, stdout) => {
        stdout.on('data', count);
        // simple-git waits 50 ms more for a command that printed nothing. An empty chunk ends that wait.
        stdout.on('end', () => stdout.emit('data', Buffer.alloc(0)));
      })
      .raw([...args])
      .then(() => resolve(Buffer.concat(output)), reject);
  });
}

/** Whether a line of `.gitignore` or `.gitattributes` has so many stars that git could take exponential time on it. */
export function isCostly(line: string): boolean {
  if (line.startsWith('#')) return false;
  const runs = line.match(/\*+/g) ?? [];
  return runs.length > LIMITS.gitStars || runs.filter((run) => run !== '*').length > LIMITS.gitDoubleStars;
}

async function refuseCostlyPatterns(root: string): Promise<void> {
  const names = ['.gitignore', '.gitattributes'];
  // Git applies none of their patterns to list tracked files, so this cannot get stuck too.
  const nested = await runGit(root, ['ls-files', '-z', '--', ...names.map((name) => `*/${name}`)]);
  for (const path of [...names, ...nested.toString().split('\0').slice(0, -1)]) {
    const location = resolvePath(root, path);
    // Git does not read one that is a link.
    const text = diskLink(location) === undefined ? readDiskFile(location) : undefined;
    const index = text?.split('\n').findIndex(isCostly) ?? -1;
    if (index === -1) continue;
    throw new PermsError(
      `${path}:${index + 1} has a pattern with more than ${LIMITS.gitStars} stars or ${LIMITS.gitDoubleStars} \`**\`, and git is stuck on it`,
      'shorten or remove that line',
    );
  }
}
