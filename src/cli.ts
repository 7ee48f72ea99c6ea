// The commands of `perms`. bin/perms.js calls `main`.

import { capCommand } from './commands/cap/command.ts';
import { checksCommand } from './commands/checks/command.ts';
import { completionCommand } from './commands/completion/command.ts';
import { diffCommand } from './commands/diff/command.ts';
import { doctorCommand } from './commands/doctor/command.ts';
import { enforceCommand } from './commands/enforce/command.ts';
import { explainCommand } from './commands/explain/command.ts';
import { initCommand } from './commands/init/command.ts';
import { lintCommand } from './commands/lint/command.ts';
import { reportCommand } from './commands/report/command.ts';
import { runCommand } from './commands/shared/run.ts';
import { statsCommand } from './commands/stats/command.ts';
import { testCommand } from './commands/test/command.ts';

const COMMANDS = [
  initCommand,
  lintCommand,
  checksCommand,
  explainCommand,
  testCommand,
  diffCommand,
  reportCommand,
  statsCommand,
  doctorCommand,
  capCommand,
  enforceCommand,
  completionCommand,
];

export function main(): Promise<void> {
  return runCommand(COMMANDS);
}
