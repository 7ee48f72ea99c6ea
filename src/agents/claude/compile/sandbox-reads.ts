// The sandbox takes Read denies from the rules, but minds letter case, drops a rule with an escape, and knows no `!`.
import { type Loss, type Target, withoutLinks } from '../../../model/agent.ts';
import type { PathEntry } from '../../../model/policy.ts';
import { matchesGlob } from '../../../patterns/glob.ts';
import { literalPath, patternGlob, patternMatcher } from '../../../patterns/path-pattern.ts';
import { editEntryFinder, isInHome } from '../../../policy/lookup.ts';
import { resolvePath } from '../../../util/paths.ts';
import { decide } from '../decide/index.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { type Listed, ownSettings } from './sandbox-writes.ts';

const readDenies = (wanted: readonly PathEntry[]): PathEntry[] =>
  wanted.filter((entry) => entry.verdict === 'deny' && entry.access === 'read' && !isInHome(entry));

export function pathsToHide(wanted: readonly PathEntry[], base: string, files: readonly string[]): Listed[] {
  const denies = readDenies(wanted);
  const withBrackets = denies
    .filter(({ pattern }) => /[[\]]/.test(base + pattern))
    .map(({ pattern, reason }) => ({
      // In a glob there, only a class can stand for a bracket.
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

/** The examples that the denies spare. Hidden, they could be neither copied nor added to git. */
export function pathsToShow(
  wanted: readonly PathEntry[],
  file: string,
  { tree, kept, context }: Target<ClaudeSettings>,
): Listed[] {
  const denies = readDenies(wanted);
  const excepting = denies.filter(({ except }) => except?.length).map(({ pattern }) => patternMatcher(pattern));
  const entryFor = editEntryFinder(denies);
  const theirs = ownSettings(kept, file);
  return tree.files
    .filter((path) => excepting.some((matches) => matches(path)) && !entryFor(path) && !/[*?[\\]/.test(path))
    .filter((path) => {
      const target = resolvePath(tree.root, path);
      const isLink = tree.realPath(target) !== target;
      return !isLink && decide(theirs, { kind: 'read', target }, withoutLinks(context)).verdict === 'allow';
    })
    .map((path) => ({ path, evidence: 'an example, which stays readable' }));
}

/** Committed keys and env files are often fixtures, without which the tests fail in the sandbox. */
export function hiddenFixtures(wanted: readonly PathEntry[], files: readonly string[]): Loss[] {
  const entryFor = editEntryFinder(readDenies(wanted));
  const paths = files.filter((path) => entryFor(path)?.reason.origin === 'secret');
  const message = 'Sandboxed tests cannot read these files, unless "readPins" allows them';
  return paths.length > 0 ? [{ message, paths }] : [];
}
