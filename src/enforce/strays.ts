// The end of a turn: which changed files lie outside the scope, and what the agent is told about them.
import { commandsRunBy } from '../policy/command-line.ts';
import { decide } from '../policy/decide.ts';
import { commandLine } from '../shell/word.ts';
import { relativeInside, resolvePath } from '../util/paths.ts';
import { count, sample } from '../util/words.ts';
import type { Court } from './judge.ts';
import type { ChangedPath } from './turn.ts';

export interface Stray extends ChangedPath {
  readonly evidence: string;
}

const MOST_NAMED = 20;

export function straysAmong({ policyFor }: Court, changed: readonly ChangedPath[]): Stray[] {
  const policy = policyFor(changed.map(({ path }) => path.normalize()));
  return changed.flatMap((file) => {
    const decision = decide(policy, { kind: 'edit', target: file.path.normalize() });
    // The tests write the coverage report.
    if (!decision || decision.verdict === 'allow' || 'isOutput' in decision) return [];
    return { ...file, evidence: decision.reason.evidence };
  });
}

export function strayList(strays: readonly Stray[]): string {
  const names = strays.map(({ path, evidence }) => `${path} (${evidence})`);
  return `${count(strays.length, 'file')} changed outside the scope: ${sample(names, MOST_NAMED)}.`;
}

/** A stash needs no approval, and loses nothing if a change turns out to be a person's. */
export function undoRequest(strays: readonly Stray[]): string {
  const paths = (was: Stray['was']): string[] => strays.filter((each) => each.was === was).map(({ path }) => path);
  const [clean, dirty, committed] = [paths('clean'), paths('dirty'), paths('committed')];
  const stash = commandLine(['git', 'stash', 'push', '-u', '--', ...clean.slice(0, 5 * MOST_NAMED)]);
  return [
    strayList(strays),
    clean.length > 0 && `Undo that with \`${stash}\`, from the repository's root.`,
    committed.length > 0 && `You committed ${sample(committed)}: revert that.`,
    dirty.length > 0 &&
      `${sample(dirty)} had changes before you began, so do not discard it: undo only your own, or say what they were.`,
    'If a person made a change, leave it and say so.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** Whether a line does nothing but restore or remove files that the agent was sent back to undo. */
export function onlyUndoes({ root, cwd }: Court, line: string, strays: readonly string[]): boolean {
  const { commands, isUnreadable } = commandsRunBy(line, { folder: cwd });
  return (
    !isUnreadable &&
    commands.every(({ argv, redirects }) => {
      const start = /^(git checkout( HEAD)? --|git restore( --)?|rm( -f)?( --)?) /.exec(argv.join(' '))?.[1];
      const paths = argv.slice(start?.split(' ').length).map((word) => relativeInside(root, resolvePath(cwd, word)));
      return start !== undefined && redirects.length === 0 && paths.every((path) => strays.includes(path ?? ''));
    })
  );
}
