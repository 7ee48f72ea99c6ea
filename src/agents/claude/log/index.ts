// Finds and reads Claude Code's transcripts, which it keeps as JSON lines under `~/.claude/projects`.

import { existsSync, readdirSync, statSync } from 'node:fs';
import type { Context } from '../../../model/agent.ts';
import type { LogReader } from '../../../model/log.ts';
import { compareText } from '../../../util/collections.ts';
import { type LogRecord, recordOf } from '../../shared/log-fields.ts';
import { findInHead, logLines } from '../../shared/log-lines.ts';
import { userFolder } from '../settings/locations.ts';
import { type LogLine, logLineOf, textsOf } from './records.ts';
import { isStream, streamLines } from './stream.ts';
import { Runs, Transcript } from './transcript.ts';

export const claudeLog: LogReader = {
  agent: 'claude',
  folder: '~/.claude/projects',
  find: findLogs,
  recognises: async (file) => (await isTranscript(file)) || isStream(file),
  async read(files, onEvent) {
    const runs = new Runs();
    for (const file of await conversationsInOrder(files)) {
      const transcript = new Transcript(runs, onEvent);
      for await (const record of (await isStream(file)) ? streamLines(file) : logLines(file)) transcript.add(record);
    }
  },
};

/** Claude Code cuts a longer folder name here, and appends a hash. */
const NAME_LENGTH = 200;
/** Titles, summaries and snapshots may come before the conversation. */
const OPENING_LINES = 1000;

/** Claude Code keeps the logs of both `/a/b` and `/a-b` in `-a-b`, so only the records can tell them apart. */
function mayBeInside(name: string, folder: string): boolean {
  const own = folder.replace(/[^a-zA-Z0-9]/g, '-').slice(0, NAME_LENGTH);
  return `${name}-`.toLowerCase().startsWith(`${own}-`.toLowerCase());
}

async function findLogs(context: Context, folders: readonly string[]): Promise<string[]> {
  const projects = `${userFolder(context)}/projects`;
  if (!existsSync(projects)) return [];
  const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });
  return readdirSync(projects)
    .filter((name) => folders.some((folder) => mayBeInside(name, folder)))
    .map((name) => `${projects}/${name}`)
    .filter((folder) => statOf(folder)?.isDirectory())
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => `${folder}/${name}`))
    .flatMap((path) => {
      const stat = path.endsWith('.jsonl') ? statOf(path) : undefined;
      return stat?.isFile() ? [{ path, time: stat.mtimeMs }] : [];
    })
    .sort((a, b) => a.time - b.time || compareText(a.path, b.path))
    .map(({ path }) => path);
}

/** A session in which nothing was said leaves only its settings or a summary. */
async function isTranscript(file: string): Promise<boolean> {
  const isClaudeRecord = ({ type, sessionId, leafUuid }: LogRecord) =>
    typeof type === 'string' && typeof (sessionId ?? leafUuid) === 'string';
  return /\.jsonl$/i.test(file) && (await findInHead(logLines(file), OPENING_LINES, isClaudeRecord)) === true;
}

/** Some releases start subagents of their own to fill a cache. Nobody asked for what those do. */
function isWarmUp({ record }: LogLine): boolean {
  return record.isSidechain === true && textsOf(recordOf(record.message).content)[0] === 'Warmup';
}

/** Sorted by start time, which copying a file does not change. A fork or a subagent follows its origin. */
async function conversationsInOrder(files: readonly string[]): Promise<string[]> {
  const starts: { file: string; time: number }[] = [];
  for (const file of files) {
    const first = await findInHead(logLines(file), OPENING_LINES, logLineOf);
    if (!first || !isWarmUp(first)) starts.push({ file, time: first?.time ?? 0 });
  }
  return starts.sort((a, b) => a.time - b.time).map(({ file }) => file);
}
