// The paths to list under `sandbox.filesystem`. On Linux the sandbox mounts paths, so it ignores an Edit deny with a
// glob or a bracket, and each file that `Edit(/**/*.tf)` matches has to be listed. It does take Read denies from the
// rules, but is case-sensitive, drops a rule with an escape, and ignores `!` exceptions.

import { type Loss, type Target, withoutLinks } from '../../../model/agent.ts';
import { IGNORED_EVIDENCE, seenIgnored } from '../../../model/entry.ts';
import type { PathEntry } from '../../../model/policy.ts';
import { matchesGlob } from '../../../patterns/glob.ts';
import { literalPath, patternGlob, patternMatcher } from '../../../patterns/path-pattern.ts';
import { editEntryFinder, isInHome } from '../../../policy/lookup.ts';
import { compareText, uniqueBy } from '../../../util/collections.ts';
import { foldersAbove, parentOf, resolvePath } from '../../../util/paths.ts';
import { digits } from '../../../util/words.ts';
import { isLinked, lossOn } from '../../shared/compile.ts';
import { decide } from '../decide/index.ts';
import { sandboxEnforces } from '../decide/sandbox.ts';
import { type ClaudeSettings, settingsOf } from '../settings/index.ts';
import { splitAnchor } from '../settings/path-rule.ts';

/** An item of a list under `sandbox.filesystem`, from the repository's root. */
export interface SandboxPath {
  readonly path: string;
  readonly evidence: string;
}

/** Each path, and each folder above it, is mounted anew for every command, which hundreds make slow. */
export const MOST_PATHS = 200;
export const UNMOUNTABLE = /[*?\\\p{Cc}]/u;
const NEEDS_ESCAPE = /[[\]*?\\]/;

export const isUnder = (places: ReadonlySet<string>, path: string): boolean =>
  places.has(path) || foldersAbove(path).some((folder) => places.has(folder));

/** What people wrote in this one file. The other settings files are left out, since not everyone has them. */
export function ownSettings(kept: ClaudeSettings, file: string): ClaudeSettings {
  return settingsOf(kept.files.filter(({ path }) => path === file));
}

/** The items of `denyWrite`, with deploy files first in case the list has to be cut. */
export function pathsToClose(
  wanted: readonly PathEntry[],
  ignored: readonly string[],
  file: string,
  base: string,
  { tree, kept, context, previous }: Target<ClaudeSettings>,
): { closed: SandboxPath[]; losses: Loss[] } {
  const denies = wanted.filter((entry) => entry.verdict === 'deny' && entry.access === 'edit' && !isInHome(entry));
  const literals = denies.flatMap(({ pattern, reason }) => {
    const path = literalPath(pattern)?.path;
    return path === undefined ? [] : [{ path, evidence: reason.evidence }];
  });
  const isEnforced = ({ path }: SandboxPath): boolean => !NEEDS_ESCAPE.test(`${base}/${path}`);
  const enforced = new Set(literals.filter(isEnforced).map(({ path }) => path));

  const entryFor = editEntryFinder(denies);
  const theirs = ownSettings(kept, file);
  const whyDenied = (path: string): string | undefined => {
    const entry = entryFor(path);
    if (entry) return entry.reason.evidence;
    const call = { kind: 'edit', target: resolvePath(tree.root, path) } as const;
    const { verdict, rule } = decide(theirs, call, withoutLinks(context));
    const written = verdict === 'deny' ? theirs.rules.find((each) => each === rule) : undefined;
    if (written?.tool !== 'Edit' || written.content === undefined) return undefined;
    const isMounted = sandboxEnforces(written) && splitAnchor(written.content).kind !== 'current';
    return isMounted ? undefined : `denied by ${written.text}`;
  };
  const denied = (paths: readonly string[], note = ''): SandboxPath[] =>
    paths.flatMap((path) => {
      const evidence = isUnder(enforced, path) ? undefined : whyDenied(path);
      return evidence === undefined ? [] : [{ path, evidence: evidence + note }];
    });

  const remembered = seenIgnored(previous, 'denied').map(({ text }) => text.slice(`${base}/`.length));
  const all = [
    ...literals.filter((each) => !isEnforced(each)),
    ...denied(tree.files),
    ...denied([...ignored.map((path) => path.replace(/\/$/, '')), ...remembered], IGNORED_EVIDENCE.denied),
  ].filter(({ path }) => !UNMOUNTABLE.test(path));

  const places = new Set([...enforced, ...all.map(({ path }) => path)]);
  const rank = ({ path }: SandboxPath): number => Number(entryFor(path)?.reason.origin !== 'deploy');
  const needed = uniqueBy(all, ({ path }) => path)
    .filter(({ path }) => !isUnder(places, parentOf(path)))
    .sort((a, b) => rank(a) - rank(b) || compareText(a.path, b.path));
  const left = needed.slice(MOST_PATHS).map(({ path }) => path);
  const message = `Only ${digits(MOST_PATHS)} paths are spelt out for the sandbox. Deny whole folders to hold the others`;
  return { closed: needed.slice(0, MOST_PATHS), losses: lossOn(left, message, true) };
}

const readDenies = (wanted: readonly PathEntry[]): PathEntry[] =>
  wanted.filter((entry) => entry.verdict === 'deny' && entry.access === 'read' && !isInHome(entry));

/** The items of `denyRead`: the denies with a bracket, and the files that match a deny only in another letter case. */
export function pathsToHide(wanted: readonly PathEntry[], base: string, files: readonly string[]): SandboxPath[] {
  const denies = readDenies(wanted);
  const withBrackets = denies
    .filter(({ pattern }) => /[[\]]/.test(base + pattern))
    .map(({ pattern, reason }) => ({
      // In these lists a bracket has no escape, so it is written as the class `[[]`.
      path: literalPath(pattern)?.path ?? pattern.replaceAll('[', '[[]'),
      evidence: reason.evidence,
    }));
  const entryFor = editEntryFinder(denies);
  const inOtherCase = files.flatMap((path) => {
    const entry = entryFor(path);
    return entry && !matchesGlob(patternGlob(entry.pattern), path) ? [{ path, evidence: entry.reason.evidence }] : [];
  });
  return [...withBrackets, ...inOtherCase];
}

/** The items of `allowRead`: exceptions such as `.env.example`, which could otherwise not be copied or added to git. */
export function pathsToShow(
  wanted: readonly PathEntry[],
  file: string,
  { tree, kept, context }: Target<ClaudeSettings>,
): SandboxPath[] {
  const denies = readDenies(wanted);
  const excepting = denies.filter(({ except }) => except?.length).map(({ pattern }) => patternMatcher(pattern));
  const entryFor = editEntryFinder(denies);
  const theirs = ownSettings(kept, file);
  return tree.files
    .filter((path) => excepting.some((matches) => matches(path)) && !entryFor(path) && !/[*?[\\]/.test(path))
    .filter((path) => {
      const target = resolvePath(tree.root, path);
      return (
        !isLinked(tree, path) && decide(theirs, { kind: 'read', target }, withoutLinks(context)).verdict === 'allow'
      );
    })
    .map((path) => ({ path, evidence: 'an example, which stays readable' }));
}

/** Committed keys and env files are often fixtures, without which the tests fail in the sandbox. */
export function hiddenFixtures(wanted: readonly PathEntry[], files: readonly string[]): Loss[] {
  const entryFor = editEntryFinder(readDenies(wanted));
  const paths = files.filter((path) => entryFor(path)?.reason.origin === 'secret');
  return lossOn(paths, 'Sandboxed tests cannot read these files, unless "readPins" allows them');
}
