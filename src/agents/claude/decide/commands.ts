// Decides a Bash call. Claude Code splits the line into simple commands. A deny or ask rule on any of them decides the
// line, as does a path deny on a file that one uses. Otherwise the mode, the sandbox or the allow rules may let it run.

import { interpretersNamed } from '../../../catalog/launchers.ts';
import type { Decision } from '../../../model/agent.ts';
import type { Verdict } from '../../../model/verdict.ts';
import type { SimpleCommand } from '../../../shell/split.ts';
import type { Piece, ShellWord } from '../../../shell/word.ts';
import { allows, asks, denies } from '../../shared/decision.ts';
import { settingList, settingValue } from '../settings/index.ts';
import { commandPattern, matchesCommand } from '../settings/rule.ts';
import { isInWorkingFolder, type Runtime, wholeToolRules } from './runtime.ts';
import { approveLine } from './shell/approve.ts';
import {
  denyingRules,
  filesOf,
  isEvaluator,
  isSweepingRemoval,
  type LineFiles,
  programOf,
  writesProtectedPath,
} from './shell/files.ts';
import {
  type CommandLine,
  excerpt,
  HARMLESS_VARIABLES,
  hasQuoteAfterBrace,
  outsideQuotes,
  readLine,
  SENSITIVE_VARIABLE,
} from './shell/line.ts';
import { FIND_ACTION } from './shell/read-only.ts';
import {
  allowingRules,
  HARMLESS_WRAPPERS,
  hasOnlyHarmlessAssignments,
  layersThrough,
  type RuleMatch,
  restrictingRules,
} from './shell/rules.ts';

/** What Claude Code does with a shell command, before `dontAsk` or a classifier replaces a prompt. */
export function decideCommand(runtime: Runtime, command: string): Decision {
  const line = readLine(command, runtime.context.home);
  const files = filesOf(runtime, line);
  const sandboxed = isAllowedBySandbox(runtime, line);
  const restrictions = [
    ...wholeToolMatches(runtime, 'deny'),
    ...restrictingRules(runtime, line, 'deny'),
    ...pathDenies(runtime, line, files),
    ...restrictingRules(runtime, line, 'ask'),
    ...(sandboxed ? [] : wholeToolMatches(runtime, 'ask')),
  ];
  const [first] = restrictions;
  const decision: Decision = first
    ? { verdict: first.rule.verdict, certain: true, ...first }
    : decideUnrestricted(runtime, line, files, sandboxed);
  const matching = new Set<Decision['rule']>([
    ...restrictions.map(({ rule }) => rule),
    ...wholeToolRules(runtime, 'Bash', 'allow'),
    ...line.parts.flatMap((part) => (part.text ? allowingRules(runtime, part) : [])),
  ]);
  return { ...decision, beaten: [...matching].flatMap((rule) => (rule && rule !== decision.rule ? [rule] : [])) };
}

function wholeToolMatches(runtime: Runtime, verdict: Verdict): RuleMatch[] {
  const reason = verdict === 'deny' ? 'a rule denies every command' : 'a rule asks about every command';
  return wholeToolRules(runtime, 'Bash', verdict).map((rule) => ({ rule, reason }));
}

/** A path deny stops `cat .env`. A path rule that asks has no effect on commands. */
function pathDenies(runtime: Runtime, line: CommandLine, { accesses, usesIfCdFails }: LineFiles): RuleMatch[] {
  if (line.opaque) return [];
  return [...accesses, ...usesIfCdFails].flatMap((use) => {
    const does = `${excerpt(use.command.text || line.text)} ${use.access === 'read' ? 'reads' : 'writes'}`;
    const reason = `${does} ${use.word.value}, which a rule denies`;
    return denyingRules(runtime, use).map((rule) => ({ rule, reason }));
  });
}

function decideUnrestricted(runtime: Runtime, line: CommandLine, files: LineFiles, sandboxed: boolean): Decision {
  const removal = files.accesses.find((use) => isSweepingRemoval(runtime, use));
  if (removal && runtime.mode === 'auto')
    return denies(`${excerpt(removal.command.text)} removes so much that auto mode refuses it`);
  if (removal) return asks(`${excerpt(removal.command.text)} removes so much that it asks, whatever is allowed`);
  const caveat = line.opaque ? `, and path rules do not bind a command with ${line.opaque}` : '';
  if (runtime.mode === 'bypassPermissions') return allows(`bypassPermissions mode runs it${caveat}`);
  if (sandboxed)
    return { ...allows('it runs in the sandbox, and autoAllowBashIfSandboxed is on'), isAutoAllowed: true };
  if (mayLeaveBlockedFolders(runtime, line, files))
    return asks('it may reach outside the working folders, which a setting blocks');
  const guarded = line.opaque ? undefined : files.accesses.find((use) => writesProtectedPath(runtime, use));
  if (guarded) return asks(`it writes ${guarded.word.value}, which Claude Code protects`);
  const [everything] = wholeToolRules(runtime, 'Bash', 'allow');
  return everything ? allows(`a rule allows every command${caveat}`, everything) : approveLine(runtime, line, files);
}

/** With reads blocked, a line whose files cannot be told asks too, such as one with inline code. No command's writes are blocked. */
function mayLeaveBlockedFolders(runtime: Runtime, line: CommandLine, { accesses }: LineFiles): boolean {
  if (!runtime.blocksOutside.read) return false;
  const hasInlineCode = (part: SimpleCommand): boolean =>
    interpretersNamed(programOf(part)).some(({ lead, code }) => code && part.words[1]?.value === lead);
  if (line.opaque || line.parts.some(hasInlineCode)) return true;
  return accesses.some(
    ({ access, path }) => access === 'read' && !path.startsWith('/dev/') && !isInWorkingFolder(runtime, path),
  );
}

/** Whether the line needs no rule because it will run inside the sandbox. Auto mode makes no such exception. */
function isAllowedBySandbox({ settings, mode }: Runtime, line: CommandLine): boolean {
  const isOn = (key: string): boolean => settingValue(settings, ['sandbox', key]) === true;
  if (mode === 'auto' || !isOn('enabled') || !isOn('autoAllowBashIfSandboxed')) return false;
  const commands = line.parts.filter(({ words }) => words.length > 0);
  if (syntaxPreventsAutoAllow(line) || line.parts.some(preventsAutoAllow)) return false;
  const excluded = settingList(settings, ['sandbox', 'excludedCommands']).map(commandPattern);
  return !commands.every((command) =>
    layersThrough(command.words, (wrapper) => HARMLESS_WRAPPERS.has(wrapper))
      .map((words) => words.map(({ text }) => text).join(' '))
      .some((text) => excluded.some((pattern) => matchesCommand(pattern, text))),
  );
}

/** Syntax for which `autoAllowBashIfSandboxed` does not apply, such as `{ a; b; }` or a loop that uses its variable. */
function syntaxPreventsAutoAllow({ text, parts, script: { constructs, error } }: CommandLine): boolean {
  if (error || constructs.has('group') || constructs.has('case')) return true;
  if (constructs.has('subshell') && /\([^()]*;/.test(outsideQuotes(text))) return true;
  const computesVariable =
    constructs.has('for') || parts.some(({ assignments }) => assignments.some(({ value }) => !value.literal));
  return computesVariable && parts.some(({ words }) => words.some((word) => hasPiece(word, 'variable')));
}

function hasPiece({ pieces }: ShellWord, wanted: Piece['kind']): boolean {
  return pieces.some(({ kind }) => kind === wanted);
}

/** `autoAllowBashIfSandboxed` does not apply to commands such as `eval` or `find -exec`, so they need a rule. */
function preventsAutoAllow(command: SimpleCommand): boolean {
  const { words, assignments } = command;
  const [program] = words;
  if (!program) return assignments.some(({ name }) => SENSITIVE_VARIABLE.test(name));
  if (!program.literal && hasPiece(program, 'variable')) return true;
  if (programOf(command) === 'find' && words.some((word) => FIND_ACTION.test(word.value) || hasPiece(word, 'glob')))
    return true;
  return isEvaluator(command) || changesEnvironment(command) || hasQuoteAfterBrace(command);
}

function changesEnvironment(command: SimpleCommand): boolean {
  const [program = '', ...rest] = command.words.map(({ value }) => value);
  const names = ['env', 'export'].includes(program) ? rest.flatMap((value) => /^(\w+)=/.exec(value)?.[1] ?? []) : [];
  return !hasOnlyHarmlessAssignments(command) || names.some((name) => !HARMLESS_VARIABLES.has(name));
}
