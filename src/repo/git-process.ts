import { type SimpleGitOptions, simpleGit } from 'simple-git';
import { PermsError } from '../util/errors.ts';
import { LIMITS } from '../util/limits.ts';
import { resolvePath } from '../util/paths.ts';
import { diskLink, readDiskFile } from './disk.ts';

// Windows would otherwise look for git.exe in the repository before the PATH.
if (process.platform === 'win32') process.env.NoDefaultCurrentDirectoryInExePath = '1';

export interface GitRun {
  readonly input?: string;
  /** Sees how many bytes git has printed so far, and stops it by throwing. */
  readonly onOutput?: (bytes: number) => void;
  /** Gets the means to stop git with an error. */
  readonly onStart?: (stop: (error: unknown) => void) => void;
}

/** simple-git's own rule takes any silent failure for success, and so would accept the output of a killed git. */
const failureOf: SimpleGitOptions['errors'] = (_, { exitCode, stdErr }) => {
  const message = Buffer.concat(stdErr).toString();
  if (exitCode === 0 || (exitCode === 1 && message === '')) return undefined;
  return Buffer.from(message || `it ended with ${exitCode === null ? 'a signal' : `code ${exitCode}`}`);
};

/** What git prints. An exit with code 1 and no message counts as success, as for a search that finds nothing. */
export function runGit(cwd: string, args: readonly string[], run: GitRun = {}): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const controller = new AbortController();
    const stop = (error: unknown): void => {
      controller.abort();
      reject(error);
    };
    // simple-git gives only text, and sizes in git's output count bytes.
    const output: Buffer[] = [];
    let bytes = 0;
    const collect = (chunk: Buffer): void => {
      output.push(chunk);
      bytes += chunk.length;
      try {
        run.onOutput?.(bytes);
      } catch (error) {
        stop(error);
      }
    };
    const environment = safeEnvironment(process.env);
    simpleGit({
      baseDir: cwd,
      config: SAFE_CONFIG,
      allowConfig: SWITCHED_OFF_KEYS,
      // simple-git would refuse to run with such common variables as EDITOR, PAGER and SSH_ASKPASS.
      allowEnvironment: Object.keys(environment),
      // Its ban on abbreviated options would also reach the programs that git starts, such as git-lfs.
      unsafe: { allowAbbreviatedOptions: true },
      abort: controller.signal,
      input: () => run.input,
      errors: failureOf,
      // Waiting for `exit` as well keeps the process alive for another 50 ms.
      completion: { onClose: true, onExit: false },
    })
      .env(environment)
      .outputHandler((_, stdout) => {
        stdout.on('data', collect);
        // simple-git waits 50 ms more for a command that printed nothing. An empty chunk ends that wait.
        stdout.on('end', () => stdout.emit('data', Buffer.alloc(0)));
      })
      .raw([...args])
      .then(() => resolve(Buffer.concat(output)), reject);
    run.onStart?.(stop);
  });
}
// Git runs programs that its config names. In someone else's pull request, those may be their files.

/** For every call. */
export const SAFE_CONFIG = [
  // A folder with HEAD, objects and a config can be committed, and git would take it for a repository.
  'safe.bareRepository=explicit',
  'core.fsmonitor=',
  // `git diff` refreshes the index, which runs a hook; husky and its like keep hooks in the working tree.
  'core.hooksPath=/dev/null',
];

/** simple-git refuses to set these unless told that it may. We only ever switch them off. */
export const SWITCHED_OFF_KEYS = [...SAFE_CONFIG.map((setting) => setting.replace(/=.*/, '')), 'filter.*'];

/** A commit hook names the index that is about to be committed. Other `GIT_` variables could redirect git. */
export function safeEnvironment(environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(environment).filter(([name]) => !/^GIT_(?!INDEX_FILE$)/i.test(name));
  // Its messages are told apart by their English, and `grep -i` folds letters beyond ASCII only in a UTF-8 locale.
  return { ...Object.fromEntries(kept), LC_ALL: 'C.UTF-8', LANGUAGE: 'C' };
}

/** Installed programs that run nothing from the repository. Without them, their files could look changed. */
const KNOWN_FILTER = /^(\S*\/)?"?git-(lfs|crypt)"? /;

export const FILTER_QUERY = ['config', '-z', '--get-regexp', '^filter\\..*\\.(clean|process)$'];

/** Options that switch off the filters that `FILTER_QUERY` found. */
export function withoutFilters(entries: readonly string[]): string[] {
  return entries.flatMap((entry) => {
    const [key = '', command = ''] = entry.split('\n');
    return KNOWN_FILTER.test(command) ? [] : ['-c', `${key}=`, '-c', `${key.replace(/\w+$/, 'required')}=false`];
  });
}
// Git's matcher takes exponential time on a pattern with many stars, which a pull request can bring.

const PATTERN_FILES = ['.gitignore', '.gitattributes'];

/** Lists the tracked files that hold patterns. Git matches none of their patterns for it. */
export const PATTERN_FILE_QUERY = ['ls-files', '-z', '--', ...PATTERN_FILES.map((name) => `*/${name}`)];

export function isCostly(line: string): boolean {
  if (line.startsWith('#')) return false;
  const runs = line.match(/\*+/g) ?? [];
  return runs.length > LIMITS.gitStars || runs.filter((run) => run !== '*').length > LIMITS.gitDoubleStars;
}

/** `nested` is the answer to `PATTERN_FILE_QUERY`. */
export function refuseCostlyPatterns(root: string, nested: readonly string[]): void {
  for (const path of [...PATTERN_FILES, ...nested]) {
    const location = resolvePath(root, path);
    // Git follows no link here.
    const text = diskLink(location) === undefined ? readDiskFile(location) : undefined;
    const index = text?.split('\n').findIndex(isCostly) ?? -1;
    if (index === -1) continue;
    throw new PermsError(
      `${path}:${index + 1} has a pattern with more than ${LIMITS.gitStars} stars or ${LIMITS.gitDoubleStars} \`**\`, and git is stuck on it`,
      'shorten or remove that line',
    );
  }
}
