import { resolve } from 'node:path';
import { AGENTS, type AgentChoice } from '../agents/index.ts';
import { loggedPath } from '../agents/shared/log-fields.ts';
import type { Context } from '../model/agent.ts';
import type { LogReader } from '../model/log.ts';
import { PermsError } from '../util/errors.ts';
import { isAbsolute } from '../util/paths.ts';
import { count } from '../util/words.ts';
import { checkoutOf, cloneNames, worktreeOf, worktreesOf } from './checkouts.ts';
import { copiedLogs } from './copied-logs.ts';

// Which logs to read, and where the repository lay when they were written.

export interface SourceOptions {
  /** Folders or files with copies of logs, to read instead of this machine's. */
  readonly logs?: readonly string[] | undefined;
  /** Where else the repository lay when the logs were written. */
  readonly checkouts?: readonly string[] | undefined;
  /** By default every agent that has logs. */
  readonly agent?: AgentChoice | undefined;
}

export interface Sources {
  readonly files: ReadonlyMap<LogReader, readonly string[]>;
  /** The checkout of this repository that holds a folder. */
  locate(folder: string): string | undefined;
  /** What a checkout on another machine may be called. */
  readonly names: ReadonlySet<string>;
}

export async function sourcesOf(
  context: Context,
  cwd: string,
  options: SourceOptions,
  notes: string[],
): Promise<Sources> {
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
    return { files, locate, names: new Set() };
  }
  if (options.logs.includes('')) throw new PermsError('--logs takes a folder or a file');
  const paths = options.logs.map((path) => resolve(cwd, path));
  const { files, unknown } = await copiedLogs(paths, readers);
  if (files.size === 0) {
    throw new PermsError(
      `--logs: found no log of Claude Code or Codex in ${options.logs.join(', ')}`,
      'copy the .jsonl files from ~/.claude/projects or ~/.codex/sessions',
    );
  }
  if (unknown > 0) notes.push(`Skipped ${count(unknown, 'file')} that neither agent wrote.`);
  const names = stated.length > 0 ? new Set<string>() : await cloneNames(context.root, worktrees);
  return { files, locate, names };
}
