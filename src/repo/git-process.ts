import { spawn } from 'node:child_process';
import { SAFE_CONFIG, safeEnvironment } from './git-safety.ts';

// Windows would otherwise look for git.exe in the repository before the PATH.
if (process.platform === 'win32') process.env.NoDefaultCurrentDirectoryInExePath = '1';

export interface GitRun {
  readonly input?: string;
  /** Sees how many bytes git has printed so far, and stops it by throwing. */
  readonly onOutput?: (bytes: number) => void;
  /** Gets the means to stop git with an error. */
  readonly onStart?: (stop: (error: unknown) => void) => void;
}

/** What git prints. An exit with code 1 and no message counts as success, as for a search that finds nothing. */
export function runGit(cwd: string, args: readonly string[], run: GitRun = {}): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const child = spawn('git', [...SAFE_CONFIG.flatMap((setting) => ['-c', setting]), ...args], {
      cwd,
      env: safeEnvironment(process.env),
      stdio: [run.input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
      windowsHide: true,
    });
    const stop = (error: unknown): void => {
      child.kill('SIGKILL');
      reject(error);
    };
    const [output, messages]: [Buffer[], Buffer[]] = [[], []];
    let bytes = 0;
    child.stdout?.on('data', (chunk: Buffer) => {
      output.push(chunk);
      bytes += chunk.length;
      try {
        run.onOutput?.(bytes);
      } catch (error) {
        stop(error);
      }
    });
    child.stderr?.on('data', (chunk: Buffer) => messages.push(chunk));
    // Where git ends before it has read its input, its own message says why.
    child.stdin?.on('error', () => {}).end(run.input);
    child.on('error', reject).on('close', (code, signal) => {
      if (code === 0 || (code === 1 && messages.length === 0)) resolve(Buffer.concat(output));
      else reject(new Error(Buffer.concat(messages).toString() || `it ended with ${signal ?? `code ${code}`}`));
    });
    run.onStart?.(stop);
  });
}
