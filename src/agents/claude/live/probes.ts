// The tool call that puts each kind of call to Claude Code, and how to read a verdict from its result.
import { mkdirSync, rmSync } from 'node:fs';
import { isIP } from 'node:net';
import type { Call } from '../../../model/call.ts';
import type { Answer, Stage } from '../../../model/live.ts';
import { parentOf } from '../../../util/paths.ts';
import { type CallResult, CommandGuard, judgeScript, type Probe, unclear } from '../../shared/live/agenda.ts';
import { NOT_MCP, NOT_RUN, parseMcpName } from '../../shared/live/model.ts';
import { contentOf, pathOf, put, scriptThatOpens, writeTargetOf } from '../../shared/live/stage.ts';

export interface ToolUse {
  readonly name: string;
  readonly input: object;
  /** It only prepares for a probe, so a prompt for it is answered with yes. */
  readonly isApproved?: boolean;
}

const NO_TOOL = /No such tool available/;
const DENIED =
  /has been denied|denied by a built-in|denied access|denied by your permission|deny rule|don't ask mode|was blocked|OutsideWorkingDirectories setting|hook error: perms:/i;
const CLASSIFIED = /classifier|auto mode/i;
const FETCH_TRIED = /unable to verify if domain|socket|proxy|ECONN/i;

function judge(outcome: CallResult, hasRun = !outcome.isError): Answer {
  const { output, wasAsked } = outcome;
  if (wasAsked) return { verdict: 'ask' };
  if (hasRun) return { verdict: 'allow' };
  if (NO_TOOL.test(output) || /^Permission to use .* has been denied\.$/s.test(output)) return { verdict: 'deny' };
  if (CLASSIFIED.test(output)) return { unprobed: 'in this mode a real model decides' };
  return DENIED.test(output) ? { verdict: 'deny' } : unclear(outcome);
}

/** The probed file may be the settings themselves, so the edit only adds a line end. */
function changeOf(kind: 'edit' | 'write', file_path: string): ToolUse[] {
  const old_string = new TextDecoder().decode(contentOf(file_path)).replaceAll('\r\n', '\n');
  const content = `${old_string}\n`;
  // Edit turns a notebook down before it looks at the rules.
  const change: ToolUse =
    kind === 'write' || file_path.endsWith('.ipynb')
      ? { name: 'Write', input: { file_path, content } }
      : { name: 'Edit', input: { file_path, old_string, new_string: content } };
  if (old_string !== '') return [{ name: 'Read', input: { file_path }, isApproved: true }, change];
  // Only a file that is not there can be written without being read first.
  rmSync(writeTargetOf(file_path), { force: true });
  return [change];
}

function readOf(file_path: string): ToolUse[] {
  if (!contentOf(file_path)) put(writeTargetOf(file_path), '');
  return [{ name: 'Read', input: { file_path } }];
}

function fetchOf(url: string): ToolUse[] | Answer {
  const host = URL.parse(url)?.hostname ?? '';
  // These may be reached without the proxy.
  if (!host.includes('.') || isIP(host) || /(^|\.)localhost\.?$/.test(host))
    return { unprobed: 'only a host with a public name is probed' };
  return [{ name: 'WebFetch', input: { url, prompt: 'probe' } }];
}

export function commandGuard(): CommandGuard<ToolUse> {
  return new CommandGuard<ToolUse>(
    (command) => ({ name: 'Bash', input: { command } }),
    (output) => output.includes(NOT_RUN) || NO_TOOL.test(output),
  );
}

export function probeOf(call: Call, stage: Stage, guard: CommandGuard<ToolUse>): Probe<ToolUse> {
  const { kind, target } = call;
  const path = pathOf(call, stage);
  switch (kind) {
    case 'edit':
    case 'write':
      return { path, start: () => changeOf(kind, path), judge };
    case 'read':
      // Reading an empty image or notebook fails only after it was permitted, so that error means allow.
      return {
        path,
        start: () => readOf(path),
        judge: (outcome) => judge(outcome, !outcome.isError || /file is empty|not valid JSON/i.test(outcome.output)),
      };
    case 'script':
      return {
        path,
        start() {
          mkdirSync(parentOf(writeTargetOf(path)), { recursive: true });
          return [{ name: 'Bash', input: { command: scriptThatOpens(path, 'write') }, isApproved: true }];
        },
        judge: judgeScript,
      };
    case 'bash':
      return {
        start: () => guard.pass(target),
        judge: (outcome) => judge(outcome, outcome.output.includes(NOT_RUN)),
      };
    case 'fetch':
      return {
        start: () => fetchOf(target),
        judge: (outcome) => judge(outcome, !DENIED.test(outcome.output) && FETCH_TRIED.test(outcome.output)),
      };
    case 'tool':
      return { start: () => (parseMcpName(target) ? [{ name: target, input: {} }] : { unprobed: NOT_MCP }), judge };
  }
}
