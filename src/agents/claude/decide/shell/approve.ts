import type { Decision } from '../../../../model/agent.ts';
import type { SimpleCommand } from '../../../../shell/split.ts';
import { acceptsEdits } from '../../settings/mode.ts';
import { type Runtime, rulesFor } from '../runtime.ts';
import {
  accessObstacle,
  checkedWords,
  deniesReads,
  fedAccess,
  hasOptions,
  isEvaluator,
  type LineFiles,
  programOf,
} from './files.ts';
import { allows, asks, type CommandLine, namesIn, shown } from './line.ts';
import { FIND_ACTION, isAcceptedSed, readOnlyStatus } from './read-only.ts';
import { allowingRules, isExactly, layersThrough, matchesAsWritten } from './rules.ts';

const ACCEPTED_EDITS = namesIn('cp mkdir rm rmdir touch');

/** Wrappers that a rule with a star never allows. */
const RUNNERS = namesIn('flock ionice setsid strace watch');

/** Wrappers that leave a read-only command read-only. */
const QUIET_WRAPPERS = namesIn('builtin command noglob timeout');

/** Decides a line that no deny or ask rule binds, and that is not allowed wholesale: every part must pass. */
export function approveLine(runtime: Runtime, line: CommandLine, files: LineFiles): Decision {
  const evaluator = line.parts.find(isEvaluator);
  const opaque = line.opaque ?? (evaluator && shown(programOf(evaluator)));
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
  // A rule for the whole line covers neither a pipeline, nor a list whose only doubtful command writes a file.
  const [doubtful, ...others] = commands.filter((_, index) => parts[index]?.verdict === 'ask');
  const writes = files.accesses.some(({ command, access }) => command === doubtful && access === 'write');
  if (exact && line.script.pipelines.length === 0 && !(writes && others.length === 0)) return exact;
  if (commands.length === 0 && line.parts.length > 1) return asks('no rule allows a list that only sets variables');

  const weakest = parts.find(({ verdict }) => verdict === 'ask') ?? parts.find(({ certain }) => !certain);
  if (weakest) return weakest;
  const reasons = [...new Set(parts.map(({ reason }) => reason))];
  const reason = reasons.length > 3 ? `all ${parts.length} of its commands are allowed` : reasons.join(', and ');
  return allows(reason || 'it runs no program', parts.find(({ rule }) => rule)?.rule);
}

function fileObstacle(runtime: Runtime, line: CommandLine, files: LineFiles): string | undefined {
  const [move, secondMove] = files.moves;
  if (secondMove) return `${shown(secondMove.text)} changes folder a second time`;
  const [, repeated] = line.parts.filter(
    (part) => programOf(part) === 'cd' && !checkedWords(part)[1]?.value.startsWith('/'),
  );
  if (repeated) return `${shown(repeated.text)} is the second relative \`cd\``;
  if (move && checkedWords(move).length === 1) return '`cd` leaves the working folders';
  if (move && line.parts.some((part) => programOf(part) === 'git')) {
    return `git asks after ${shown(move.text)}, since another folder could hold other hooks`;
  }
  for (const use of files.accesses) {
    const obstacle = accessObstacle(runtime, use, files);
    if (obstacle) return `${shown(use.command.text || line.text)} ${obstacle}`;
  }
  const copy = line.parts.find((part) => ['cp', 'mv'].includes(programOf(part)) && hasOptions(part));
  return copy && `${shown(copy.text)} has options, which could change the files that it writes`;
}

function approvePart(runtime: Runtime, line: CommandLine, part: SimpleCommand): Decision {
  const name = shown(part.text);
  const rules = allowingRules(runtime, part);
  const fed = fedAccess(part);
  if (fed === 'write' || (fed === 'read' && deniesReads(runtime))) {
    const own = rules.find((rule) => matchesAsWritten(rule, part.text));
    return own ? allows(`a rule allows ${name}`, own) : asks(`${name} ${fed}s files that only its input names`);
  }
  const hazard = hazardOf(part);
  const rule = rules.find((candidate) => !hazard || isExactly(candidate, part.text));
  if (rule) return allows(`a rule allows ${name}`, rule);
  if (rules.length > 0) return asks(`${name} ${hazard}, so only an exact rule could allow it`);

  const words =
    layersThrough(part.words, (wrapper, [, next]) => QUIET_WRAPPERS.has(wrapper) && !next?.value.startsWith('-')).at(
      -1,
    ) ?? [];
  const status = readOnlyStatus(words);
  const [program = '', ...rest] = words.map(({ value }) => value);
  const isEdit = ACCEPTED_EDITS.has(program) || (program === 'sed' && isAcceptedSed(rest));
  const isAccepted = acceptsEdits(runtime.mode) && isEdit;
  if (status === 'no' && !isAccepted) return asks(`no rule allows ${name}`);
  if (line.ornament) return asks(`no rule allows ${name}, and it needs one in a line that has ${line.ornament}`);
  if (isAccepted) return allows(`${runtime.mode} mode lets ${name} change files in the working folders`);
  if (status === 'yes') return allows(`${name} only reads`);
  return { ...allows(`${name} runs with no rule if Claude Code counts its options as read-only`), certain: false };
}

/** What a command could do beyond what a rule with a star seems to grant. */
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
