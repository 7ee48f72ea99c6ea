// What `perms init --managed` prints.

import { titleOf } from '../../../agents/index.ts';
import { lossSentence } from '../../../agents/shared/compile.ts';
import { count } from '../../../util/words.ts';
import { changeSentence, renderDiffs } from '../../shared/change-text.ts';
import { lineWidth, paint, wrap } from '../../shared/terminal.ts';
import type { ManagedResult } from '../managed.ts';

export function renderManaged({ changes, dryRun, files }: ManagedResult): string[] {
  const indented = (text: string): string[] => wrap(text, lineWidth() - 2).map((line) => `  ${line}`);
  return [
    ...renderDiffs(changes),
    ...wrap(changeSentence(changes, dryRun), lineWidth()),
    ...files.flatMap(({ agent, path, installIn, rules, losses }) => [
      '',
      paint('bold', titleOf(agent)),
      ...indented(`${path} has ${count(rules, 'rule')}. To put them in force, copy it to ${installIn}/.`),
      ...losses.flatMap((loss) => indented(lossSentence(loss))),
    ]),
    ...(files.length > 0
      ? ['', 'A scope, deploy files, task scripts and MCP servers differ by repository, and need `perms init` there.']
      : []),
  ];
}
