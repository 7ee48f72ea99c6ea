// On Linux the sandbox mounts paths, so a deny with a glob or a bracket binds a script only once it is spelt out.
import { type Loss, type Target, withoutLinks } from '../../../model/agent.ts';
import { IGNORED_EVIDENCE, seenIgnored } from '../../../model/entry.ts';
import type { PathEntry } from '../../../model/policy.ts';
import { literalPath } from '../../../patterns/path-pattern.ts';
import { editEntryFinder, isInHome } from '../../../policy/lookup.ts';
import { compareText, uniqueBy } from '../../../util/collections.ts';
import { foldersAbove, parentOf, resolvePath } from '../../../util/paths.ts';
import { digits } from '../../../util/words.ts';
import { decide } from '../decide/index.ts';
import { sandboxHolds } from '../decide/sandbox.ts';
import { type ClaudeSettings, settingsOf } from '../settings/index.ts';
import { splitAnchor } from '../settings/path-rule.ts';

/** An item of a list under `sandbox.filesystem`, from the repository's root. */
export interface Listed {
  readonly path: string;
  readonly evidence: string;
}

/** Each path, and each folder above it, is mounted anew for every command, which hundreds make slow. */
export const MOST_PATHS = 200;
export const UNMOUNTABLE = /[*?\\\p{Cc}]/u;
const NEEDS_SPELLING = /[[\]*?\\]/;

export const isUnder = (places: ReadonlySet<string>, path: string): boolean =>
  places.has(path) || foldersAbove(path).some((folder) => places.has(folder));

/** What people wrote in one file, without the other files, which not everyone has. */
export function ownSettings(kept: ClaudeSettings, file: string): ClaudeSettings {
  return settingsOf(kept.files.filter(({ path }) => path === file));
}

export function pathsToClose(
  wanted: readonly PathEntry[],
  ignored: readonly string[],
  file: string,
  base: string,
  { tree, kept, context, previous }: Target<ClaudeSettings>,
): { closed: Listed[]; losses: Loss[] } {
  const denies = wanted.filter((entry) => entry.verdict === 'deny' && entry.access === 'edit' && !isInHome(entry));
  const literals = denies.flatMap(({ pattern, reason }) => {
    const path = literalPath(pattern)?.path;
    return path === undefined ? [] : [{ path, evidence: reason.evidence }];
  });
  const isHeld = ({ path }: Listed): boolean => !NEEDS_SPELLING.test(`${base}/${path}`);
  const held = new Set(literals.filter(isHeld).map(({ path }) => path));

  const entryFor = editEntryFinder(denies);
  const theirs = ownSettings(kept, file);
  const whyDenied = (path: string): string | undefined => {
    const entry = entryFor(path);
    if (entry) return entry.reason.evidence;
    const call = { kind: 'edit', target: resolvePath(tree.root, path) } as const;
    const { verdict, rule } = decide(theirs, call, withoutLinks(context));
    const written = verdict === 'deny' ? theirs.rules.find((each) => each === rule) : undefined;
    if (written?.tool !== 'Edit' || written.content === undefined) return undefined;
    const isMounted = sandboxHolds(written) && splitAnchor(written.content).kind !== 'current';
    return isMounted ? undefined : `denied by ${written.text}`;
  };
  const denied = (paths: readonly string[], note = ''): Listed[] =>
    paths.flatMap((path) => {
      const evidence = isUnder(held, path) ? undefined : whyDenied(path);
      return evidence === undefined ? [] : [{ path, evidence: evidence + note }];
    });

  const remembered = seenIgnored(previous, 'denied').map(({ text }) => text.slice(`${base}/`.length));
  const all = [
    ...literals.filter((each) => !isHeld(each)),
    ...denied(tree.files),
    ...denied([...ignored.map((path) => path.replace(/\/$/, '')), ...remembered], IGNORED_EVIDENCE.denied),
  ].filter(({ path }) => !UNMOUNTABLE.test(path));

  const places = new Set([...held, ...all.map(({ path }) => path)]);
  const rank = ({ path }: Listed): number => Number(entryFor(path)?.reason.origin !== 'deploy');
  const needed = uniqueBy(all, ({ path }) => path)
    .filter(({ path }) => !isUnder(places, parentOf(path)))
    .sort((a, b) => rank(a) - rank(b) || compareText(a.path, b.path));
  const left = needed.slice(MOST_PATHS).map(({ path }) => path);
  const message = `Only ${digits(MOST_PATHS)} paths are spelt out for the sandbox. Deny whole folders to hold the others`;
  return {
    closed: needed.slice(0, MOST_PATHS),
    losses: left.length > 0 ? [{ message, paths: left, isGrave: true }] : [],
  };
}
