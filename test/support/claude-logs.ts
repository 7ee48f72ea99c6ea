// Transcripts of the real Claude Code, made by scripts/record-logs/claude.js.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from './repository.ts';

export const CLAUDE_LOGS = join(PROJECT_ROOT, 'fixtures/logs/claude');
export const [OLD, CURRENT] = ['2.0.14', '2.1.358'];

/** What the log can show of a scripted event. */
function shown(version, name, event) {
  if (event.kind !== 'call') return [event];
  const { outcome, call, branch } = event;
  // No decision is written for a call that is interrupted as it runs.
  if (call.bash === 'sleep 9' || (name === 'subagent-interrupted' && call.tool)) return [{ ...event, outcome: 'ran' }];
  if (version === CURRENT) return [event];
  if (outcome === 'allowed' || outcome === 'approved') return [{ ...event, outcome: 'ran' }];
  if (outcome !== 'refused' || name === 'terminal') return [event];
  // A host program words its own refusals, and the old release writes them as it does a tool's failure.
  return [{ ...event, outcome: 'ran' }, ...(call.bash ? [{ kind: 'interruption', branch }] : [])];
}

export function recording(version, name) {
  const folder = join(CLAUDE_LOGS, version, name);
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.jsonl'));
  const truth = JSON.parse(readFileSync(join(folder, 'truth.json'), 'utf8'));
  return {
    version,
    name,
    folder,
    files: files.map((file) => join(folder, file)),
    truth: truth.flatMap((event) => shown(version, name, event)),
  };
}

export const recordings = [OLD, '2.0.76', CURRENT].flatMap((version) =>
  readdirSync(join(CLAUDE_LOGS, version)).map((name) => recording(version, name)),
);
