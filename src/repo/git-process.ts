import { type SimpleGitOptions, simpleGit } from 'simple-git';
import { SAFE_CONFIG, SWITCHED_OFF_KEYS, safeEnvironment } from './git-safety.ts';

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
