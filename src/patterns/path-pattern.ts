// The path syntax of a policy. It is small enough that every agent's compiler can translate it.
import { ANY_FOLDERS, foldedNames, foldGlob, type Glob, matchDepths, type Step } from './glob.ts';
import { STAR } from './wildcard.ts';

/** Steps joined by `/`. A step is `**`, or a name in which `*` is any text and a backslash escapes. */
export type PathPattern = string;

/** The pattern for exactly this path. */
export function escapePattern(path: string): PathPattern {
  return path.replace(/[*\\]|^~(?=\/)/g, '\\$&');
}

/** The pattern for everything in this folder. */
export function folderPattern(folder: string): PathPattern {
  return folder === '' ? '**' : `${escapePattern(folder)}/**`;
}

export function patternSteps(pattern: PathPattern): Step[] {
  return pattern.split('/').map((name) => {
    if (name === ANY_FOLDERS) return ANY_FOLDERS;
    return (name.match(/\\?[\s\S]/g) ?? []).map((token) => (token === '*' ? STAR : token.slice(-1)));
  });
}

export function patternGlob(pattern: PathPattern): Glob {
  const steps = patternSteps(pattern);
  return { steps: steps.at(-1) === ANY_FOLDERS ? [...steps.slice(0, -1), [STAR]] : steps };
}

/** Matches as widely as any agent does: in any letter case, and everything inside a folder that matches. */
export function patternMatcher(pattern: PathPattern): (path: string) => boolean {
  const glob = foldGlob(patternGlob(pattern));
  return (path) => matchDepths(glob, foldedNames(path)).length > 0;
}

/** The one file or folder that a pattern names, where it has no wildcard. */
export function literalPath(pattern: PathPattern): { path: string; isFolder: boolean } | undefined {
  const isFolder = pattern.endsWith('/**');
  const written = isFolder ? pattern.slice(0, -'/**'.length) : pattern;
  return written.replace(/\\./gs, '').includes('*') ? undefined : { path: written.replace(/\\(.)/gs, '$1'), isFolder };
}
