// Decides a call of Claude Code's Read, Edit or Write tool, and matches path rules for the shell's file checks.

import type { Context, Decision } from '../../../model/agent.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { foldedNames } from '../../../patterns/glob.ts';
import { type GlobIndex, type GlobMatch, indexGlobsInAnyCase } from '../../../patterns/indexes.ts';
import { cachedFor, getOrCreate, groupBy, uniqueBy } from '../../../util/collections.ts';
import { isInside, relativeInside } from '../../../util/paths.ts';
import { userFolder } from '../settings/locations.ts';
import { acceptsEdits } from '../settings/mode.ts';
import { anchoredOf, anchorOf, irregularMatcher, patternOf, ruleSpelling } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';
import { isProtected } from './protected.ts';
import {
  byRule,
  byStrictestRule,
  isInWorkingFolder,
  type Matches,
  matchesBy,
  type Runtime,
  rulesFor,
  unmatched,
  wholeToolRules,
  withoutRule,
} from './runtime.ts';

/** A path as it is written and, where a link makes that differ, as it really is. */
export function withRealPath(runtime: Runtime, path: string): string[] {
  const real = runtime.context.disk.realPath(path);
  return real === path ? [path] : [path, real];
}

/** For a symbolic link, a deny or an ask applies if it matches the link or its target. An allow must match both. */
function matching(runtime: Runtime, tool: PathTool, verdict: Verdict, paths: readonly string[]): ClaudeRule[] {
  if (paths.length === 1) return pathRulesMatching(runtime, tool, verdict, paths[0] as string);
  const perPath = paths.map((each) => pathRulesMatching(runtime, tool, verdict, each));
  return verdict === 'allow' && perPath.some((rules) => rules.length === 0) ? [] : perPath.flat();
}

/** `tool` is the tool that is called, and `pathTool` the one whose path rules apply to it. */
function matchesAt(runtime: Runtime, tool: string, pathTool: PathTool, paths: readonly string[]): Matches {
  // `Edit(*)` allows only inside the working folders, where a bare `Edit` allows anywhere.
  const applies = ({ verdict, text }: ClaudeRule): boolean =>
    verdict !== 'allow' || !text.endsWith('(*)') || paths.every((each) => isInWorkingFolder(runtime, each));
  return matchesBy((verdict) => {
    const whole = wholeToolRules(runtime, tool, verdict);
    const byPath = matching(runtime, pathTool, verdict, paths);
    return whole.length === 0 ? byPath : [...whole.filter(applies), ...byPath];
  });
}

function isInMemory({ memoryFolder }: Runtime, paths: readonly string[]): boolean {
  return memoryFolder !== undefined && paths.every((path) => isInside(memoryFolder, path));
}

function blockedOutside(runtime: Runtime, access: 'read' | 'write', paths: readonly string[]): Decision | undefined {
  if (!runtime.blocksOutside[access] || paths.every((path) => isInWorkingFolder(runtime, path))) return undefined;
  return isInMemory(runtime, paths)
    ? undefined
    : withoutRule('deny', `a setting blocks ${access}s outside the working folders`);
}

export function decideEdit(runtime: Runtime, tool: 'Edit' | 'Write', path: string): Decision {
  const paths = withRealPath(runtime, path);
  const own = matchesAt(runtime, tool, 'Edit', paths);
  // A file that may not be read may not be edited either.
  const unreadable = [...wholeToolRules(runtime, 'Read', 'deny'), ...matching(runtime, 'Read', 'deny', paths)];
  const matches = unreadable.length === 0 ? own : { ...own, deny: [...own.deny, ...unreadable] };
  const restricted = byRule(matches, 'deny') ?? blockedOutside(runtime, 'write', paths) ?? byRule(matches, 'ask');
  if (restricted) return restricted;
  if (path.endsWith('.md') && isInMemory(runtime, paths)) return withoutRule('allow', 'it is in autoMemoryDirectory');
  if (runtime.mode === 'plan') return withoutRule('ask', 'plan mode asks before every edit', matches.allow);
  if (runtime.mode !== 'bypassPermissions' && paths.some(isProtected)) {
    return withoutRule('ask', 'Claude Code protects this path, even from an allow rule', matches.allow);
  }
  const isAccepted = acceptsEdits(runtime.mode) && paths.every((each) => isInWorkingFolder(runtime, each));
  const accepted = withoutRule('allow', `no rule matches, and ${runtime.mode} mode skips the prompt`);
  return byRule(matches, 'allow') ?? (isAccepted ? accepted : unmatched(runtime));
}

export function decideRead(runtime: Runtime, path: string): Decision {
  const paths = withRealPath(runtime, path);
  const matches = matchesAt(runtime, 'Read', 'Read', paths);
  const ruled = byRule(matches, 'deny') ?? blockedOutside(runtime, 'read', paths) ?? byStrictestRule(matches);
  if (ruled) return ruled;
  if (paths.every((each) => isInWorkingFolder(runtime, each))) {
    return withoutRule('allow', 'reading inside the project needs no rule');
  }
  if (isInMemory(runtime, paths)) return withoutRule('allow', 'it is in autoMemoryDirectory');
  if (runtime.mode === 'auto') return withoutRule('allow', 'in auto mode, reading needs no rule');
  // What may be edited may be read.
  return byRule({ ...matches, allow: matching(runtime, 'Edit', 'allow', paths) }, 'allow') ?? unmatched(runtime);
}

export type PathTool = 'Edit' | 'Read';

/** Rules that act as one gitignore file: those of one list and one settings file that share an anchor. */
export interface RuleList {
  /** Absolute, as rules spell it. */
  readonly base: string;
  readonly rules: readonly ClaudeRule[];
}

const anchorKeyOf = cachedFor((context: Context) => [context.cwd, context.home, userFolder(context)].join('\0'));

/** Cached by folder and not by `Runtime`, so that every mode shares the lists and their indexes. */
const listsByAnchors = cachedFor((_: readonly ClaudeRule[]) => new Map<string, RuleList[]>());

export function ruleLists(runtime: Runtime, tool: PathTool, verdict: Verdict): readonly RuleList[] {
  const all = rulesFor(runtime, tool, verdict);
  if (all.length === 0) return [];
  return getOrCreate(listsByAnchors(all), anchorKeyOf(runtime.context), () => {
    const groups = groupBy(all, (rule) => `${anchoredOf(rule).kind} ${rule.file.path}`);
    return [...groups.values()].map((rules) => ({
      base: ruleSpelling(anchorOf(rules[0] as ClaudeRule, runtime.context).base),
      // A repeated allow keeps its first place, so it does not undo a negation between the two.
      rules: verdict === 'allow' && rules.some(isNegation) ? uniqueBy(rules, (rule) => rule.content) : rules,
    }));
  });
}

export function isNegation(rule: ClaudeRule): boolean {
  return anchoredOf(rule).pattern.startsWith('!');
}

const matcherOf = cachedFor(({ rules }: RuleList): GlobIndex<ClaudeRule> => {
  const regular = indexGlobsInAnyCase(
    rules.flatMap((rule) => {
      const { glob } = patternOf(rule);
      return glob ? [[glob, rule] as const] : [];
    }),
  );
  const irregular = rules.flatMap((rule) => {
    const { glob, line } = patternOf(rule);
    return glob || line === undefined ? [] : [{ rule, depthsOf: irregularMatcher(line) }];
  });
  if (irregular.length === 0) return regular;
  return (path) =>
    [...regular(path), ...irregular.map(({ rule, depthsOf }) => ({ value: rule, depths: depthsOf(foldedNames(path)) }))]
      .filter(({ depths }) => depths.length > 0)
      .sort((a, b) => a.value.range.offset - b.value.range.offset);
});

/** The `Edit(…)` or `Read(…)` rules of one verdict that match an absolute path. */
export function pathRulesMatching(runtime: Runtime, tool: PathTool, verdict: Verdict, path: string): ClaudeRule[] {
  // This runs for every file of a repository, so it builds no arrays that it can do without.
  const found: ClaudeRule[] = [];
  for (const list of ruleLists(runtime, tool, verdict)) {
    const relative = relativeInside(list.base, ruleSpelling(path));
    const matches = relative ? matcherOf(list)(relative) : undefined;
    if (matches?.length) found.push(...afterNegations(matches));
  }
  return found;
}

/**
 * As in gitignore, a later `!` line cancels a match at the same depth, but cannot exempt a file whose folder matches.
 * So `!.env.example` works after `.env*`, and `!keys/a` does not work after `keys`.
 */
function afterNegations(matches: readonly GlobMatch<ClaudeRule>[]): ClaudeRule[] {
  if (!matches.some(({ value }) => isNegation(value))) return matches.map(({ value }) => value);
  return matches
    .filter(({ value, depths }, index) => {
      if (isNegation(value)) return false;
      const negatedDepths = matches.slice(index + 1).flatMap((later) => (isNegation(later.value) ? later.depths : []));
      return depths.some((depth) => !negatedDepths.includes(depth));
    })
    .map(({ value }) => value);
}
