// Counts what a run has used of its budget. Subagents share their parent's session, and so its budget.
import { closeSync, openSync, readSync } from 'node:fs';
import type { HookDialect, HookEvent } from '../model/hook.ts';
import type { Budget } from '../model/policy.ts';
import { diskSize, listDiskFolder } from '../repo/disk.ts';
import { sumOf } from '../util/collections.ts';
import { count } from '../util/words.ts';
import type { Run } from './run.ts';

const CHUNK_BYTES = 2 ** 22;

/** How far a transcript has been read, so that each call reads only what is new. */
interface Reading {
  offset: number;
  tokens: number;
  last?: { id: string; tokens: number };
}

function readOn(path: string, reading: Reading, dialect: HookDialect): Reading {
  const size = diskSize(path);
  if (size <= reading.offset) return reading;
  const file = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - reading.offset));
    for (;;) {
      const length = readSync(file, buffer, 0, buffer.length, reading.offset);
      // A line that fills a whole chunk is a file or a picture, and has no figures.
      const end = buffer.subarray(0, length).lastIndexOf('\n') + 1 || (length === CHUNK_BYTES ? length : 0);
      if (end === 0) return reading;
      reading.offset += end;
      for (const line of buffer.toString('utf8', 0, end).split('\n')) {
        const used = line.includes('_tokens"') ? dialect.tokensIn(recordOf(line)) : undefined;
        if (!used) continue;
        reading.tokens += used.tokens - (used.id === reading.last?.id ? reading.last.tokens : 0);
        reading.last = used;
      }
    }
  } finally {
    closeSync(file);
  }
}

function recordOf(line: string): HookEvent {
  try {
    return Object(JSON.parse(line));
  } catch {
    return {};
  }
}

function tokensUsed(run: Run, { transcript_path: own }: HookEvent, dialect: HookDialect): number {
  const paths = new Set(run.notes('transcript').map(([, path]) => path));
  if (typeof own === 'string') {
    if (!paths.has(own)) run.note('transcript', own);
    paths.add(own);
    const folder = dialect.subagentFolder?.(own);
    for (const name of folder ? listDiskFolder(folder) : [])
      if (name.endsWith('.jsonl')) paths.add(`${folder}/${name}`);
  }
  const before = run.load<Record<string, Reading>>('tokens') ?? {};
  const readings = [...paths].map(
    (path) => [path, readOn(path, before[path] ?? { offset: 0, tokens: 0 }, dialect)] as const,
  );
  run.save('tokens', Object.fromEntries(readings));
  return sumOf(readings, ([, { tokens }]) => tokens);
}

/**
 * The part of the budget that is spent, such as "200 tool calls". `id` is the call that is about to be made. Its place
 * in the log decides, so that of several parallel calls exactly those within the budget run.
 */
export function spentBudget(
  run: Run,
  budget: Budget,
  event: HookEvent,
  dialect: HookDialect,
  id?: string,
): string | undefined {
  const { minutes, calls, tokens, denials } = budget;
  const ids = (kind: 'call' | 'refusal'): string[] => [...new Set(run.notes(kind).map(([, key]) => key))];
  if (calls !== undefined) {
    if (id !== undefined) run.note('call', id);
    if ((id === undefined ? ids('call').length : ids('call').indexOf(id) + 1) > calls) return count(calls, 'tool call');
  }
  if (minutes !== undefined && Date.now() - (run.load<number>('start') ?? 0) > minutes * 60_000)
    return count(minutes, 'minute');
  if (denials !== undefined && ids('refusal').length >= denials) return count(denials, 'refusal');
  return tokens !== undefined && tokensUsed(run, event, dialect) >= tokens ? count(tokens, 'token') : undefined;
}
