import type { Call, PathKind } from '../../../model/call.ts';
import type { ComparisonBuilder } from '../../../model/comparison.ts';
import { VERDICTS, type Verdict } from '../../../model/verdict.ts';
import { type Automaton, pathAutomaton } from '../../../patterns/automaton.ts';
import { examplePath } from '../../../patterns/glob.ts';
import { patternGlob } from '../../../patterns/path-pattern.ts';
import { GAVE_UP, type RegionSearch, regions } from '../../../patterns/regions.ts';
import { foldCase, STAR } from '../../../patterns/wildcard.ts';
import { cachedFor } from '../../../util/collections.ts';
import { isInside, relativeInside } from '../../../util/paths.ts';
import { userFolder } from '../locations.ts';
import { ruleSpelling } from '../paths/anchor.ts';
import type { PathTool } from '../paths/match.ts';
import { isProtected, PROTECTED_PATTERNS } from '../paths/protected.ts';
import type { ClaudeRule } from '../rule.ts';
import type { Session } from '../session.ts';
import { narrowedTo } from './narrow.ts';
import { reachesOf, under } from './reaches.ts';
import { commandsOn, mayDifferInShell, type ShellAccess } from './shell-paths.ts';
import { type Change, changesBetween, isPlainlyMasked, type Side, shapesOf, sideOf, splitFor } from './sides.ts';

type ToolAccess = 'edit' | 'read';
type Access = ToolAccess | ShellAccess;
const KINDS: Record<ToolAccess, readonly PathKind[]> = { edit: ['edit', 'write'], read: ['read'] };

/** An unreadable file cannot be edited, and an editable one can be read. */
const TOOLS: Record<Access, Record<Verdict, readonly PathTool[]>> = {
  edit: { allow: ['Edit'], ask: ['Edit'], deny: ['Edit', 'Read'] },
  read: { allow: ['Read', 'Edit'], ask: ['Read'], deny: ['Read'] },
  'shell-write': { allow: ['Edit'], ask: [], deny: ['Edit'] },
  'shell-read': { allow: ['Read'], ask: [], deny: ['Read'] },
};

function isShell(access: Access): access is ShellAccess {
  return access === 'shell-write' || access === 'shell-read';
}

const insideWorkingFolders = cachedFor(({ workingFolders }: Session): Automaton[] =>
  workingFolders.map((folder) => pathAutomaton(under(ruleSpelling(folder), { steps: [[STAR]] }))),
);

const protectedShapes = cachedFor((patterns: readonly string[]) =>
  patterns.map((pattern) => pathAutomaton(patternGlob(pattern))),
);

/** Shapes mind no letter case, but anchors and working folders do: to them, such a path lies elsewhere. */
function miscasesFolder({ context, workingFolders }: Session, path: string): boolean {
  return [context.home, userFolder(context), ...workingFolders].some(
    (folder) => !isInside(folder, path) && isInside(foldCase(folder), foldCase(path)),
  );
}

/** Without `changed`, something other than a path rule has changed, so a difference may lie on any path. */
export function comparePaths(
  found: ComparisonBuilder,
  sessions: readonly [Session, Session],
  changed: readonly ClaudeRule[] | undefined,
): void {
  const everywhere = changed === undefined;
  const near = changed ? narrowedTo(changed, sessions) : sessions;
  const { root, cwd } = sessions[0].context;
  const drive = root.charAt(1) === ':';
  const pathOf = (example: string): string =>
    drive ? example.replace(/^(\w)\//, (_, letter: string) => `${letter.toUpperCase()}:/`) : `/${example}`;
  const isMiscased = ({ reach: { glob } }: Change): boolean =>
    glob !== undefined && miscasesFolder(sessions[0], pathOf(examplePath(glob)));
  const callsAt = (access: Access, example: string): Call[] => {
    const path = pathOf(example);
    if (isShell(access)) return commandsOn(sessions[0], access, path);
    return KINDS[access].map((kind) => ({ kind, target: relativeInside(root, path) || path }));
  };

  for (const access of ['edit', 'read', 'shell-write', 'shell-read'] as const) {
    if (changed?.every(({ tool, verdict }) => !TOOLS[access][verdict].includes(tool as PathTool))) continue;
    const [before, after] = near.map((session) =>
      sideOf((verdict) => reachesOf(session, TOOLS[access][verdict], verdict)),
    ) as [Side, Side];
    const writes = access === 'edit' || access === 'shell-write';
    // Reading inside the working folders needs no allow.
    const isNeedless = (change: Change): boolean =>
      !writes &&
      !everywhere &&
      change.verdict === 'allow' &&
      isPlainlyMasked({ ...change, masked: insideWorkingFolders(sessions[0]) });
    const changes = changesBetween(before, after).filter(
      (change) => !(isPlainlyMasked(change) || isNeedless(change)) || isMiscased(change),
    );
    if (changes.length === 0 && !everywhere) continue;
    const folders = sessions.map(insideWorkingFolders);
    const irregular = [before, after]
      .flatMap((side) => VERDICTS.flatMap((verdict) => side[verdict]))
      .find(({ shapes }) => !shapes);

    function inquire(
      rule: ClaudeRule | undefined,
      direction: 'looser' | 'stricter',
      first: string[],
      search?: Omit<RegionSearch, 'of'>,
    ): void {
      let isEmpty = search !== undefined;
      const tried: Call[] = [];
      function* callsFor(example: string): Generator<Call> {
        const here = callsAt(access, example);
        tried.push(...here);
        yield* here;
      }
      function* calls(): Generator<Call | typeof GAVE_UP> {
        for (const example of first) yield* callsFor(example);
        for (const example of search ? regions({ ...search, of: 'paths' }) : []) {
          isEmpty = false;
          if (example === GAVE_UP) yield example;
          else yield* callsFor(example);
          // A protected path stands for no other, so look again away from those.
          if (search && example !== GAVE_UP && writes && isProtected(`/${example}`)) {
            for (const other of regions({
              ...search,
              of: 'paths',
              avoid: [...search.avoid, ...protectedShapes(PROTECTED_PATTERNS)],
            })) {
              yield* other === GAVE_UP ? [other] : callsFor(other);
            }
          }
        }
      }
      const gap = (): string | undefined => {
        if (isEmpty) return undefined;
        if (isShell(access) && mayDifferInShell(sessions, tried, direction)) {
          return `${rule?.text ?? 'the change'} also bears on the files that shell commands use`;
        }
        return irregular && `${irregular.rule.text} has escapes or brackets that cannot be reasoned about`;
      };
      found.inquire({ rule, direction, calls: calls(), gap });
    }

    for (const change of changes) {
      const { rule, shapes, glob } = change.reach;
      if (isShell(access) && found.has(rule, change.direction)) continue;
      const example = glob && examplePath(glob);
      const first = example === undefined ? [] : rule.content?.endsWith('/**') ? [`${example}/x`, example] : [example];
      const search = shapes && { within: shapes, avoid: change.masked, split: [...splitFor(change), ...folders] };
      inquire(rule, change.direction, first, search);
    }

    if (!everywhere) continue;
    const start = ruleSpelling(cwd).slice(1);
    const first = [
      `${start}/x`,
      ...PROTECTED_PATTERNS.map((pattern) => `${start}/${examplePath(patternGlob(pattern))}`),
    ];
    for (const [direction, looserSide] of [
      ['looser', after],
      ['stricter', before],
    ] as const) {
      if (isShell(access) && found.has(undefined, direction)) continue;
      const sets = [before, after].flatMap((side) => [side.allow, side.ask]).map(shapesOf);
      inquire(undefined, direction, first, {
        within: [],
        avoid: shapesOf(looserSide.deny),
        split: [...sets, ...folders],
      });
    }
  }
}
