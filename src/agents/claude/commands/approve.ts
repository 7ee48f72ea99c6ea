import type { Decision } from '../../../core/agent.ts';
import type { SimpleCommand } from '../../../shell/split.ts';
import { rulesFor, type Session } from '../session.ts';
import { checkedWords, hasOptions, programOf } from './file-use.ts';
import { accessObstacle, type LineFiles } from './files.ts';
import type { CommandLine } from './line.ts';
import { FIND_ACTION, isSubstitutingSed, readOnlyStatus } from './read-only.ts';
import { allowingRules, isExactly, layersThrough } from './rules.ts';
import { namesIn } from './variables.ts';

const ACCEPTED_EDITS = namesIn('cp mkdir rm rmdir touch');

/** Builtins that run text as shell code. */
const EVALUATORS = namesIn('eval source . exec trap');

/** A part of a command as reasons show it. */
export function shown(text: string): string {
  const [line = ''] = text.split('\n', 1);
  return `\`${line.slice(0, 80)}${line.length > 80 || line !== text ? '…' : ''}\``;
}

export function asks(reason: string): Decision {
  return { verdict: 'ask', certain: true, reason };
}

export function allows(reason: string, rule?: Decision['rule']): Decision {
  return { verdict: 'allow', certain: true, reason, rule };
}

/** Decides a line that no deny or ask rule binds, and that is not allowed wholesale: every part must pass. */
export function approveLine(session: Session, line: CommandLine, files: LineFiles): Decision {
  const evaluator = line.parts.find((part) => EVALUATORS.has(programOf(part)));
  const opaque = line.opaque ?? (evaluator && shown(programOf(evaluator)));
  if (opaque) {
    const exact = rulesFor(session, 'Bash', 'allow').find((rule) => isExactly(rule, line.text));
    if (exact) return allows('a rule allows exactly this command', exact);
    return asks(`Claude Code does not analyse a command with ${opaque}, so only an exact rule could allow it`);
  }
  if (line.unapprovable) return asks(`a command with ${line.unapprovable} asks even where rules allow its parts`);
  const obstacle = fileObstacle(session, line, files);
  if (obstacle) return asks(obstacle);

  const parts = line.parts.filter(({ words }) => words.length > 0).map((part) => approvePart(session, line, part));
  const weakest = parts.find(({ verdict }) => verdict === 'ask') ?? parts.find(({ certain }) => !certain);
  if (weakest) return weakest;
  const reasons = [...new Set(parts.map(({ reason }) => reason))];
  const reason = reasons.length > 3 ? `all ${parts.length} of its commands are allowed` : reasons.join(', and ');
  return allows(reason || 'it runs no program', parts.find(({ rule }) => rule)?.rule);
}

function fileObstacle(session: Session, line: CommandLine, files: LineFiles): string | undefined {
  const [move, secondMove] = files.moves;
  if (secondMove) return `${shown(secondMove.text)} changes folder a second time`;
  if (move && checkedWords(move).length === 1) return '`cd` leaves the working folders';
  if (move && line.parts.some((part) => programOf(part) === 'git')) {
    return `git asks after ${shown(move.text)}, since another folder could hold other hooks`;
  }
  for (const use of files.accesses) {
    const obstacle = accessObstacle(session, use, files);
    if (obstacle) return `${shown(use.command.text || line.text)} ${obstacle}`;
  }
  const copy = line.parts.find((part) => ['cp', 'mv'].includes(programOf(part)) && hasOptions(part));
  return copy && `${shown(copy.text)} has options, which could change the files that it writes`;
}

function approvePart(session: Session, line: CommandLine, part: SimpleCommand): Decision {
  const name = shown(part.text);
  const rules = allowingRules(session, part);
  const hazard = hazardOf(part);
  const rule = rules.find((candidate) => !hazard || isExactly(candidate, part.text));
  if (rule) return allows(`a rule allows ${name}`, rule);
  if (rules.length > 0) return asks(`${name} ${hazard}, so only an exact rule could allow it`);

  const words = layersThrough(part.words, (wrapper) => wrapper === 'timeout').at(-1) ?? [];
  const status = readOnlyStatus(words);
  const [program = '', ...rest] = words.map(({ value }) => value);
  const isEdit = ACCEPTED_EDITS.has(program) || (program === 'sed' && isSubstitutingSed(rest));
  const isAccepted = session.mode === 'acceptEdits' && isEdit;
  if (status === 'no' && !isAccepted) return asks(`no rule allows ${name}`);
  if (line.ornament) return asks(`no rule allows ${name}, and it needs one in a line that has ${line.ornament}`);
  if (isAccepted) return allows(`acceptEdits mode lets ${name} change files in the working folders`);
  if (status === 'yes') return allows(`${name} only reads`);
  return { ...allows(`${name} runs with no rule if Claude Code counts its options as read-only`), certain: false };
}

/** What a command could do beyond what a rule with a star seems to grant. */
function hazardOf(part: SimpleCommand): string | undefined {
  const words = checkedWords(part);
  const has = (pattern: RegExp): boolean => words.some(({ value }) => pattern.test(value));
  switch (programOf(part)) {
    case 'find':
      if (words.some(({ pieces }) => pieces.some(({ kind }) => kind === 'glob'))) return 'has an unquoted pattern';
      return has(FIND_ACTION) ? 'can run or change things' : undefined;
    case 'awk':
      return has(/\bsystem\s*\(/) ? 'can run other programs' : undefined;
    case 'xargs':
      return ACCEPTED_EDITS.has(words[1]?.value ?? '') ? 'changes files that its input names' : undefined;
    default:
      return undefined;
  }
}
