// What the checks on Codex's command rules share.
import {
  type CommandRule,
  commandsOf,
  isCommandRule,
  type Prefix,
  type RulesFile,
} from '../../agents/codex/settings/command-rule.ts';
import type { Decision } from '../../model/agent.ts';
import { commandLine } from '../../shell/word.ts';
import { cachedFor } from '../../util/collections.ts';
import type { CodexSubject } from './config-files.ts';

/** Past this, a pattern's choices are not all tried. */
export const MOST_COMMANDS = 256;

export function commandRulesIn(subject: CodexSubject): CommandRule[] {
  return subject.rules.filter(isCommandRule);
}

export function rulesFilesIn({ settings, files }: CodexSubject): RulesFile[] {
  return settings.ruleFiles.filter((file) => files.includes(file));
}

/** The command that a pattern's first choices spell. */
export function firstLineOf(pattern: Prefix): string {
  return commandLine(pattern.map(([word = '']) => word));
}

/** The shortest commands that a pattern matches. */
export function someCommandsOf(pattern: Prefix): string[][] {
  const commands: string[][] = [];
  for (const words of commandsOf(pattern)) if (commands.push(words) > MOST_COMMANDS) break;
  return commands;
}

const writtenIn = cachedFor((file: RulesFile) => new Set(file.rules));

/** False where an earlier check has put what was meant in the rule's place. */
export function isAsWritten(rule: CommandRule): boolean {
  return writtenIn(rule.file as RulesFile).has(rule);
}

/** It surely runs with no prompt, and can reach other machines. */
export function runsFreely({ verdict, certain, isConfined }: Decision): boolean {
  return verdict === 'allow' && certain && !isConfined;
}
