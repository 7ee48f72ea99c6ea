// Searches for a path that two sets of `Edit(…)` and `Read(…)` rules decide differently, for the file tools and for
// shell commands. The two need separate searches: commands ignore a path rule that asks, and for them an Edit rule does
// not imply a Read rule, nor the reverse.

import type { Context } from '../../../model/agent.ts';
import type { Call, PathKind } from '../../../model/call.ts';
import { type ComparisonBuilder, type Direction, directionOf } from '../../../model/comparison.ts';
import { VERDICTS, type Verdict } from '../../../model/verdict.ts';
import { type Automaton, pathAutomaton } from '../../../patterns/automaton.ts';
import { examplePath } from '../../../patterns/glob.ts';
import { indexByOverlap } from '../../../patterns/indexes.ts';
import { patternGlob } from '../../../patterns/path-pattern.ts';
import { GAVE_UP, type RegionSearch, regions } from '../../../patterns/regions.ts';
import { foldCase, STAR } from '../../../patterns/wildcard.ts';
import { shellQuote } from '../../../shell/word.ts';
import { cachedFor } from '../../../util/collections.ts';
import { isInside, relativeInside } from '../../../util/paths.ts';
import { decideCommand } from '../decide/commands.ts';
import type { PathTool } from '../decide/paths.ts';
import { isProtected, PROTECTED_PATTERNS } from '../decide/protected.ts';
import type { Runtime } from '../decide/runtime.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { userFolder } from '../settings/locations.ts';
import { anchorOf, patternOf, ruleSpelling } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';
import {
  automataOf,
  type Change,
  changesBetween,
  extentsOf,
  isPlainlyMasked,
  sidesOf,
  splitFor,
  under,
} from './sides.ts';

type ToolAccess = 'edit' | 'read';
type Access = ToolAccess | ShellAccess;
const KINDS: Record<ToolAccess, readonly PathKind[]> = { edit: ['edit', 'write'], read: ['read'] };

/** The rules that bear on each access. An unreadable file cannot be edited, and an editable one can be read. */
const TOOLS: Record<Access, Record<Verdict, readonly PathTool[]>> = {
  edit: { allow: ['Edit'], ask: ['Edit'], deny: ['Edit', 'Read'] },
  read: { allow: ['Read', 'Edit'], ask: ['Read'], deny: ['Read'] },
  'shell-write': { allow: ['Edit'], ask: [], deny: ['Edit'] },
  'shell-read': { allow: ['Read'], ask: [], deny: ['Read'] },
};

function isShell(access: Access): access is ShellAccess {
  return access === 'shell-write' || access === 'shell-read';
}

const insideWorkingFolders = cachedFor(({ workingFolders }: Runtime): Automaton[] =>
  workingFolders.map((folder) => pathAutomaton(under(ruleSpelling(folder), { steps: [[STAR]] }))),
);

const protectedAutomata = cachedFor((patterns: readonly string[]) =>
  patterns.map((pattern) => pathAutomaton(patternGlob(pattern))),
);

/**
 * Whether a path spells a working folder or an anchor in another letter case, as `/Repo/x` does for `/repo`. The
 * automata ignore case, but Claude Code compares those folders exactly. To it such a path lies outside them, so a rule
 * for it can matter even though the automata say that another rule covers it.
 */
function miscasesFolder({ context, workingFolders }: Runtime, path: string): boolean {
  return [context.home, userFolder(context), ...workingFolders].some(
    (folder) => !isInside(folder, path) && isInside(foldCase(folder), foldCase(path)),
  );
}

/** Without `changed`, something other than a path rule has changed, so a difference may lie on any path. */
export function comparePaths(
  found: ComparisonBuilder,
  runtimes: readonly [Runtime, Runtime],
  changed: readonly ClaudeRule[] | undefined,
): void {
  const defaultsDiffer = changed === undefined;
  const near = changed ? narrowedTo(changed, runtimes) : runtimes;
  const { root, cwd } = runtimes[0].context;
  const drive = root.charAt(1) === ':';
  const pathOf = (example: string): string =>
    drive ? example.replace(/^(\w)\//, (_, letter: string) => `${letter.toUpperCase()}:/`) : `/${example}`;
  const isMiscased = ({ extent: { glob } }: Change): boolean =>
    glob !== undefined && miscasesFolder(runtimes[0], pathOf(examplePath(glob)));
  const callsAt = (access: Access, example: string): Call[] => {
    const path = pathOf(example);
    if (isShell(access)) return commandsOn(runtimes[0], access, path);
    return KINDS[access].map((kind) => ({ kind, target: relativeInside(root, path) || path }));
  };

  for (const access of ['edit', 'read', 'shell-write', 'shell-read'] as const) {
    if (changed?.every(({ tool, verdict }) => !TOOLS[access][verdict].includes(tool as PathTool))) continue;
    const [before, after] = sidesOf(near, (runtime, verdict) => extentsOf(runtime, TOOLS[access][verdict], verdict));
    const writes = access === 'edit' || access === 'shell-write';
    // Reading inside the working folders needs no allow.
    const isNeedless = (change: Change): boolean =>
      !writes &&
      !defaultsDiffer &&
      change.verdict === 'allow' &&
      isPlainlyMasked({ ...change, masked: insideWorkingFolders(runtimes[0]) });
    const changes = changesBetween(before, after).filter(
      (change) => !(isPlainlyMasked(change) || isNeedless(change)) || isMiscased(change),
    );
    if (changes.length === 0 && !defaultsDiffer) continue;
    const folders = runtimes.map(insideWorkingFolders);
    const irregular = [before, after]
      .flatMap((side) => VERDICTS.flatMap((verdict) => side[verdict]))
      .find(({ automata }) => !automata);

    function inquire(
      rule: ClaudeRule | undefined,
      direction: Direction,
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
          if (!search || example === GAVE_UP || !writes || !isProtected(`/${example}`)) continue;
          // A protected path asks whatever the rules allow, so it is a poor example. Search again without such paths.
          const avoid = [...search.avoid, ...protectedAutomata(PROTECTED_PATTERNS)];
          for (const other of regions({ ...search, of: 'paths', avoid }))
            yield* other === GAVE_UP ? [other] : callsFor(other);
        }
      }
      const gap = (): string | undefined => {
        if (isEmpty) return undefined;
        if (isShell(access) && mayDifferInShell(runtimes, tried, direction)) {
          return `${rule?.text ?? 'the change'} also bears on the files that shell commands use`;
        }
        return irregular && `${irregular.rule.text} has escapes or brackets that cannot be reasoned about`;
      };
      found.inquire({ rule, direction, calls: calls(), gap });
    }

    for (const change of changes) {
      const { rule, automata, glob } = change.extent;
      if (isShell(access) && found.has(rule, change.direction)) continue;
      const example = glob && examplePath(glob);
      const first = example === undefined ? [] : rule.content?.endsWith('/**') ? [`${example}/x`, example] : [example];
      const search = automata && { within: automata, avoid: change.masked, split: [...splitFor(change), ...folders] };
      inquire(rule, change.direction, first, search);
    }

    if (!defaultsDiffer) continue;
    const start = ruleSpelling(cwd).slice(1);
    const first = [
      `${start}/x`,
      ...PROTECTED_PATTERNS.map((pattern) => `${start}/${examplePath(patternGlob(pattern))}`),
    ];
    for (const direction of ['looser', 'stricter'] as const) {
      if (isShell(access) && found.has(undefined, direction)) continue;
      const sets = [before, after].flatMap((side) => [side.allow, side.ask]).map(automataOf);
      const avoid = automataOf((direction === 'looser' ? after : before).deny);
      inquire(undefined, direction, first, { within: [], avoid, split: [...sets, ...folders] });
    }
  }
}

type ShellAccess = 'shell-write' | 'shell-read';

/** Commands that use a path. The first of each list needs no command rule, so the path rules alone decide it. */
const USES: Record<ShellAccess, readonly string[]> = {
  'shell-write': ['echo x >', 'touch', 'x >'],
  'shell-read': ['cat', 'head', 'x <'],
};

function commandsOn({ context }: Runtime, access: ShellAccess, path: string): Call[] {
  const relative = relativeInside(context.cwd, path);
  const word = shellQuote(relative && !relative.startsWith('-') ? relative : path);
  return USES[access].map((use) => ({ kind: 'bash', target: `${use} ${word}` }));
}

/**
 * Drops the command patterns and the sandbox. They may happen to decide the few commands that are tried here, and so
 * hide a difference that other commands would show.
 */
const withPathRulesOnly = cachedFor((runtime: Runtime): Runtime => {
  const rules = runtime.settings.rules.filter(({ tool, content }) => tool !== 'Bash' || content === undefined);
  return { ...runtime, settings: { files: [], rules } };
});

function mayDifferInShell(
  runtimes: readonly [Runtime, Runtime],
  commands: readonly Call[],
  direction: Direction,
): boolean {
  const [before, after] = [withPathRulesOnly(runtimes[0]), withPathRulesOnly(runtimes[1])];
  return commands.some(
    ({ target }) =>
      directionOf({ before: decideCommand(before, target), after: decideCommand(after, target) }) === direction,
  );
}

/** `narrowedTo` saves time only with at most this many changed rules, and more than this many in all. */
const FEW_RULES = 8;

export function isPathRule({ tool }: ClaudeRule): boolean {
  return tool === 'Edit' || tool === 'Read';
}

/** The rules that only one side has, by identity. Settings that were parsed separately share none. */
export function unsharedRules({ rules: before }: ClaudeSettings, { rules: after }: ClaudeSettings): ClaudeRule[] {
  // Lint changes one rule of a long list, so the common start and end are skipped first.
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (start + end < most && before[before.length - 1 - end] === after[after.length - 1 - end]) end++;
  const unshared = new Set(before.slice(start, before.length - end));
  for (const rule of after.slice(start, after.length - end)) if (!unshared.delete(rule)) unshared.add(rule);
  return [...unshared];
}

/** The literal start of a rule's paths. It is empty, and so overlaps everything, for a negated or irregular pattern. */
const prefixesIn = cachedFor((context: Context) =>
  cachedFor((rule: ClaudeRule): string => {
    const { glob, negated } = patternOf(rule);
    return glob && !negated ? pathAutomaton(under(ruleSpelling(anchorOf(rule, context).base), glob)).prefix : '';
  }),
);

const finderOf = cachedFor(({ settings, context }: Runtime) =>
  indexByOverlap(settings.rules.filter(isPathRule), prefixesIn(context)),
);

/**
 * Keeps only the path rules that overlap a changed one, since no other bears on the change. Lint compares once for each
 * rule, and this keeps that quick in a long list.
 */
function narrowedTo(changed: readonly ClaudeRule[], runtimes: readonly [Runtime, Runtime]): readonly Runtime[] {
  const [before] = runtimes;
  if (changed.length > FEW_RULES || before.settings.rules.length <= FEW_RULES) return runtimes;
  const near = new Set(changed.concat(...changed.map(prefixesIn(before.context)).map(finderOf(before))));
  return runtimes.map(({ settings, ...rest }) => ({
    ...rest,
    settings: { ...settings, rules: settings.rules.filter((rule) => near.has(rule)) },
  }));
}
