import { someFiles } from '../../agents/shared/linting.ts';
import { entryOfRule } from '../../model/entry.ts';
import { Session } from '../../model/session.ts';
import { isLooser } from '../../model/verdict.ts';
import { escapePattern, folderPattern } from '../../patterns/path-pattern.ts';
import { filesIn } from '../../repo/listing.ts';
import { type Move, movedPart } from '../../repo/renames.ts';
import { groupBy } from '../../util/collections.ts';
import { foldersAbove, isInside, parentOf } from '../../util/paths.ts';
import { type Check, denyAdvice } from '../project.ts';

/** The same for all the files that went from one folder to another, whether they kept their names or not. */
function foldersOf({ from, to }: Move): string {
  return JSON.stringify(movedPart({ from: parentOf(from), to: parentOf(to) }));
}

/** The highest folder that has these files and no others, or else each file. */
function patternsFor(paths: readonly string[], files: readonly string[]): string[] {
  const folder = foldersAbove(paths[0] ?? '').find(
    (each) => filesIn(files, each).length === paths.length && paths.every((path) => isInside(each, path)),
  );
  return folder ? [folderPattern(folder)] : paths.map(escapePattern);
}

export const liftedDeny: Check = {
  id: 'lifted-deny',
  stage: 'effect',
  needsRepository: true,
  summary: 'a staged move that takes files out from under a deny',
  explanation:
    "A rule names a path, so it does not follow a file. The last commit's rules at the old path are compared with the staged rules at the new one, for edits and reads. Only `--staged` runs it. A warning.",
  exampleMove: ['billing', 'payments'],
  async *run(session, linter, { staged, snapshot, entries }) {
    if (!staged) return;
    const { agent, context } = session;
    const before = await Session.open(agent, staged.before, { ...context, disk: staged.before }, ['project']);
    const lifted = staged.moves.flatMap((move) => {
      if (!isInside(session.folder, move.from) || !isInside(session.folder, move.to)) return [];
      // A file that can be read again is the graver news, and one deny often covers both.
      for (const kind of ['read', 'edit'] as const) {
        const denied = (kind === 'edit' && agent.deniedEdit) || 'deny';
        const { verdict, rule } = before.decide({ kind, target: move.from });
        const now = session.decide({ kind, target: move.to }).verdict;
        if (rule && !isLooser(verdict, denied) && isLooser(now, denied)) return { ...move, kind, rule, now };
      }
      return [];
    });
    for (const group of groupBy(lifted, foldersOf).values()) {
      const worst = group.find(({ kind }) => kind === 'read') ?? group.find(({ now }) => now === 'allow') ?? group[0];
      if (!worst) continue;
      const { from, to, kind, rule, now } = worst;
      const paths = [to, ...group.filter((each) => each !== worst).map((each) => each.to)];
      const advice = denyAdvice(session, linter, kind, patternsFor(paths, snapshot.files));
      const kept = session.settings.rules.find(
        ({ text, verdict, file }) => text === rule.text && verdict === rule.verdict && file.path === rule.file.path,
      );
      const isGraded = entryOfRule(rule, entries)?.origin === 'coverage';
      const remedy = isGraded ? 'run `perms init`, which moves the grades, and stage what it changes' : advice.text;
      yield {
        severity: 'warning',
        // No `rule`, which would limit a deny to one finding however many folders leave it.
        place: kept ?? advice.place,
        message: `moving ${someFiles([from, ...paths.slice(1)])} lifts ${rule.text}: ${agent.title} ${now === 'allow' ? `can ${kind} ${to} with no prompt` : `may ${kind} ${to} once someone approves`}`,
        label: kept ? 'this does not follow the move' : undefined,
        help: `${remedy}. If the deny is meant to go, commit with --no-verify`,
        witness: { kind, target: to },
      };
    }
  },
};
