// Decides whether the allow rules and Claude Code's own list of read-only commands let a whole line run.

import type { Decision } from '../../../../model/agent.ts';
import type { SimpleCommand } from '../../../../shell/split.ts';
import type { ShellWord } from '../../../../shell/word.ts';
import { allows, asks, mayAllow } from '../../../shared/decision.ts';
import { isSandboxOn } from '../../settings/index.ts';
import { acceptsEdits } from '../../settings/mode.ts';
import { type Runtime, rulesFor } from '../runtime.ts';
import {
  accessObstacle,
  checkedWords,
  deniesReads,
  hasOptions,
  isEvaluator,
  type LineFiles,
  programOf,
  xargsAccess,
} from './files.ts';
import { type CommandLine, excerpt, namesIn } from './line.ts';
import { FIND_ACTION, isAcceptedSed, readOnlyStatus } from './read-only.ts';
import { allowingRules, isExactly, layersThrough, matchesAsWritten } from './rules.ts';

/** These need no rule in a mode that accepts edits. */
const ACCEPTED_EDITS = namesIn('cp mkdir rm rmdir touch');

/** Wrappers that a rule with a star never allows. */
const RUNNERS = namesIn('flock ionice setsid strace watch');

/** Wrappers that leave a read-only command read-only. */
const READ_ONLY_WRAPPERS = namesIn('builtin command noglob timeout');

/** For a line that no deny or ask rule matches, and that no bare `Bash` rule allows. Every part must be allowed. */
export function approveLine(runtime: Runtime, line: CommandLine, files: LineFiles): Decision {
  const evaluator = line.parts.find(isEvaluator);
  const opaque = line.opaque ?? (evaluator && excerpt(programOf(evaluator)));
  const exactRule = rulesFor(runtime, 'Bash', 'allow').find((rule) => isExactly(rule, line.text));
  const exact = exactRule && allows('a rule allows exactly this command', exactRule);
  if (opaque) {
    return exact ?? asks(`Claude Code does not analyse a command with ${opaque}, so only an exact rule could allow it`);
  }
  if (line.unapprovable) return asks(`a command with ${line.unapprovable} asks even where rules allow its parts`);
  const obstacle = fileObstacle(runtime, line, files);
  if (obstacle) return asks(obstacle);

  if (line.needsExactRule) return exact ?? asks(`only an exact rule could allow a command with ${line.needsExactRule}`);

  const commands = line.parts.filter(({ words }) => words.length > 0);
  const parts = commands.map((part) => approvePart(runtime, line, part));
  // An exact rule for the whole line does not allow a pipeline, nor a list whose only unallowed command writes a file.
  const [asking, ...others] = commands.filter((_, index) => parts[index]?.verdict === 'ask');
  const writes = files.accesses.some(({ command, access }) => command === asking && access === 'write');
  if (exact && line.script.pipelines.length === 0 && !(writes && others.length === 0)) return exact;
  if (commands.length === 0 && line.parts.length > 1) return asks('no rule allows a list that only sets variables');

  const unapproved = parts.find(({ verdict }) => verdict === 'ask') ?? parts.find(({ certain }) => !certain);
  if (unapproved) return unapproved;
  const reasons = [...new Set(parts.map(({ reason }) => reason))];
  const reason = reasons.length > 3 ? `all ${parts.length} of its commands are allowed` : reasons.join(', and ');
  return allows(reason || 'it runs no program', parts.find(({ rule }) => rule)?.rule);
}

/** Why the line asks because of its files or its `cd`, whatever the command rules allow. */
function fileObstacle(runtime: Runtime, line: CommandLine, files: LineFiles): string | undefined {
  const [cd, secondCd] = files.cds;
  if (secondCd) return `${excerpt(secondCd.text)} changes folder a second time`;
  const [, secondPush] = line.parts.filter((part) => /^(pushd|popd)$/.test(programOf(part)));
  if (secondPush) return `${excerpt(secondPush.text)} changes folder a second time`;
  const [, repeated] = line.parts.filter(
    (part) => programOf(part) === 'cd' && !checkedWords(part)[1]?.value.startsWith('/'),
  );
  if (repeated) return `${excerpt(repeated.text)} is the second relative \`cd\``;
  if (cd && checkedWords(cd).length === 1) return '`cd` leaves the working folders';
  if (cd && line.parts.some((part) => programOf(part) === 'git')) {
    return `git asks after ${excerpt(cd.text)}, since another folder could hold other hooks`;
  }
  for (const use of files.accesses) {
    const obstacle = accessObstacle(runtime, use, files);
    if (obstacle) return `${excerpt(use.command.text || line.text)} ${obstacle}`;
  }
  const copy = line.parts.find((part) => ['cp', 'mv'].includes(programOf(part)) && hasOptions(part));
  return copy && `${excerpt(copy.text)} has options, which could change the files that it writes`;
}

function approvePart(runtime: Runtime, line: CommandLine, part: SimpleCommand): Decision {
  const name = excerpt(part.text);
  const rules = allowingRules(runtime, part);
  const viaXargs = xargsAccess(part);
  if (viaXargs === 'write' || (viaXargs === 'read' && deniesReads(runtime))) {
    const own = rules.find((rule) => matchesAsWritten(rule, part.text));
    return own ? allows(`a rule allows ${name}`, own) : asks(`${name} ${viaXargs}s files that only its input names`);
  }
  const hazard = hazardOf(part);
  const rule = rules.find((candidate) => !hazard || isExactly(candidate, part.text));
  if (rule) return allows(`a rule allows ${name}`, rule);
  if (rules.length > 0) return asks(`${name} ${hazard}, so only an exact rule could allow it`);

  const keepsReadOnly = (wrapper: string, [, next]: readonly ShellWord[]): boolean =>
    READ_ONLY_WRAPPERS.has(wrapper) && !next?.value.startsWith('-');
  const words = layersThrough(part.words, keepsReadOnly).at(-1) ?? [];
  const status = readOnlyStatus(words);
  const [program = '', ...rest] = words.map(({ value }) => value);
  const isEdit = ACCEPTED_EDITS.has(program) || (program === 'sed' && isAcceptedSed(rest));
  const isAccepted = acceptsEdits(runtime.mode) && isEdit;
  if (status === 'no' && !isAccepted) return asks(`no rule allows ${name}`);
  // With the sandbox on, a read-only command may use a known variable, as in `echo "$HOME"`.
  const hasSandbox = isSandboxOn(runtime.settings);
  const isExcused = hasSandbox && status === 'yes' && line.extraSyntax === 'a variable';
  if (line.extraSyntax && !isExcused)
    return asks(`no rule allows ${name}, and it needs one in a line that has ${line.extraSyntax}`);
  if (isAccepted) return allows(`${runtime.mode} mode lets ${name} change files in the working folders`);
  if (status === 'yes') return allows(`${name} only reads`);
  return mayAllow(`${name} runs with no rule if Claude Code counts its options as read-only`);
}

/** Why a rule with a star does not allow this command. `Bash(find *)` does not allow `find . -delete`. */
function hazardOf(part: SimpleCommand): string | undefined {
  const words = checkedWords(part);
  const has = (pattern: RegExp): boolean => words.some(({ value }) => pattern.test(value));
  if (RUNNERS.has(programOf(part))) return 'runs another command';
  switch (programOf(part)) {
    case 'find':
      if (words.some(({ pieces }) => pieces.some(({ kind }) => kind === 'glob'))) return 'has an unquoted pattern';
      return has(FIND_ACTION) ? 'can run or change things' : undefined;
    case 'export':
      return words.every(({ literal }) => literal) ? undefined : 'sets a value that is known only when it runs';
    case 'jq':
      return has(/^(-f|-L|--from-file|--rawfile|--slurpfile)$|\bsystem\s*\(/)
        ? 'can load other code or files'
        : undefined;
    case 'awk':
      return has(/\bsystem\s*\(/) ? 'can run other programs' : undefined;
    default:
      return undefined;
  }
}
