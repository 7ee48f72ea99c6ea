// What the readers of each kind of task file share: the `Runner` interface, and cached access to the files.
import { posix } from 'node:path';
import type { Snapshot } from '../../model/snapshot.ts';
import { filesNamed, hasFile } from '../../repo/listing.ts';
import { shellQuote } from '../../shell/word.ts';
import { getOrCreate } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { isAbsolute, isInside, joinPath, nameOf, parentOf, relativeInside } from '../../util/paths.ts';
import { isNonProductionFolder } from '../file-kind.ts';

/** Something in the repository that a person runs by name. */
export interface Task {
  readonly name: string;
  readonly file: string;
  /** The ordinary command lines that run it, the most usual first. */
  readonly invocations: readonly string[];
}

/** What a task runs. */
export interface Body {
  readonly name: string;
  readonly file: string;
  /** The working directory of its lines. */
  readonly folder: string;
  /** Shell text, each run on its own. A prerequisite is listed as the command that would run it. */
  readonly lines: readonly string[];
  /** Why some of it could not be read. */
  readonly unread?: string | undefined;
}

/** One family of task files, such as Makefiles. */
export interface Runner {
  /** The tasks in and below `folder`, with the command lines that run them from there. */
  list(files: TaskFiles, folder: string): Promise<Task[]>;
  /** What a command runs when it is typed in `folder`. */
  resolve(files: TaskFiles, argv: readonly string[], folder: string): Promise<Body[]>;
}

export const MAX_SCRIPT_LENGTH = 2 ** 20;

/** `undefined` for a missing file, and the error for one that cannot be read. */
export type Parsed<Value> = Value | PermsError | undefined;

/** Reads and parses each file at most once, and only when it is asked for. */
export class TaskFiles {
  readonly snapshot: Snapshot;
  private readonly parsed = new Map<unknown, Map<string, Promise<unknown>>>();
  private readonly byName = new Map<string, readonly string[]>();

  constructor(snapshot: Snapshot) {
    this.snapshot = snapshot;
  }

  has(path: string): boolean {
    return hasFile(this.snapshot.files, path);
  }

  named(name: string): readonly string[] {
    const find = (): string[] => filesNamed(this.snapshot.files, [name]).filter((path) => nameOf(path) === name);
    return getOrCreate(this.byName, name, find);
  }

  /** The first of these names in `folder`, or in the nearest folder above that has one. */
  nearest(folder: string, names: readonly string[]): string | undefined {
    const found = names.map((name) => joinPath(folder, name)).find((path) => this.has(path));
    return found ?? (folder === '' ? undefined : this.nearest(parentOf(folder), names));
  }

  /** A path as a command in `folder` means it, from the root. Undefined where it leaves the repository. */
  locate(folder: string, path: string): string | undefined {
    if (isAbsolute(path)) return relativeInside(this.snapshot.root, posix.normalize(path));
    const joined = posix.join(folder || '.', path).replace(/\/$/, '');
    return /^\.\.(\/|$)/.test(joined) ? undefined : joined === '.' ? '' : joined;
  }

  parse<Value>(path: string, parser: (text: string, path: string) => Value | Promise<Value>): Promise<Parsed<Value>> {
    const cache = getOrCreate(this.parsed, parser, () => new Map());
    return getOrCreate(cache, path, async () => {
      try {
        const text = await this.snapshot.read(path);
        if (text === undefined) return undefined;
        if (text.length > MAX_SCRIPT_LENGTH) return new PermsError(`${path} is larger than 1 MB`);
        return await parser(text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'), path);
      } catch (error) {
        if (error instanceof PermsError) return error;
        throw error;
      }
    }) as Promise<Parsed<Value>>;
  }
}

export function unreadBody(file: string, { message }: PermsError): Body {
  return { name: file, file, folder: parentOf(file), lines: [], unread: message };
}

/** Whether a file is in or below `folder`, and not in examples, tests or dependencies. */
export function isOwnFile(folder: string, path: string): boolean {
  const steps = parentOf(relativeInside(folder, path) ?? '').split('/');
  return isInside(folder, path) && !steps.some(isNonProductionFolder);
}

/** The relative path from `folder` to the folder of `file`, as a shell word. Empty where they are the same. */
export function relativeFolder(folder: string, file: string): string {
  const relative = relativeInside(folder, parentOf(file));
  return relative ? shellQuote(relative) : '';
}
