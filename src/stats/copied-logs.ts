import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { LogReader } from '../model/log.ts';
import { diskKind } from '../repo/disk.ts';
import { compareText, getOrCreate } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';

const LOG_NAME = /\.jsonl(\.zst)?$/i;

async function logsAt(path: string): Promise<string[]> {
  const kind = diskKind(path);
  if (!kind) throw new PermsError(`--logs: ${path} does not exist`, "give a folder with copies of the agents' logs");
  if (kind === 'file') return [path];
  const names = await readdir(path, { recursive: true });
  return names
    .filter((name) => LOG_NAME.test(name))
    .map((name) => join(path, name))
    .filter((file) => diskKind(file) === 'file');
}

/** Each reader's files at these paths, the oldest first, and how many are no reader's. */
export async function copiedLogs(
  paths: readonly string[],
  readers: readonly LogReader[],
): Promise<{ files: Map<LogReader, string[]>; unknown: number }> {
  const found = new Set((await Promise.all(paths.map(logsAt))).flat());
  const dated = await Promise.all([...found].map(async (file) => ({ file, time: (await stat(file)).mtimeMs })));
  const files = new Map<LogReader, string[]>();
  let unknown = 0;
  for (const { file } of dated.sort((a, b) => a.time - b.time || compareText(a.file, b.file))) {
    let owner: LogReader | undefined;
    for (const reader of readers) owner ??= (await reader.recognises(file)) ? reader : undefined;
    if (owner) getOrCreate(files, owner, () => []).push(file);
    else unknown++;
  }
  return { files, unknown };
}
