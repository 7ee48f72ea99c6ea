// Infers approvals. Codex does not log them, but it logs the limits in force, and a call that ran beyond those limits
// must have been approved.

import { createHash } from 'node:crypto';
import type { Outcome } from '../../../model/log.ts';
import { splitShell } from '../../../shell/split.ts';
import { listOf } from '../../../util/collections.ts';
import { isInside, resolvePath } from '../../../util/paths.ts';
import { type LogRecord, pathOf, recordOf } from '../../shared/log-fields.ts';
import { obstacleOf, wordsOf } from '../decide/commands.ts';
import type { Request } from './records.ts';

/** Past this many approvals in one log, the rest are not told apart from repeats. */
const MOST_APPROVALS = 10_000;
const TEMPORARY = /^(\/private)?\/(tmp|var\/(tmp|folders))\/|\/Temp\//;

/** Undefined where the log does not say. */
function isWritable(entries: readonly LogRecord[], cwd: string, file: string): boolean | undefined {
  let nearest = { length: -1, isWritable: false };
  let [mayBeOpened, mayBeClosed] = [false, false];
  for (const { path, access } of entries) {
    const { kind, subpath } = recordOf(recordOf(path).value);
    const special = kind === 'root' ? '/' : kind === 'slash_tmp' ? '/tmp' : undefined;
    const inProject = kind === 'project_roots' ? resolvePath(cwd, pathOf(subpath) ?? '.') : undefined;
    const folder = pathOf(recordOf(path).path) ?? special ?? inProject;
    if (folder === undefined) {
      if (access === 'write') mayBeOpened ||= kind !== 'tmpdir' || TEMPORARY.test(file);
      else mayBeClosed ||= kind !== 'minimal';
    } else if (isInside(folder, file) && folder.length >= nearest.length) {
      const isTiedWithClosed = folder.length === nearest.length && !nearest.isWritable;
      nearest = { length: folder.length, isWritable: access === 'write' };
      mayBeClosed ||= isTiedWithClosed;
    }
  }
  return (nearest.isWritable ? mayBeClosed : mayBeOpened) ? undefined : nearest.isWritable;
}

export class Approvals {
  #turn: LogRecord = {};
  /** The commands that rules let out of the sandbox. Older releases do not list them. */
  #prefixes: unknown[][] | undefined;
  /** An approval may have been for the whole session, so a repeat of the call may not have prompted. */
  readonly #approved = new Set<string>();

  /** False where a model reviews the requests in a person's place. */
  get isPersonAsked(): boolean {
    return (this.#turn.approvals_reviewer ?? 'user') === 'user';
  }

  startTurn(context: LogRecord): void {
    this.#turn = context;
  }

  noteState({ state }: LogRecord): void {
    const prefixes = recordOf(recordOf(state).permissions).approved_command_prefixes;
    if (Array.isArray(prefixes)) this.#prefixes = prefixes.map(listOf);
  }

  /** The outcome of a call that ran. */
  outcomeOf({ calls, isEscalated }: Request, cwd: string): Outcome {
    if (this.#turn.approval_policy === 'never' || !this.isPersonAsked) return 'allowed';
    const files = recordOf(recordOf(this.#turn.permission_profile).file_system);
    const [first] = calls;
    if (this.#turn.approval_policy !== 'on-request' || files.type !== 'restricted' || !first) return 'ran';
    if (first.kind === 'tool') return 'ran';
    // Inside the sandbox, a command that a `prompt` rule asked about looks like any other.
    if (first.kind === 'bash') return isEscalated ? this.#ofEscalation(first.target) : 'ran';
    const entries = listOf(files.entries).map(recordOf);
    const writable = calls.map(({ target }) => isWritable(entries, cwd, target));
    const closed = calls.filter((_, index) => writable[index] === false).map(({ target }) => target);
    if (closed.length > 0) return this.#firstTime(closed);
    return writable.includes(undefined) ? 'ran' : 'allowed';
  }

  #ofEscalation(line: string): Outcome {
    const prefixes = this.#prefixes;
    if (!prefixes) return 'ran';
    const script = splitShell(line);
    const commands = obstacleOf(line, script) ? undefined : wordsOf(script);
    // A line that Codex does not split is saved whole, as the last argument of its shell.
    const isListed = commands
      ? commands.some((words) => prefixes.some((prefix) => prefix.every((word, index) => word === words[index])))
      : prefixes.some((prefix) => prefix.at(-1) === line);
    // A stricter rule, which the log does not list, may still have asked.
    return isListed ? 'ran' : this.#firstTime([line]);
  }

  #firstTime(targets: readonly string[]): Outcome {
    const keys = targets.map((target) => createHash('sha1').update(target).digest('base64'));
    if (this.#approved.size > MOST_APPROVALS || keys.every((key) => this.#approved.has(key))) return 'ran';
    for (const key of keys) this.#approved.add(key);
    return 'approved';
  }
}
