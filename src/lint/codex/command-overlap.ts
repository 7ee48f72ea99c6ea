import { type CommandRule, DECISIONS } from '../../agents/codex/settings/command-rule.ts';
import { bash } from '../../model/call.ts';
import { locationOf, type Rule } from '../../model/settings.ts';
import { isLooser } from '../../model/verdict.ts';
import { commandLine } from '../../shell/word.ts';
import { parentOf } from '../../util/paths.ts';
import type { Finding } from '../check.ts';
import { decideLine, matchingRules } from '../command-rules.ts';
import { isGenerated } from '../fix.ts';
import { goesWith, isSamePlace, named } from '../overlap.ts';
import type { Project } from '../project.ts';
import { commandRulesIn, firstLineOf, isAsWritten, MOST_COMMANDS, someCommandsOf } from './command-rules.ts';
import type { CodexSubject } from './config-files.ts';

/** The other rules that match all that this one does. A rule that matches a command matches every longer one. */
function coversOf(subject: CodexSubject, rule: CommandRule): Rule[] {
  const commands = someCommandsOf(rule.pattern);
  if (!isAsWritten(rule) || commands.length > MOST_COMMANDS) return [];
  let covers: Rule[] | undefined;
  for (const words of commands) {
    const matching = new Set(matchingRules(decideLine(subject, commandLine(words))));
    covers = (covers ?? [...matching]).filter((other) => other !== rule && matching.has(other));
    if (!matching.has(rule) || covers.length === 0) return [];
  }
  return (covers ?? []).filter((other) => isAsWritten(other as CommandRule));
}

/** The rules files of one folder load together. */
function loadsWith(rule: Rule, other: Rule): boolean {
  return goesWith(rule, other) || parentOf(rule.file.path) === parentOf(other.file.path);
}

export function* shadowedCodexCommands(project: Project): Generator<Finding> {
  for (const subject of project.codex) {
    for (const rule of commandRulesIn(subject)) {
      const stricter = coversOf(subject, rule).filter((other) => isLooser(rule.verdict, other.verdict));
      const rival = stricter.find((other) => loadsWith(rule, other)) ?? stricter[0];
      if (!rival || isGenerated(project, rule)) continue;
      const isForAll = loadsWith(rule, rival);
      const narrow = `narrow the ${DECISIONS[rival.verdict]} rule`;
      yield {
        agent: 'codex',
        severity: isForAll ? 'warning' : 'info',
        place: rule,
        rule,
        message: `Codex ${rival.verdict === 'deny' ? 'refuses' : 'asks before'} everything that this rule names, because ${named(rival)} beats it`,
        label: 'never decides',
        help: isForAll
          ? `the strictest rule wins, however short: ${narrow} to make an exception, or remove this one`
          : `${narrow} if that is not intended; this one still counts where that file is not loaded`,
        witness: bash(firstLineOf(rule.pattern)),
        meant: isForAll ? [] : undefined,
        // Which of the two rules is the mistake is a guess.
        isRisky: true,
      };
    }
  }
}

export function* redundantCodexCommands(project: Project): Generator<Finding> {
  for (const subject of project.codex) {
    const gone = new Set<Rule>();
    // From the last, so that of two equal rules the first stays.
    for (const rule of commandRulesIn(subject).toReversed()) {
      const rival = coversOf(subject, rule).find(
        (other) =>
          other.verdict === rule.verdict &&
          !gone.has(other) &&
          !isSamePlace(rule, other) &&
          loadsWith(rule, other) &&
          !isGenerated(project, other),
      );
      if (!rival || isGenerated(project, rule)) continue;
      gone.add(rule);
      const losesText = rule.justification !== undefined && rule.justification !== (rival as CommandRule).justification;
      yield {
        agent: 'codex',
        severity: 'info',
        place: rule,
        rule,
        message:
          rival.text === rule.text
            ? `${rule.text} already stands at ${locationOf(rival)}`
            : `${named(rival)} already covers all that ${rule.written ? 'this rule' : rule.text} does`,
        help: losesText ? 'remove it, unless its justification is worth keeping' : 'remove it',
        meant: [],
        isRisky: losesText,
      };
    }
  }
}
