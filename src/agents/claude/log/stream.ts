// Reads what `claude -p --output-format stream-json` prints as if it were a transcript.
import { statSync } from 'node:fs';
import { type LogRecord, recordOf } from '../../shared/log-fields.ts';
import { findInHead, logLines } from '../../shared/log-lines.ts';
import { blocksOf, outcomeOf } from './records.ts';

/** Hooks may report before the line that opens the run. */
const OPENING_LINES = 100;

const isOpening = ({ type, subtype, session_id }: LogRecord): boolean =>
  type === 'system' && subtype === 'init' && typeof session_id === 'string';

export async function isStream(file: string): Promise<boolean> {
  return (await findInHead(logLines(file), OPENING_LINES, isOpening)) === true;
}

/** The calls that did not get permission. Only the last line of a run lists them. */
async function unpermitted(file: string): Promise<Set<unknown>> {
  const ids = new Set<unknown>();
  for await (const record of logLines(file))
    for (const { tool_use_id } of blocksOf(record?.permission_denials)) ids.add(tool_use_id);
  return ids;
}

/** A stream has no prompt and no person in it, so a call that ran was allowed, and one that asked was unanswered. */
export async function* streamLines(file: string): AsyncGenerator<LogRecord | undefined> {
  const [stopped, timestamp] = [await unpermitted(file), statSync(file).mtime.toISOString()];
  let cwd: unknown;
  for await (const record of logLines(file)) {
    if (!record) {
      yield record;
      continue;
    }
    const shared = { timestamp, ...record, sessionId: record.session_id };
    const result = blocksOf(recordOf(record.message).content).find(({ type }) => type === 'tool_result');
    if (isOpening(record)) {
      cwd = record.cwd;
      yield { ...shared, cwd, type: 'user', message: { content: 'the prompt' } };
    } else if (record.type === 'assistant') yield { ...shared, cwd };
    else if (result) {
      const outcome = outcomeOf({}, result);
      const isUnanswered = outcome === 'unanswered' || (outcome !== 'denied' && stopped.has(result.tool_use_id));
      const permissionDecision = outcome && { decision: outcome === 'ran' && !isUnanswered ? 'accept' : 'reject' };
      yield { ...shared, cwd, permissionDecision, toolDenialKind: isUnanswered ? 'user-rejected' : undefined };
    }
  }
}
