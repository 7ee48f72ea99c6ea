// The lock records what `init` wrote, so that a later run can tell generated rules from those that people wrote.

import validate from '../../schemas/lock.schema.json?validator';
import { type Entry, identityOf } from '../model/entry.ts';
import { type AgentInfo, agentOfFile, generatedFiles, startFolderOf } from '../model/manifest.ts';
import type { PathPattern } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { cachedFor, uniqueBy } from '../util/collections.ts';
import { withoutLayout } from '../util/json-layout.ts';
import { parentOf } from '../util/paths.ts';
import type { SourceFile } from '../util/source-file.ts';
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from './config.ts';
import { FORMAT_VERSION, parseStoredFile, refuseConflict } from './stored-file.ts';

export const LOCK_FILE = '.perms/lock.json';
/** It lies beside an administrator's files, and tells the generated rules in them from their own. */
export const MANAGED_LOCK_FILE = 'perms.lock.json';
export const IGNORE_FILE = '.gitignore';

/** A file, key or list that `init` created or changed, such as an empty `permissions` object. `--remove` undoes it. */
export interface Made {
  readonly file: string;
  /** Keys joined by dots. Empty for the file's top level. */
  readonly at: string;
  /** The text that stood there. Absent where there was nothing. */
  readonly was?: string | undefined;
  /** For a saved flag, the text that was written. Once it differs, the value is a person's. */
  readonly now?: string | undefined;
}

export type LockedCoverage = ReadonlyMap<string, readonly [covered: number, total: number]>;

/** A copy of a shared policy. It is checked as a config where it is used. */
export interface LockedPolicy {
  readonly file: string;
  readonly policy: object;
}

export interface Lock {
  /** A run is writing the files, or was cut short. */
  readonly pending?: boolean;
  readonly entries: readonly Entry[];
  readonly made: readonly Made[];
  readonly reports: readonly PathPattern[];
  readonly extends?: readonly LockedPolicy[] | undefined;
  readonly coverage?: LockedCoverage | undefined;
}

export const EMPTY_LOCK: Lock = { entries: [], made: [], reports: [] };

type StoredLock = Omit<Lock, 'coverage' | 'reports'> & {
  reports?: string[];
  coverage?: Record<string, [number, number]>;
};

/** A lock may name no other file, or a forged one could make `init` rewrite anything in the repository. */
function writableFiles(agents: readonly AgentInfo[]): string[] {
  const manifests = agents.map(({ manifest }) => manifest);
  const team = [...manifests.map(({ settingsFile }) => settingsFile), CONFIG_FILE];
  const local = [...manifests.flatMap(({ localFile }) => localFile ?? []), LOCAL_CONFIG_FILE];
  return [...new Set([...team, ...local, ...[...manifests.flatMap(generatedFiles), IGNORE_FILE].sort()])];
}

/** `agents` are all that perms knows. */
export async function readLock(
  snapshot: Snapshot,
  agents: readonly AgentInfo[],
  path = LOCK_FILE,
): Promise<Lock | undefined> {
  const text = await snapshot.read(path);
  return text === undefined ? undefined : parseLock({ path, text }, agents);
}

export function parseLock(file: SourceFile, agents: readonly AgentInfo[]): Lock {
  refuseConflict(file);
  const help = 'restore it from git, then run `perms init`';
  const names = writableFiles(agents);
  const isWritable = (path: string): boolean => names.includes(path) || agentOfFile(agents, String(path)) !== undefined;
  const choices = { 'entries.*.file': names, 'made.*.file': names };
  return (
    parseIfUnedited(file.text, isWritable) ??
    lockOf(parseStoredFile(file, validate, help, choices, isWritable) as StoredLock)
  );
}

function lockOf({ pending, entries, made, reports = [], extends: shared, coverage }: StoredLock): Lock {
  return { pending, entries, made, reports, extends: shared, coverage: coverage && new Map(Object.entries(coverage)) };
}

/** A fast path: a lock that says what `init` wrote needs no slow parse with positions for errors. */
function parseIfUnedited(text: string, isWritable: (path: string) => boolean): Lock | undefined {
  try {
    const stored: unknown = JSON.parse(text);
    const lock = validate(stored) ? lockOf(stored as StoredLock) : undefined;
    const isValid = lock && [...lock.entries, ...lock.made].every(({ file }) => isWritable(file));
    return isValid && isSameLock(formatLock(lock), text) ? lock : undefined;
  } catch {
    return undefined;
  }
}

/** Whether two texts differ in layout alone. */
export function isSameLock(a: string, b: string): boolean {
  return a === b || withoutLayout(a) === withoutLayout(b);
}

const ENTRY_KEYS = 'file at kind text verdict value digest origin evidence source edit read'.split(' ');

/** Sorted, with one thing a line, so that it merges and reviews well. */
function section(
  name: string,
  [opening, closing]: '[]' | '{}',
  lines: string[],
  groupOf?: (line: string) => string,
): string {
  const groups = lines.sort().map((line) => groupOf?.(line));
  const spaced = lines.map((line, index) => {
    const startsGroup = index > 0 && groups[index] !== groups[index - 1];
    return `${startsGroup ? '\n' : ''}\n    ${line}`;
  });
  const body = lines.length > 0 ? `${spaced.join(',')}\n  ` : '';
  return `"${name}": ${opening}${body}${closing}`;
}

function listSection(name: string, items: readonly unknown[], keys?: string[]): string {
  const lines = items.map((item) => JSON.stringify(item, keys));
  return section(name, '[]', lines);
}

/** Git cannot merge changes to lines that touch, so a blank line parts the folders. */
const coverageSection = cachedFor((coverage: LockedCoverage): string => {
  const lines = Array.from(coverage, ([path, [covered, total]]) => `${JSON.stringify(path)}: [${covered}, ${total}]`);
  return section('coverage', '{}', lines, parentOf);
});

export function formatLock({ pending, entries, made, reports, extends: shared, coverage }: Lock): string {
  const sections = [
    `"version": ${FORMAT_VERSION}`,
    ...(pending ? ['"pending": true'] : []),
    listSection('entries', entries, ENTRY_KEYS),
    listSection('made', made, ['file', 'at', 'was', 'now']),
    listSection('reports', reports),
    ...(shared?.length ? [listSection('extends', shared)] : []),
    ...(coverage ? [coverageSection(coverage)] : []),
  ];
  return `{\n  ${sections.join(',\n  ')}\n}\n`;
}

/** The lock while the other files are being written. It has the old entries and the new, in case of a crash. */
export function interimLock(old: Lock, next: Lock): Lock {
  return {
    ...next,
    coverage: next.coverage ?? old.coverage,
    pending: true,
    entries: uniqueBy(
      [...next.entries, ...old.entries],
      (entry) => `${identityOf(entry)} ${entry.kind === 'key' ? entry.value : entry.kind === 'block' && entry.digest}`,
    ),
    made: uniqueBy([...next.made, ...old.made], ({ file, at, now }) => `${file} ${at} ${now}`),
  };
}

/** The part of a lock that is about one agent's files for one start folder. */
export function lockFor({ manifest }: AgentInfo, lock: Lock, folder = ''): Lock {
  const files = [...new Set(lock.entries.map(({ file }) => file))];
  const own = files.filter((file) => startFolderOf(manifest, file) === folder);
  return { ...lock, entries: lock.entries.filter(({ file }) => own.includes(file)) };
}
