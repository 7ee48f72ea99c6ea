// Path rules bind shell commands in their own way: an ask never does, and Read and Edit rules do not stand in for
// each other. So a rule that changes nothing for the file tools can still change what a command may do.
import type { Call } from '../../../model/call.ts';
import { type Direction, directionOf } from '../../../model/comparison.ts';
import { shellQuote } from '../../../shell/word.ts';
import { cachedFor } from '../../../util/collections.ts';
import { relativeInside } from '../../../util/paths.ts';
import { decideCommand } from '../commands/decide.ts';
import type { Session } from '../session.ts';

export type ShellAccess = 'shell-write' | 'shell-read';

/** The first of each list needs no command rule, so the path rules alone decide it. */
const USES: Record<ShellAccess, readonly string[]> = {
  'shell-write': ['echo x >', 'touch', 'x >'],
  'shell-read': ['cat', 'head', 'x <'],
};

export function commandsOn({ context }: Session, access: ShellAccess, path: string): Call[] {
  const relative = relativeInside(context.cwd, path);
  const word = shellQuote(relative && !relative.startsWith('-') ? relative : path);
  return USES[access].map((use) => ({ kind: 'bash', target: `${use} ${word}` }));
}

/** Command patterns and the sandbox may cover the commands that are tried here, and yet not every command. */
const uncovered = cachedFor((session: Session): Session => {
  const rules = session.settings.rules.filter(({ tool, content }) => tool !== 'Bash' || content === undefined);
  return { ...session, settings: { files: [], rules } };
});

export function mayDifferInShell(
  sessions: readonly [Session, Session],
  commands: readonly Call[],
  direction: Direction,
): boolean {
  const [before, after] = [uncovered(sessions[0]), uncovered(sessions[1])];
  return commands.some(
    ({ target }) =>
      directionOf({ before: decideCommand(before, target), after: decideCommand(after, target) }) === direction,
  );
}
