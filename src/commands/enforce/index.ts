// `perms enforce`: one hook event in, at most one answer out. It runs before each tool call, so it loads little: not
// yargs, not git, and of the agents only one's dialect.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { hookDialect } from '../../agents/shared/hook-dialect.ts';
import { type Answer, HANDLERS, verdictAnswer } from '../../enforce/events.ts';
import type { Court } from '../../enforce/judge.ts';
import { policyFileOf, Run, stateFolder } from '../../enforce/run.ts';
import type { HookDialect, HookEvent } from '../../model/hook.ts';
import { POLICY_FILE, type Policy } from '../../model/policy.ts';
import { parsePolicy } from '../../policy/stored.ts';
import { diskKind, diskRealPath, listDiskFolder, portablePath, readDiskFile, realFolder } from '../../repo/disk.ts';
import { isRecord } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { LIMITS } from '../../util/limits.ts';
import { isAbsolute, nameOf, parentOf, resolvePath } from '../../util/paths.ts';
import { printAtOnce, tell } from '../shared/terminal.ts';

/** With more paths, parsing the whole policy is quicker than searching it for each. */
const MOST_SEARCHES = 20;

function rootAbove(start: string): string | undefined {
  for (let folder = realFolder(start); folder !== ''; folder = parentOf(folder))
    if (existsSync(`${folder}/.git`)) return folder;
  return undefined;
}

/** The event's own folder comes last, since it follows each `cd`. */
function runOf(event: HookEvent, dialect: HookDialect): Run | undefined {
  const starts = [dialect.projectVariable && process.env[dialect.projectVariable], process.cwd(), event.cwd];
  const runs = starts.flatMap((start) => {
    const root = typeof start === 'string' && start !== '' ? rootAbove(start) : undefined;
    return root ? new Run(root, String(event.session_id)) : [];
  });
  const run = runs.find((each) => each.has('policy') || policyFileOf(each.root));
  // A hook in a person's own settings also runs in repositories that have no policy.
  if (!run && runs.some(({ root }) => readDiskFile(`${root}/.perms/lock.json`)?.includes('perms enforce --agent')))
    throw new PermsError(`${POLICY_FILE} is missing`, 'a person has to run `perms init`');
  return run;
}

/** The folders of the running program. */
function ownCode(): string[] {
  const entry = portablePath(process.argv[1] ?? '');
  if (!/^perms(\.js)?$/.test(nameOf(entry))) return [];
  const installed = portablePath(dirname(dirname(diskRealPath(entry))));
  return [entry, `${installed}/bin`, `${installed}/dist`];
}

function courtOf(run: Run, event: HookEvent): Court {
  const bytes = run.policyBytes() as Buffer;
  const parse = (paths?: readonly string[]): Policy => {
    try {
      return parsePolicy(POLICY_FILE, bytes, paths);
    } catch (error) {
      // Whoever mends the file need not start a new run.
      run.forget('policy');
      throw error;
    }
  };
  let head: Policy | undefined;
  const cwd = typeof event.cwd === 'string' ? portablePath(event.cwd) : '';
  return {
    root: run.root,
    cwd: isAbsolute(cwd) ? cwd : run.root,
    home: realFolder(homedir()),
    guarded: [diskRealPath(stateFolder()), ...ownCode()],
    kindOf: diskKind,
    // Where the disk ignores letter case, only the system knows how a name is really spelt.
    realPath: (path) => realFolder(resolvePath('', diskRealPath(portablePath(path)))),
    list: (folder) => (diskKind(folder) === 'folder' ? listDiskFolder(folder) : []),
    read: readDiskFile,
    policyFor(paths) {
      head ??= parse([]);
      return paths.length === 0 || !head.scope ? head : parse(paths.length > MOST_SEARCHES ? undefined : paths);
    },
  };
}

function parseEvent(text: string): HookEvent {
  try {
    const event: unknown = text.length <= LIMITS.fileBytes && JSON.parse(text.trim());
    if (isRecord(event) && typeof event.hook_event_name === 'string') return event;
  } catch {
    // The parser's message would quote the input, which may have a secret in it.
  }
  throw new PermsError('the input is not a hook event');
}

/** A failure would count as no answer, so an error before a call is answered with a deny. */
export async function enforce(agent: string, text: string): Promise<Answer> {
  const dialect = await hookDialect(agent);
  let name: unknown = 'PreToolUse';
  try {
    const event = parseEvent(text);
    name = event.hook_event_name;
    const handle = HANDLERS.get(name);
    const run = handle && runOf(event, dialect);
    if (!handle || !run) return undefined;
    // Between two turns only a person is at work, so a policy that changed then is theirs.
    if (name === 'UserPromptSubmit') {
      if ((run.load('stopped') ?? run.policyStamp()) !== run.policyStamp()) run.forget('policy');
      run.forget('stopped');
      if (!run.policyBytes()) return undefined;
    }
    return await handle({ event, dialect, run, court: courtOf(run, event) });
  } catch (error) {
    const help = error instanceof PermsError && error.help ? `; ${error.help}` : '';
    const cause = `${error instanceof Error ? error.message : error}${help}`;
    return name === 'PreToolUse'
      ? verdictAnswer('deny', `this call cannot be judged: ${cause}.`)
      : { systemMessage: `perms: ${cause}.` };
  }
}

let input = '';

/** For bin/perms.js, which keeps the compiled code of one run. Judging a command uses the most of it. */
export function wasTypical(): boolean {
  return input.includes('"PreToolUse"') && input.includes('"Bash"');
}

export async function enforceStandardInput(agent: string): Promise<void> {
  input = readFileSync(0, 'utf8');
  const answer = await enforce(agent, input);
  if (answer) printAtOnce(`${JSON.stringify(answer)}\n`);
}

/** bin/perms.js calls this for `perms enforce --agent ID`. */
export async function main(): Promise<void> {
  const agent = process.argv[4] ?? '';
  process.exitCode = await enforceStandardInput(agent).then(
    () => 0,
    (error: Error) => {
      tell('error', `cannot answer for the agent "${agent}": ${error.message}`);
      return 2;
    },
  );
}
