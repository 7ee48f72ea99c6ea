// Answers each of an agent's hook events.
import { mkdirSync } from 'node:fs';
import { type Call, isPathKind } from '../model/call.ts';
import type { HookDialect, HookEvent } from '../model/hook.ts';
import { isRecord } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { parentOf, relativeInside } from '../util/paths.ts';
import { spentBudget } from './budget.ts';
import { answerFor, type Court, judge, type Ruling } from './judge.ts';
import type { Run } from './run.ts';
import { onlyUndoes, strayList, straysAmong, undoRequest } from './strays.ts';
import { touchedByTool } from './touched.ts';

export interface Hearing {
  readonly event: HookEvent;
  readonly dialect: HookDialect;
  readonly court: Court;
  readonly run: Run;
}

/** What the hook prints. Undefined leaves the call to the static rules and the mode. */
export type Answer = object | undefined;

// Loaded on demand, since most events need no git.
const turns = (): Promise<typeof import('./turn.ts')> => import('./turn.ts');

export function verdictAnswer(permissionDecision: string, reason: string): object {
  return {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision,
      permissionDecisionReason: `perms: ${reason}`,
    },
  };
}

function context(hookEventName: string, text: string): object {
  return { hookSpecificOutput: { hookEventName, additionalContext: `perms: ${text}` } };
}

function sentences({ verdict, reason, remedy }: Ruling): string {
  if (verdict === 'allow') return `${reason}.`;
  return `${reason}. ${verdict === 'ask' ? 'If nobody approves, do' : 'Do'} not work around this${remedy ? `: ${remedy}` : ''}.`;
}

function callsOf({ tool_name: tool, tool_input: input }: HookEvent, dialect: HookDialect): Call[] {
  if (typeof tool !== 'string') throw new PermsError('the event names no tool');
  return dialect.callsOf(tool, isRecord(input) ? input : {});
}

/** Identifies a call across its events, some of which have no id. It holds none of a command's text. */
function keyOf(calls: readonly Call[]): string {
  let hash = 0;
  for (const char of calls.map(({ target }) => target.trim()).join('\0'))
    hash = (Math.imul(hash, 31) + char.charCodeAt(0)) | 0;
  return String(hash);
}

function idOf({ tool_use_id: id, agent_id: agent }: HookEvent): string {
  return typeof id === 'string' ? `${agent ?? ''} ${id}` : `${process.pid} ${Date.now()}`;
}

function spentLine({ event, dialect, court, run }: Hearing, id?: string): string | undefined {
  const { budget } = court.policyFor([]);
  const spent = budget && spentBudget(run, budget, event, dialect, id);
  return (
    spent &&
    `this run's budget of ${spent} is spent, so it stops here. A person can start a new run, or raise "budget" in .perms/config.jsonc.`
  );
}

function stopping({ canStop }: HookDialect, line: string): object {
  return canStop ? { continue: false, stopReason: `perms: ${line}` } : {};
}

async function beforeTool(hearing: Hearing): Promise<Answer> {
  const { event, dialect, court, run } = hearing;
  if (!run.has('turn')) await (await turns()).beginTurn(run);
  const id = idOf(event);
  const spent = spentLine(hearing, id);
  // Without the deny, the call would still run.
  if (spent) return { ...stopping(dialect, spent), ...verdictAnswer('deny', spent) };
  const calls = callsOf(event, dialect);
  const ruling = judge(court, calls);
  if (!ruling) return undefined;
  const sentBack = run.load<string[]>('sent-back');
  if (sentBack && calls[0]?.kind === 'bash' && onlyUndoes(court, calls[0].target, sentBack)) return undefined;
  const answer = answerFor(
    ruling,
    dialect,
    typeof event.permission_mode === 'string' ? event.permission_mode : undefined,
  );
  if (answer === 'leave') return context('PreToolUse', sentences(ruling));
  if (answer === 'allow' && dialect.allowsAt !== 'PreToolUse') return undefined;
  if (answer === 'ask') run.note('asked', keyOf(calls), Date.now());
  if (answer === 'deny') run.note('refusal', id);
  const isUnaskable = answer === 'deny' && ruling.verdict === 'ask';
  return verdictAnswer(
    answer,
    sentences(
      isUnaskable ? { ...ruling, verdict: answer, reason: `${ruling.reason}, which cannot be asked for here` } : ruling,
    ),
  );
}

function atPrompt(hearing: Hearing): Answer {
  const { event, dialect, court, run } = hearing;
  const calls = callsOf(event, dialect);
  const ruling = judge(court, calls);
  const answer = (decision: object): object => ({
    hookSpecificOutput: { hookEventName: 'PermissionRequest', decision },
  });
  if (ruling?.verdict === 'deny') return answer({ behavior: 'deny', message: `perms: ${sentences(ruling)}` });
  if (ruling?.verdict !== 'allow' || dialect.allowsAt !== 'PermissionRequest') {
    run.note('asked', keyOf(calls), Date.now());
    return undefined;
  }
  const spent = spentLine(hearing);
  if (spent) return answer({ behavior: 'deny', message: `perms: ${spent}` });
  // The sandbox grants a file only in a folder that exists.
  for (const call of calls.filter(({ kind }) => kind === 'write'))
    mkdirSync(parentOf(court.realPath(touchedByTool(court, call).path)), { recursive: true });
  return answer({ behavior: 'allow' });
}

async function afterTool({ event, dialect, court, run }: Hearing): Promise<Answer> {
  const calls = callsOf(event, dialect);
  const key = keyOf(calls);
  const [, , time] = run.notes('asked').findLast(([, each]) => each === key) ?? [];
  if (typeof time !== 'number') return undefined;
  // A yes counts once.
  run.note('asked', key);
  const edited = calls.every(({ kind }) => isPathKind(kind))
    ? calls.flatMap((call) => relativeInside(court.root, court.realPath(touchedByTool(court, call).path)) ?? [])
    : undefined;
  await (await turns()).keepChangesSince(run, time, edited);
  return undefined;
}

/** A static deny refuses an edit before the hook sees it, and says only that settings are the cause. */
function afterBatch(hearing: Hearing): Answer {
  const { event, dialect, court, run } = hearing;
  const reasons = (dialect.refusedIn?.(event) ?? []).flatMap((use) => {
    const id = idOf({ ...use, agent_id: event.agent_id });
    const isExplained = run.notes('refusal').some(([, each]) => each === id);
    run.note('call', id);
    run.note('refusal', id);
    const ruling = isExplained ? undefined : judge(court, callsOf(use, dialect));
    return ruling?.verdict === 'deny' ? sentences(ruling) : [];
  });
  const spent = spentLine(hearing);
  // A headless run does not print the `stopReason`, and would seem to have finished its task.
  if (spent) return { ...stopping(dialect, spent), systemMessage: `perms: ${spent}` };
  return reasons.length > 0 ? context('PostToolBatch', reasons.join(' ')) : undefined;
}

async function atStop(hearing: Hearing): Promise<Answer> {
  const { event, court, run } = hearing;
  run.save('stopped', run.policyStamp());
  const strays = straysAmong(court, await (await turns()).changedInTurn(run));
  if (strays.length === 0) return undefined;
  if (event.stop_hook_active === true || run.has('sent-back') || spentLine(hearing))
    return { systemMessage: `perms: ${strayList(strays)}` };
  run.forget('stopped');
  run.save(
    'sent-back',
    strays.flatMap(({ path, was }) => (was === 'clean' ? path : [])),
  );
  return { decision: 'block', reason: `perms: ${undoRequest(strays)}` };
}

async function atStart({ event, run }: Hearing): Promise<Answer> {
  if (event.hook_event_name === 'SessionStart' && run.has('turn')) return undefined;
  run.forget('sent-back');
  run.tidy();
  await (await turns()).beginTurn(run);
  return undefined;
}

export const HANDLERS: ReadonlyMap<unknown, (hearing: Hearing) => Answer | Promise<Answer>> = new Map(
  Object.entries({
    SessionStart: atStart,
    UserPromptSubmit: atStart,
    PreToolUse: beforeTool,
    PermissionRequest: atPrompt,
    PostToolUse: afterTool,
    PostToolBatch: afterBatch,
    Stop: atStop,
  }),
);
