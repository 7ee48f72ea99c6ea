// The settings of a folder below the root. Started there, Claude Code loads none of the root's, and a rule counts from
// the folder and cannot climb out of it with `..`. Only a rule from the disk's root reaches higher, and a shared file
// cannot know where the repository lies. So a limit on a file above becomes `//**/PATH`, which matches it anywhere.

import { posix } from 'node:path';
import type { Compiled, Loss, Start, Target } from '../../../model/agent.ts';
import type { Entry, RuleEntry } from '../../../model/entry.ts';
import type { PathEntry, PathPattern, Policy, Reason } from '../../../model/policy.ts';
import { isLooser } from '../../../model/verdict.ts';
import { escapePattern } from '../../../patterns/path-pattern.ts';
import { editEntryFinder, filesMatching, isInHome } from '../../../policy/lookup.ts';
import { policyWithin } from '../../../policy/within.ts';
import { filesIn } from '../../../repo/listing.ts';
import { isInside } from '../../../util/paths.ts';
import { lossOn } from '../../shared/compile.ts';
import { globsExcluding, lossesOf } from '../../shared/globs-excluding.ts';
import { spellPattern } from '../settings/gitignore.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { PROJECT_FILE } from '../settings/locations.ts';
import { anchoredOf } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';
import { anyBut, anywhere, ruleFromDiskRoot } from './paths.ts';

/** How many files of one pattern are named one by one, where the pattern itself would reach too far. */
const MOST_NAMED = 10;
const BY_HAND: Reason = { origin: 'team', evidence: `written by hand in the root's ${PROJECT_FILE}` };

/** A path rule as a pattern from the root, unless it has syntax that a pattern lacks. */
function patternOfRule(rule: ClaudeRule): PathPattern | undefined {
  const { kind, pattern } = anchoredOf(rule);
  const [, slash, path, end] = /^!?(\/?)([^?[\]\\!]+?)(\/|\/\*\*)?$/.exec(pattern) ?? [];
  if (path === undefined || /[^/]\*\*|\*\*[^/]|(^|\/)\.\.?(\/|$)/.test(path)) return undefined;
  const isAnywhere = kind === 'current' && !slash && !path.includes('/');
  return `${isAnywhere ? '**/' : ''}${path}${end ? '/**' : ''}`;
}

/** The asks and denies that people wrote at the root. Those on the repository's paths have to be spelt anew. */
function limitsByHand({ rules }: ClaudeSettings, file: string): Compiled & { paths: PathEntry[] } {
  const [entries, paths, lost] = [[] as RuleEntry[], [] as PathEntry[], [] as string[]];
  for (const rule of rules.filter((each) => each.verdict !== 'allow' && each.file.path === PROJECT_FILE)) {
    const { tool, content, verdict, text } = rule;
    const access = tool === 'Read' ? 'read' : 'edit';
    const isPath = (tool === 'Edit' || tool === 'Read') && content !== undefined && !/^[/~]\//.test(content);
    const pattern = isPath ? patternOfRule(rule) : undefined;
    if (!isPath) entries.push({ kind: 'rule', file, at: `permissions.${verdict}`, text, ...BY_HAND });
    else if (pattern === undefined) lost.push(text);
    else if (!anchoredOf(rule).pattern.startsWith('!')) paths.push({ access, verdict, pattern, reason: BY_HAND });
    else
      for (const [index, earlier] of paths.entries())
        if (earlier.access === access && earlier.verdict === verdict && earlier.pattern.startsWith('**/'))
          paths[index] = { ...earlier, except: [...(earlier.except ?? []), pattern] };
  }
  const message = "These rules of the root's cannot be counted from another folder, so copy them by hand";
  return { entries, paths, losses: lossOn(lost, message, true) };
}

/** Rules for what `limits` name outside `folder`. The folder's own files keep their verdicts. */
function rulesFromAnywhere(
  limits: readonly PathEntry[],
  file: string,
  files: readonly string[],
  folder: string,
): { entries: RuleEntry[]; losses: Loss[] } {
  const own = filesIn(files, folder);
  const [losses, open] = [[] as Loss[], [] as string[]];
  const whole = limits.map(({ except: _, ...entry }) => entry);
  const limitOn = {
    edit: editEntryFinder(whole),
    read: editEntryFinder(whole.filter(({ access }) => access === 'read')),
  };
  const entries = limits.flatMap((entry): RuleEntry[] => {
    const { access, verdict, pattern } = entry;
    if (pattern.startsWith(`${escapePattern(folder)}/`)) return [];
    const fits = (each: PathPattern): boolean =>
      each !== '**' &&
      filesMatching(anywhere(each), own).every((path) => !isLooser(limitOn[access](path)?.verdict ?? 'allow', verdict));
    const excluding = globsExcluding(entry, own, anyBut);
    losses.push(...lossesOf(excluding));
    const isFitting = fits(pattern);
    const above = isFitting ? [] : filesMatching(pattern, files).filter((path) => !isInside(folder, path));
    const named = above.map(escapePattern).filter(fits).slice(0, MOST_NAMED);
    if (named.length < above.length) open.push(pattern);
    const patterns = (isFitting ? [pattern] : named).map((each) => spellPattern(anywhere(each)).text);
    return (excluding.globs.length > 0 ? excluding.globs : patterns).map((glob) => ({
      ...ruleFromDiskRoot(entry, glob, file),
      [access]: pattern,
    }));
  });
  const message = 'No rule can tell these from a file of the folder, so they only ask, unless prompts are skipped';
  return { entries, losses: [...losses, ...lossOn(open, message)] };
}

/** The sandbox ignores a rule with `//**`, but its own lists take `..`. Git also has to reach the repository's data. */
function sandboxAbove(limits: readonly PathEntry[], file: string, folder: string): RuleEntry[] {
  const item = (list: string, path: string, evidence: string): RuleEntry => ({
    kind: 'rule',
    file,
    at: `sandbox.filesystem.${list}`,
    text: `${posix.relative(`/${folder}`, '/')}/${path}`,
    verdict: list.startsWith('allow') ? 'allow' : 'deny',
    origin: 'sandbox',
    evidence,
  });
  return [
    ...limits
      .filter(({ access, verdict }) => access === 'read' && verdict === 'deny')
      .map(({ pattern, reason }) => item('denyRead', pattern.replaceAll('[', '[[]'), reason.evidence)),
    item('allowWrite', '.git', 'or else git cannot add or commit'),
    item('denyWrite', '.git/hooks', 'git hooks'),
    item('denyWrite', '.git/config', 'it can point git at other hooks'),
  ];
}

/** A pin counts from the repository's root, and so does the pattern that the lock keeps for one. */
function withPatterns(entries: readonly Entry[], change: (pattern: PathPattern) => PathPattern): Entry[] {
  const changed = (pattern: PathPattern | undefined): PathPattern | undefined =>
    pattern === undefined || pattern.startsWith('~/') ? pattern : change(pattern);
  return entries.map((entry) =>
    entry.kind === 'rule' ? { ...entry, edit: changed(entry.edit), read: changed(entry.read) } : entry,
  );
}

/** `compileAsRoot` writes the rules of a repository whose root is the folder. */
export function compileForFolder(
  policy: Policy,
  target: Target<ClaudeSettings>,
  { folder, atRoot }: Start<ClaudeSettings>,
  compileAsRoot: (policy: Policy, target: Target<ClaudeSettings>, file: string) => Compiled,
): Compiled {
  const { tree, context } = target;
  const file = `${folder}/${PROJECT_FILE}`;
  const prefix = `${escapePattern(folder)}/`;
  const byHand = limitsByHand(atRoot, file);
  const paths = [...policy.paths, ...byHand.paths];
  const limits = paths.filter((entry) => entry.verdict !== 'allow' && !isInHome(entry));
  const reaching = limits.filter(({ pattern }) => !pattern.startsWith(prefix));

  const files = filesIn(tree.files, folder).map((path) => path.slice(folder.length + 1));
  const previous = withPatterns(target.previous, (pattern) => pattern.replace(prefix, ''));
  const within = { ...target, tree: { ...tree, root: context.cwd, files }, previous };
  const own = compileAsRoot(policyWithin(folder, { ...policy, paths }), within, file);
  const above = rulesFromAnywhere(limits, file, tree.files, folder);
  // The sandbox needs the rule from the folder too.
  const covered = new Set(policy.isSandboxed ? [] : above.entries.map(({ edit, read }) => `${edit} ${read}`));
  const needed = own.entries.filter(
    (entry) =>
      entry.kind !== 'rule' ||
      entry.verdict !== undefined ||
      !(entry.edit ?? entry.read)?.startsWith('**/') ||
      !covered.has(`${entry.edit} ${entry.read}`),
  );
  const hasExceptions = needed.some((entry) => entry.kind === 'rule' && /^Read\((?![!/~])/.test(entry.text));
  const isClosed = policy.isUnattended && policy.isScoped;
  const closing: Entry = {
    kind: 'key',
    file,
    at: 'permissions.blockWritesOutsideWorkingDirectories',
    value: true,
    origin: 'unattended',
    evidence: 'or else the rest of the repository is open where prompts are skipped',
  };
  const outside: Loss = {
    message: `Outside its folder, an edit ${isClosed ? 'is refused' : 'that no limit names asks, unless prompts are skipped'}`,
    paths: [],
    isClosedByHook: true,
  };
  return {
    entries: [
      ...withPatterns(
        needed.filter((entry) => hasExceptions || entry.kind !== 'rule' || !entry.text.startsWith('Read(!')),
        (pattern) => prefix + pattern,
      ),
      ...above.entries,
      ...byHand.entries,
      ...(isClosed ? [closing] : []),
      ...(policy.isSandboxed ? sandboxAbove(reaching, file, folder) : []),
    ],
    losses: [outside, ...own.losses, ...above.losses, ...byHand.losses],
  };
}
