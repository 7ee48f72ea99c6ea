import { capCommand } from './commands/cap.ts';
import { checksCommand } from './commands/checks.ts';
import { completionCommand } from './commands/completion.ts';
import { diffCommand } from './commands/diff.ts';
import { explainCommand } from './commands/explain.ts';
import { initCommand } from './commands/init.ts';
import { lintCommand } from './commands/lint.ts';
import { reportCommand } from './commands/report.ts';
import { statsCommand } from './commands/stats.ts';
import { testCommand } from './commands/test.ts';
import { run } from './run.ts';

run([
  initCommand,
  lintCommand,
  checksCommand,
  explainCommand,
  testCommand,
  diffCommand,
  reportCommand,
  statsCommand,
  capCommand,
  completionCommand,
]);
