import { braceExpand } from 'minimatch';
import { LIMITS, refuseCostlyGlob } from '../util/limits.ts';

/** Expands the braces in globs from a user's file, and refuses any too costly to match. The error quotes `written`. */
export function expandBraces(written: string, globs: readonly string[], nobrace = false): string[] {
  const expanded = globs.flatMap((glob) => braceExpand(glob, { nobrace, braceExpandMax: LIMITS.globAlternatives + 1 }));
  refuseCostlyGlob(written, expanded);
  return expanded;
}
