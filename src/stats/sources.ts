// Finds the logs to read: this machine's, or copies from another, such as CI.

import { readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { AGENTS, type AgentChoice, titleOf } from '../agents/index.ts';
import { loggedPath } from '../agents/shared/log-fields.ts';
import type { Context } from '../model/agent.ts';
import type { LogReader } from '../model/log.ts';
import { diskKind } from '../repo/disk.ts';
import { compareText, getOrCreate } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { isAbsolute } from '../util/paths.ts';
import { count, listed } from '../util/words.ts';
import { checkoutOf, cloneNames, RunLocator, worktreeOf, worktreesOf } from './checkouts.ts';

export interface SourceOptions {
  /** Folders or files with copies of logs, to read instead of this machine's. */
  readonly logs?: readonly string[] | undefined;
  /** Where else the repository was when the logs were written. */
  readonly checkouts?: readonly string[] | undefined;
  /** By default every agent that has logs. */
  readonly agent?: AgentChoice | undefined;
}

interface Sources {
  readonly files: ReadonlyMap<LogReader, readonly string[]>;
  readonly locator: RunLocator;
  readonly notes: readonly string[];
}

export async function sourcesOf(context: Context, cwd: string, options: SourceOptions): Promise<Sources> {
  const relative = options.checkouts?.find((path) => !isAbsolute(path.replaceAll('\\', '/')));
  if (relative !== undefined)
    throw new PermsError(`--checkout takes an absolute path, not "${relative}"`, 'give it as the logs have it');
  const stated = options.checkouts?.map((path) => loggedPath(path)) ?? [];
  const worktrees = await worktreesOf(context.root);
  const locate = (folder: string): string | undefined => checkoutOf(stated, folder) ?? worktreeOf(worktrees, folder);
  const readers = await Promise.all(AGENTS.flatMap((agent) => agent.logReader?.() ?? []));
  if (!options.logs) {
    const files = new Map<LogReader, string[]>();
    for (const reader of readers.filter(({ agent }) => [agent, 'all'].includes(options.agent ?? 'all')))
      files.set(reader, await reader.find(context, [...worktrees, ...stated]));
    return { files, locator: new RunLocator(new Set(), locate), notes: [] };
  }
  if (options.logs.includes('')) throw new PermsError('--logs takes a folder or a file');
  const paths = options.logs.map((path) => resolve(cwd, path));
  const { files, unknown } = await copiedLogs(paths, readers);
  if (files.size === 0) {
    const [titles, folders] = [readers.map(({ agent }) => titleOf(agent)), readers.map(({ folder }) => folder)];
    throw new PermsError(
      `--logs: found no log of ${listed(titles, 'or')} in ${options.logs.join(', ')}`,
      `copy the .jsonl files from ${listed(folders, 'or')}`,
    );
  }
  const notes = unknown > 0 ? [`Skipped ${count(unknown, 'file')} that neither agent wrote.`] : [];
  const names = stated.length > 0 ? new Set<string>() : await cloneNames(context.root, worktrees);
  return { files, locator: new RunLocator(names, locate), notes };
}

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
async function copiedLogs(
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
