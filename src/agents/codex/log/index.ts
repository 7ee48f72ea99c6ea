// Finds and reads Codex's logs, which it keeps as JSON lines, some compressed, under `~/.codex/sessions`.

import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename } from 'node:path';
import type { LogEvent, LogReader } from '../../../model/log.ts';
import { compareText, isRecord } from '../../../util/collections.ts';
import { systemErrorCode } from '../../../util/errors.ts';
import { isInside } from '../../../util/paths.ts';
import { type LogRecord, pathOf, recordOf, textOf } from '../../shared/log-fields.ts';
import { findInHead, logLines } from '../../shared/log-lines.ts';
import { userFolder } from '../settings/locations.ts';
import { type Run, Thread } from './transcript.ts';

/** How far into a file its kind and folder are looked for. */
const HEAD_LINES = 20;

/** A log's name starts with its date. */
function oldestFirst(files: readonly string[]): string[] {
  return files.toSorted((a, b) => compareText(basename(a), basename(b)));
}

async function logsIn(folder: string): Promise<string[]> {
  const names = await readdir(folder, { recursive: true }).catch((error: unknown) => {
    if (['ENOENT', 'ENOTDIR'].includes(systemErrorCode(error) ?? '')) return [];
    throw error;
  });
  return names.filter((name) => /^rollout-.*\.jsonl(\.zst)?$/.test(basename(name))).map((name) => `${folder}/${name}`);
}

const namesFolder = (type: unknown): boolean => type === 'session_meta' || type === 'turn_context';

async function folderOf(file: string): Promise<string | undefined> {
  const head = await findInHead(recordsOf(file), HEAD_LINES, (record) =>
    namesFolder(record.type) ? record : undefined,
  );
  return pathOf(recordOf(head?.payload).cwd);
}

interface Progress {
  /** By thread id. */
  readonly runs: Map<string, Run>;
  /** How many lines of each log have been read. A log may exist twice, as a compressed or an older copy. */
  readonly linesRead: Map<string, number>;
}

/** Undefined for a thread that Codex starts for itself, such as to summarise memories. */
function threadOf(
  meta: LogRecord,
  id: string,
  { runs }: Progress,
  emit: (event: LogEvent) => void,
): Thread | undefined {
  const { subagent, internal } = recordOf(meta.source);
  const spawner = meta.parent_thread_id ?? recordOf(recordOf(subagent).thread_spawn).parent_thread_id;
  const parent = textOf(spawner ?? meta.forked_from_id);
  const isSubagent = subagent !== undefined || internal !== undefined;
  if (isSubagent && parent === undefined) return undefined;
  const run = runs.get(parent ?? id) ?? { id: parent ?? id, hasBegun: false };
  runs.set(id, run).set(run.id, run);
  return new Thread(meta, run, isSubagent, emit);
}

async function readFile(file: string, progress: Progress, onEvent: (event: LogEvent) => void): Promise<void> {
  let thread: Thread | undefined;
  let key: string | undefined;
  let [lines, linesRead] = [0, 0];
  const emit = (event: LogEvent): void => void (lines > linesRead && onEvent(event));
  for await (const record of recordsOf(file)) {
    lines++;
    const time = Date.parse(textOf(record?.timestamp) ?? '');
    if (!record || Number.isNaN(time) || typeof record.type !== 'string') {
      emit({ kind: 'broken-line' });
      continue;
    }
    const { type, payload } = record;
    if (!isRecord(payload)) continue;
    if (key === undefined && namesFolder(type)) {
      // Where the first line is broken, the file's name still ends with the thread's id.
      const id = textOf(payload.id) ?? /[\da-f-]{36}(?=\.jsonl)/.exec(file)?.[0] ?? file;
      key = `${id} ${time}`;
      linesRead = progress.linesRead.get(key) ?? 0;
      thread = threadOf(payload, id, progress, emit);
    }
    thread?.add(type, payload, time);
  }
  if (key !== undefined) progress.linesRead.set(key, Math.max(lines, linesRead));
}

export const codexLog: LogReader = {
  agent: 'codex',
  folder: '~/.codex/sessions',
  // Scripts use a profile's path rules without a trace in the log.
  showsUseOf: ({ file }) => file.path.endsWith('.rules'),
  async find(context, folders) {
    const lists = await Promise.all(
      ['sessions', 'archived_sessions'].map((name) => logsIn(`${userFolder(context)}/${name}`)),
    );
    const found: string[] = [];
    for (const file of oldestFirst(lists.flat())) {
      const cwd = await folderOf(file);
      if (cwd !== undefined && folders.some((folder) => isInside(folder, cwd))) found.push(file);
    }
    return found;
  },
  recognises: async (file) => (await folderOf(file)) !== undefined,
  async read(files, onEvent) {
    const progress: Progress = { runs: new Map(), linesRead: new Map() };
    for (const file of oldestFirst(files)) await readFile(file, progress, onEvent);
  },
};

/** zstd data can expand 30,000-fold, so it is decompressed in small pieces. */
const PIECE_BYTES = 2 ** 10;

async function* unpacked(file: string): AsyncGenerator<Uint8Array> {
  const { Decompress } = await import('fzstd');
  const blocks: Uint8Array[] = [];
  const stream = new Decompress((block) => blocks.push(block));
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
      stream.push(chunk.subarray(start, start + PIECE_BYTES));
      yield* blocks.splice(0);
    }
  }
  stream.push(new Uint8Array(), true);
  yield* blocks;
}

/** Each line's object, or undefined for a broken one. What cannot be read or unpacked counts as one broken line. */
async function* recordsOf(file: string): AsyncGenerator<LogRecord | undefined> {
  try {
    yield* logLines(/\.zst$/i.test(file) ? unpacked(file) : file);
  } catch (error) {
    // Codex moves a log when it archives or packs it.
    if (systemErrorCode(error) !== 'ENOENT') yield undefined;
  }
}
